"""Login in one step or two, and refresh."""

from .access import organizations
from .call import Call, Routes, integer
from .store import Row, Store
from .tokens import Chain, Session, refused
from .wire import Json, Reply, present

routes = Routes("/api/v1/auth")

# Password, user id and the roles that may be used over REST.
ACCOUNTS = {
    "GardenAdmin": ("GardenAdmin", 101, (102, 103)),
    "GardenUser": ("GardenUser", 102, (103,)),
    "SuperUser": ("System", 100, (0, 102, 103)),
}


@routes.on("POST /tokens")
def log_in(call: Call) -> Reply:
    body = call.json()
    name = str(body.get("userName"))
    if name not in ACCOUNTS or body.get("password") != ACCOUNTS[name][0]:
        raise refused("Invalid User ID or Password")
    call.session = Session(name, ACCOUNTS[name][1])
    if body.get("parameters") is not None:
        return Reply(_complete(call, body["parameters"]))
    clients = _clients(call)
    answer = {"clients": _pairs("ad_client", clients)}
    roles = _roles(call, clients[0]["ad_client_id"])
    if len(clients) == len(roles) == len(organizations(call.store, roles[0]["ad_role_id"])) == 1:
        return Reply(answer | _complete(call, {}))
    return Reply(answer | call.world.tokens.issue(Chain(call.session)))


@routes.on("PUT /tokens")
def choose_parameters(call: Call) -> Reply:
    # Only a first-step token names the tenants that may be chosen.
    if call.session.role >= 0:
        raise refused("Invalid clientId")
    return Reply(_complete(call, call.json()))


@routes.on("GET /roles")
def list_roles(call: Call) -> Reply:
    return Reply({"roles": _pairs("ad_role", _offered_roles(call))})


@routes.on("GET /organizations")
def list_organizations(call: Call) -> Reply:
    return Reply({"organizations": _pairs("ad_org", _offered_organizations(call))})


@routes.on("GET /warehouses")
def list_warehouses(call: Call) -> Reply:
    org = _choose("ad_org", _offered_organizations(call), integer(call.query.get("organization")), "organization")
    return Reply({"warehouses": _pairs("m_warehouse", call.store.where("m_warehouse", "ad_org_id", org))})


@routes.on("POST /refresh")
def refresh(call: Call) -> Reply:
    body = call.json()
    for name in ("clientId", "userId"):
        if body.get(name) is None:
            raise refused(f"No {name} provided")
    return Reply(call.world.tokens.refresh(str(body.get("refresh_token")), int(body["clientId"]), int(body["userId"])))


def _complete(call: Call, parameters: Json) -> Json:
    client = _choose("ad_client", _clients(call), parameters.get("clientId"), "clientId")
    roles = _roles(call, client)
    if parameters.get("roleId") is None and len(roles) > 1:
        raise refused("Missing roleId parameter")
    role = _choose("ad_role", roles, parameters.get("roleId"), "roleId")
    org = _choose("ad_org", _organizations(call.store, role), parameters.get("organizationId"), "organizationId")
    # The sample's organizations name no default warehouse.
    warehouse = None
    if org and str(parameters.get("warehouseId") or 0) != "0":
        stocked = call.store.where("m_warehouse", "ad_org_id", org)
        warehouse = _choose("m_warehouse", stocked, parameters["warehouseId"], "warehouseId")
    chosen = present({"clientId": client, "roleId": role, "organizationId": org, "warehouseId": warehouse})
    # An id is echoed only when the server had to work it out.
    echoed = {name: value for name, value in chosen.items() if str(parameters.get(name)) != str(value)}
    session = Session(call.session.name, call.session.user, client, role, org, warehouse)
    facts = {"userId": session.user, "language": "en_US", "menuTreeId": 10}
    return echoed | facts | call.world.tokens.issue(Chain(session))


def _choose(table: str, offered: list[Row], wanted: object, label: str) -> int:
    matches = [
        row
        for row in offered
        if wanted is None or str(wanted) in (str(row[f"{table}_id"]), row["name"], row.get("value"))
    ]
    if len(matches) != 1:
        raise refused(f"Invalid {label}")
    return int(matches[0][f"{table}_id"])


def _held_roles(call: Call) -> list[Row]:
    return [call.store.get("ad_role", role) for role in ACCOUNTS[call.session.name][2]]


def _clients(call: Call) -> list[Row]:
    clients = {role["ad_client_id"] for role in _held_roles(call)}
    return sorted((call.store.get("ad_client", client) for client in clients), key=lambda row: row["name"])


def _roles(call: Call, client: int) -> list[Row]:
    return [role for role in _held_roles(call) if role["ad_client_id"] == client]


def _organizations(store: Store, role: int) -> list[Row]:
    return [store.get("ad_org", org) for org in organizations(store, role)]


def _offered_roles(call: Call) -> list[Row]:
    # A token completed through parameters carries no list of tenants, so it is offered none.
    clients = _clients(call) if call.session.role < 0 or call.session.name == "GardenUser" else []
    return _roles(call, _choose("ad_client", clients, integer(call.query.get("client")), "client"))


def _offered_organizations(call: Call) -> list[Row]:
    return _organizations(call.store, _choose("ad_role", _offered_roles(call), integer(call.query.get("role")), "role"))


def _pairs(table: str, rows: list[Row]) -> list[Json]:
    return [{"id": row[f"{table}_id"], "name": row["name"]} for row in rows]
