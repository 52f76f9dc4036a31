"""The routes under `/_standin/`, through which tests observe and disturb the server."""

from .wire import Reply, Request, Row, json_reply, rest_error, servlet_error, text_reply
from .world import World

FAULTS = ("lose_reply", "drop", "hang", "401", "429", "500", "starting")


def serve(world: World, request: Request) -> Reply:
    # Read as JSON whatever the content type says, so that a bare `curl -d` works.
    parsed = Request("POST", "", {"content-type": "application/json"}, request.text.encode())
    if parsed.json_error:
        return rest_error(400, parsed.json_error)
    body = parsed.body
    match request.method, request.path.removeprefix("/_standin/"):
        case "GET", "requests":
            log, world.log = world.log, []
            return json_reply(log)
        case "GET", "state":
            users = {
                a.name: {"pageSize": a.page_size, "failedLogins": a.failed_logins} for a in world.accounts.values()
            }
            return json_reply({"data": world.db.tables, "users": users, "settings": world.settings})
        case "POST", "faults":
            if body.get("then") not in FAULTS:
                return rest_error(400, f"`then` must be one of {FAULTS}")
            world.faults.append({"match": "", "times": 1, "retryAfter": 1} | body)
        case "POST", "expire":
            world.sessions.clear()
        case "POST", "settings":
            if body.keys() - world.settings.keys():
                return rest_error(400, f"The settings are {list(world.settings)}")
            world.settings |= body
        case _:
            return rest_error(404, "No such control route")
    return json_reply({})


def take_fault(world: World, request: Request) -> Row:
    for fault in world.faults:
        subject = request.path if fault["match"].startswith("/") else f"{request.method} {request.path}"
        if fault["times"] > 0 and subject.startswith(fault["match"]):
            fault["times"] -= 1
            return fault
    return {}


def fault_reply(request: Request, fault: Row) -> Reply:
    if fault["then"] == "starting":
        # The servlet container writes this page, whatever the client accepts.
        return text_reply("<html><body><h2>HTTP ERROR 500 System is initializing</h2></body></html>", status=500)
    status = int(fault["then"])
    message = {401: "Password incorrect", 429: "Accessed too many times"}.get(status, "java.lang.NullPointerException")
    reply = (
        rest_error(status, message) if request.path.startswith("/rest/") else servlet_error(request, status, message)
    )
    if status == 429:
        reply.headers["Retry-After"] = str(fault["retryAfter"])
    return reply
