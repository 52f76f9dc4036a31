"""`/menuData`: the levels of a path, each with the subscreens that its menu shows."""

from . import tree
from .context import Context
from .visit import Visit
from .wire import Reply, Row, json_reply, rest_error


def serve(visit: Visit, names: list[str]) -> Reply:
    visit.check_token()
    visit.session.saved_parameters = dict(visit.parameters)
    if not visit.account:
        return rest_error(401, "Authentication required")
    screen, rest = tree.walk(names)
    leaf = screen.leaf()
    if rest:
        return rest_error(404, f"Screen not found for path [{', '.join(names)}]")
    if not visit.account.may_view(leaf.path):
        return rest_error(403, f"View not permitted for path [{', '.join(names)}]")
    context, names = Context(visit, leaf), leaf.path.split("/")[1:]
    levels = []
    for depth in range(1, len(names)):
        parent = tree.walk(names[:depth])[0]
        items = [item for child in parent.children.values() if (item := menu_item(context, child, names[depth]))]
        query = "".join(str(context.url(parent.path)).partition("?")[1:])
        levels.append(
            entry(parent, parent.path + query)
            | {"subscreens": items, "hasTabMenu": parent.tabs, "renderModes": ["all"]}
        )
    saved = visit.world.settings["savedFind"]
    finds = (
        [entry(leaf, f"{leaf.path}?formListFindId=100000") | {"name": "100000", "title": "My default", "active": True}]
        if saved and saved["screen"] == leaf.name
        else []
    )
    levels.append(
        entry(leaf, str(context.here()))
        | {"extraPathList": None, "screenDocList": [], "renderModes": ["all"], "savedFinds": finds}
    )
    return json_reply(levels)


def entry(screen: tree.Screen, link: str) -> Row:
    return {
        "name": screen.name,
        "title": screen.title,
        "path": screen.path,
        "pathWithParams": link,
        "image": None,
        "imageType": None,
    }


def menu_item(context: Context, screen: tree.Screen, active: str) -> Row | None:
    url, leaf = context.url(screen.path), screen.leaf()
    missing = any(required and name not in url.parameters for name, required in leaf.parameters.items())
    account = context.visit.account
    if missing or not (screen.in_menu or screen.name == active) or (account and not account.may_view(leaf.path)):
        return None
    flags = {"menuInclude": screen.in_menu, "active": screen.name == active}
    return entry(screen, str(url)) | {name: True for name, on in flags.items() if on}
