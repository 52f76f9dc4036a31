"""Calls a service: checks rights, validates the input, then runs it."""

from collections.abc import Callable

from ..context import Context
from ..definitions import SERVICES, parameters, short
from ..values import convert, pretty
from ..wire import Failure, Refusal, Row
from . import order_info, orders, parties

NO_HTML = "HTML not allowed including less-than (<)"
READING_VERBS = ("get", "find", "search")
IMPLEMENTATIONS: dict[str, Callable[[Context, Row], Row]] = orders.SERVICES | order_info.SERVICES | parties.SERVICES


def call(context: Context, service: str, given: Row) -> Row:
    verb = short(service.partition("#")[0])
    if verb not in READING_VERBS and not context.may_write and context.visit.account:
        raise Refusal(
            403, f"User {context.visit.account.name} is not authorized for {verb.title()} on Service {service}"
        )
    if service not in SERVICES:
        return call_implicit(context, service, verb, given)
    result = IMPLEMENTATIONS[short(service)](context, validated(service, given))
    return {name: result[name] for name in parameters(service, "out") if result.get(name) is not None}


def call_implicit(context: Context, service: str, verb: str, given: Row) -> Row:
    if bad := [invalid(service, n, NO_HTML) for n in parameters(service) if "<" in str(given.get(n))]:
        raise Failure(invalid=bad)
    entity = short(service)
    if verb == "create":
        row = context.db.create(entity, given)
        return {name: value for name, value in row.items() if name.endswith("Id") and not given.get(name)}
    if verb == "update":
        context.db.update(entity, given)
    else:
        context.db.delete(entity, given)
    return {}


def validated(service: str, given: Row) -> Row:
    values: Row = {}
    problems = []
    for name, parameter in parameters(service).items():
        value = parameter.default if given.get(name) in (None, "") else given[name]
        if value is None and parameter.required:
            problems.append(invalid(service, name, "Field cannot be empty"))
        elif "<" in str(value):
            problems.append(invalid(service, name, NO_HTML))
        elif parameter.is_email and value and "@" not in value:
            problems.append(invalid(service, name, f"Value entered ({value}) is not a valid email address."))
        elif value is not None or name in given:
            try:
                values[name] = convert(value, parameter.type)
            except ValueError:
                problems.append(
                    invalid(service, name, f"Value entered ({value}) could not be converted to a {parameter.type}")
                )
    if problems:
        raise Failure(invalid=problems)
    return values


def invalid(service: str, name: str, message: str) -> Row:
    return {
        "form": None,
        "formPretty": "",
        "field": name,
        "fieldPretty": pretty(name),
        "serviceName": service,
        "serviceNamePretty": pretty(short(service)),
        "message": message,
    }
