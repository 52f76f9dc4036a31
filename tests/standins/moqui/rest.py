"""`/rest/s1`, the part of the service API that the common tasks use, and `/rest/e1`, which refuses."""

from . import services, swagger
from .context import Context
from .definitions import ENTITIES, SERVICES, short
from .finds import paging_headers, search
from .resources import ROUTES
from .store import exported
from .visit import Visit
from .wire import Failure, Refusal, Reply, Row, json_reply, rest_error


def serve(visit: Visit, names: list[str]) -> Reply:
    if names in (["service.swagger", "mantle.json"], ["service.swagger", "mantle"]):
        return json_reply(swagger.document(visit.request.origin))
    if not names or names[0] not in ("s1", "e1", "m1", "v1"):
        raise Refusal(404, f"Could not find subscreen or transition or file/content [{'/'.join(names)}]")
    visit.check_token()
    if visit.error or not visit.account:
        return rest_error(401, visit.error or "User must be logged in")
    if visit.request.json_error:
        return rest_error(400, visit.request.json_error)
    if names[0] != "s1" or visit.account.catalog_only:
        kind = "REST Path" if names[0] == "s1" else "Entity"
        return rest_error(403, f"User {visit.account.name} is not authorized for View on {kind} {'/'.join(names[1:2])}")
    for template, methods in ROUTES.items():
        keys = match(f"mantle{template}".split("/"), names[1:])
        if keys is None:
            continue
        if not (operation := methods.get(visit.request.method.lower())):
            return rest_error(405, f"Method {visit.request.method.lower()} not supported at /{'/'.join(names[1:])}")
        try:
            with visit.world.db.transaction():
                return run(Context(visit), operation, visit.parameters | keys)
        except Failure as failure:
            return rest_error(400, str(failure))
    return rest_error(404, f"Resource {names[-1]} not valid")


def match(template: list[str], names: list[str]) -> Row | None:
    pairs = list(zip(template, names, strict=False))
    if len(template) != len(names) or any(part != name and part[0] != "{" for part, name in pairs):
        return None
    return {part.strip("{}"): name for part, name in pairs if part[0] == "{"}


def run(context: Context, operation: str, given: Row) -> Reply:
    if operation in SERVICES:
        return json_reply(context.with_messages(services.call(context, operation, given)))
    verb, entity = operation.partition("#")[0], short(operation)
    if verb == "list":
        given.setdefault("pageSize", 100)
        search(given, "rows", context.db.tables[entity], ENTITIES[entity].fields, ENTITIES[entity].keys[0])
        reply = json_reply(exported(entity, given["rows"]))
        reply.headers |= paging_headers(given, "rows")
        return reply
    if verb == "one":
        row = context.db.get(entity, *map(given.get, ENTITIES[entity].keys))
        return json_reply(row) if row else Reply()
    return json_reply(services.call(context, operation, given))
