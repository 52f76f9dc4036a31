"""Serves a screen: as `.qvt`, as a page, through `/actions`, or through a transition."""

from . import transitions, tree
from .context import Context
from .finds import paging_headers
from .qvt.fields import initial_values
from .screens import PAGES
from .screens.page import Page, panel
from .values import plain
from .visit import Visit
from .wire import Failure, Refusal, Reply, json_reply, text_reply

ALWAYS_SET = {
    "appRoot": "PopcAdmin",
    "searchIndexName": "mantle",
    "searchProductDocType": "MantleProduct",
    "searchPartyDocType": "MantleParty",
    "appUserGroupTypeEnumId": "UgtPopcAdmin",
    "userOrgIds": ["ORG_ZIZI_RETAIL"],
}


def serve(visit: Visit, names: list[str]) -> Reply:
    last, _, extension = (names or [""])[-1].partition(".")
    screen, rest = tree.walk([*names[:-1], last] if names else [])
    # With an extension Moqui renders the screen named, and does not follow default children.
    if not extension and not rest:
        screen = screen.leaf()
    known = rest[0] == "actions" or rest[0] in screen.transitions if rest else extension in ("", "qvt", "html")
    if not known:
        raise Refusal(
            404,
            f"Could not find subscreen or transition or file/content [{(rest or names)[0]}] under screen [{screen.location}]",
        )
    admit(visit, screen, background=bool(rest) or extension == "qvt")
    context = prepare(visit, screen)
    page = PAGES.get(screen.key, Page(panel))
    if rest and rest[0] == "actions":
        return serve_actions(context, page, rest[1:])
    if rest:
        return transitions.serve(context, screen.transitions[rest[0]], extension)
    for name, required in screen.parameters.items():
        if required and not context.vars.get(name):
            raise Refusal(500, f"Required parameter missing ({name})")
    try:
        if page.actions:
            page.actions(context)
    except Failure as failure:
        raise Refusal(500, str(failure)) from None
    body = page.widgets(context) + "".join(context.after_screen)
    return text_reply(
        body
        if extension == "qvt"
        else f"<!DOCTYPE html>\n<html><head><title>{screen.title}</title></head><body>{body}</body></html>"
    )


def admit(visit: Visit, screen: tree.Screen, background: bool) -> None:
    if account := visit.account:
        if not account.may_view(screen.path):
            raise Refusal(403, f"User {account.name} is not authorized for View on Screen {screen.location}")
    elif not screen.path.startswith("/popc"):
        if background:
            raise Refusal(401, "Unauthorized")
        raise Refusal(302, "", {"Location": f"{visit.request.origin}/Login"})


def prepare(visit: Visit, screen: tree.Screen) -> Context:
    """Adds the state that a caller does not see: the default saved find and the saved page size."""
    context = Context(visit, screen)
    given, saved = context.vars, visit.world.settings["savedFind"]
    if screen.path.startswith("/apps/PopcAdmin"):
        given |= ALWAYS_SET
    if given.get("formListFindId") == "_clear":
        del given["formListFindId"]
    elif saved and saved["screen"] == screen.name:
        given["formListFindId"] = "100000"
        if not any(given.get(name) for name in saved["parameters"]):
            given |= saved["parameters"]
    if account := visit.account:
        if plain(given.get("pageSize")).isdigit():
            account.page_size = plain(given["pageSize"])
        elif account.page_size:
            given["pageSize"] = account.page_size
    return context


def serve_actions(context: Context, page: Page, rest: list[str]) -> Reply:
    if rest:
        form = page.own_find(context) if page.own_find else None
        if not form or form.name != rest[0]:
            raise Refusal(
                500,
                f"Form {rest[0]} in screen {context.screen.name} is unknown or does not have its own data preparation",
            )
        reply = json_reply([initial_values(form.fields, context.vars | row) for row in context.vars[form.source]])
        reply.headers |= paging_headers(context.vars, form.source)
        return reply
    if not page.actions:
        return json_reply({})
    status = 200
    try:
        page.actions(context)
    except Failure as failure:
        status, context.vars["errors"] = 500, str(failure)
    return json_reply(transitions.unwrap(context.with_messages(context.vars)), status)
