"""Runs a transition and words its reply."""

import re

from . import services
from .context import Context
from .scripts import SCRIPTS
from .tree import Transition
from .wire import Failure, Refusal, Reply, Row, json_reply


def serve(context: Context, transition: Transition, extension: str) -> Reply:
    request = context.visit.request
    if not transition.read_only and request.query:
        raise Refusal(500, "Cannot run screen transition with actions from non-secure request or with URL parameters")
    if transition.has_actions:
        context.visit.check_token()
    failure, reply = None, None
    try:
        with context.db.transaction():
            if transition.service:
                context.vars |= services.call(
                    context, transition.service, service_input(transition.in_map, context.vars)
                )
            elif transition.has_actions:
                reply = SCRIPTS[transition.name](context)
    except Failure as error:
        failure = error
    if transition.url is None:
        return reply or Reply()

    url = context.url(transition.url, extra={n: request.parameters.get(n) for n in ("pageIndex", "orderByField")})
    if "application/json" not in request.accept and extension != "json":
        return Reply(302, headers={"Location": f"{context.origin}{url}"})
    body: Row = {
        "screenUrl": str(url),
        "screenPathList": url.path.split("/")[1:],
        "screenParameters": url.parameters,
        "currentParameters": unwrap(context.visit.parameters),
    }
    if context.messages:
        body["messageInfos"] = context.messages
    if failure:
        body["errors"] = failure.errors or str(failure)
        if failure.invalid:
            body["validationErrors"] = failure.invalid
    return json_reply(context.with_messages(body), 500 if failure else 200)


def service_input(in_map: str, variables: Row) -> Row:
    """Evaluates the little Groovy that `in-map` holds: `context`, a map literal, or their sum."""
    given = dict(variables) if in_map.startswith("context") else {}
    for name, value in re.findall(r"(\w+):('?\w+'?)", in_map):
        given[name] = value.strip("'") if value[0] == "'" or value in ("true", "false") else variables.get(value)
    return given


def unwrap(value: object) -> object:
    """Drops nulls and booleans at every depth, as Moqui does when it dumps variables."""
    if isinstance(value, dict):
        return {k: unwrap(v) for k, v in value.items() if v is not None and not isinstance(v, bool)}
    return [unwrap(item) for item in value] if isinstance(value, list) else value
