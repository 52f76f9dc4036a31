"""Pending workflow activities. Acting on one closes it and leaves its document's status alone."""

from .call import Call, Routes
from .clock import iso
from .query import active
from .store import Row
from .wire import ApiError, Json, Reply, present

routes = Routes("/api/v1/workflow")

TABLE = "ad_wf_activity"
# Node actions: a choice, which here is always an approval, or a window or form to acknowledge.
CHOICE, MANUAL = ("C",), ("W", "X")


@routes.on("GET /")
def list_own(call: Call) -> Reply:
    nodes = [_describe(call, activity) for activity in _pending(call)]
    return Reply({"row-count": len(nodes), "nodes": nodes})


@routes.on("PUT /approve/#")
def approve(call: Call, key: int) -> Reply:
    return _choose(call, _own(call, key, CHOICE, "Not an approval node"), "Y")


@routes.on("PUT /reject/#")
def reject(call: Call, key: int) -> Reply:
    return _choose(call, _own(call, key, CHOICE, "Not an approval node"), "N")


@routes.on("PUT /setuserchoice/#")
def set_choice(call: Call, key: int) -> Reply:
    return _choose(call, _own(call, key, CHOICE, "Not a user choice node"), str(call.json().get("value", "")))


@routes.on("PUT /acknowledge/#")
def acknowledge(call: Call, key: int) -> Reply:
    return _update(call, _own(call, key, MANUAL, "Not an acknowledgment node"), {"wfstate": "CC", "processed": "Y"})


@routes.on("PUT /forward/#")
def forward(call: Call, key: int) -> Reply:
    if not (user := _user(call, str(call.json().get("userTo")))):
        raise ApiError(400, "userTo property is mandatory.", "userTo is missing or names no user")
    partner = call.store.get("c_bpartner", user.get("c_bpartner_id"))
    if "Y" not in (partner.get("isemployee"), partner.get("issalesrep")):
        raise ApiError(400, "Invalid user - not Internal")
    activity = _own(call, key, CHOICE + MANUAL, "")
    if user["ad_user_id"] == activity["ad_user_id"]:
        raise ApiError(304)
    return _update(call, activity, {"ad_user_id": user["ad_user_id"]})


def _user(call: Call, key: str) -> Row:
    return call.store.get("ad_user", int(key)) if key.isdecimal() else {}


def _pending(call: Call) -> list[Row]:
    waiting = [
        row for row in active(call.store.where(TABLE, "ad_user_id", call.session.user)) if row["wfstate"] == "OS"
    ]
    own = [row for row in waiting if row["ad_client_id"] == call.session.client]
    return sorted(own, key=lambda row: (-(row["priority"] or 0), row["created"]))


def _describe(call: Call, activity: Row) -> Json:
    node = call.store.get("ad_wf_node", activity["ad_wf_node_id"])
    return present(
        {
            "id": activity["ad_wf_activity_id"],
            "model-name": TABLE,
            "node-name": node["name"],
            "priority": activity["priority"] or 0,
            "node-description": node.get("description"),
            "node-help": node.get("help"),
            "table-name": call.dictionary.by_id(activity["ad_table_id"]).name,
            "ad_table_id": activity["ad_table_id"],
            "record_id": activity["record_id"],
            "node-approval": node["action"] in CHOICE,
            "node-confirmation": node["action"] in MANUAL,
            "created": iso(activity["created"]),
        }
    ) | _story(call, activity)


def _story(call: Call, activity: Row) -> Json:
    table = call.dictionary.by_id(activity["ad_table_id"])
    document = call.store.get(table.key, activity["record_id"])
    node = call.store.get("ad_wf_node", activity["ad_wf_node_id"])
    return {
        "summary": f"{table.row['name']} {document.get('documentno')}: Grand Total={document.get('grandtotal')}",
        "history-records": f"<p>{activity['created']} <b>{node['name']}</b>: <i>{activity.get('textmsg') or ''}</i></p>",
    }


def _own(call: Call, key: int, actions: tuple[str, ...], refusal: str) -> Row:
    if not (activity := call.store.get(TABLE, key)):
        raise ApiError(404, "Activity not found")
    if activity not in _pending(call):
        raise ApiError(400, "The current User cannot action this Activity")
    if call.store.get("ad_wf_node", activity["ad_wf_node_id"])["action"] not in actions:
        raise ApiError(404, refusal)
    return activity


def _choose(call: Call, activity: Row, value: str) -> Reply:
    table, approved = call.dictionary.by_id(activity["ad_table_id"]), value == "Y"
    if document := call.store.get(table.key, activity["record_id"]):
        call.store.update(table.key, document, {"isapproved": "Y" if approved else "N"})
    return _update(call, activity, {"wfstate": "CC" if approved else "CA", "processed": "Y"})


def _update(call: Call, activity: Row, changes: Row) -> Reply:
    message = call.json().get("message") if call.body else None
    call.store.update(TABLE, activity, changes | present({"textmsg": message}))
    return Reply({"msg": "Updated"} | _story(call, activity))
