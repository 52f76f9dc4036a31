"""What a screen or a service sees while it runs, and the URLs that it builds."""

import posixpath
from dataclasses import dataclass
from urllib.parse import urlencode

from . import tree
from .definitions import ENTITIES, SERVICES, parameters, short
from .values import plain
from .visit import Visit
from .wire import Row


@dataclass
class Url:
    path: str
    parameters: dict[str, str]
    transition: tree.Transition | None = None
    disabled: bool = False

    def __str__(self) -> str:
        return f"{self.path}?{urlencode(self.parameters)}" if self.parameters else self.path


class Context:
    def __init__(self, visit: Visit, screen: tree.Screen = tree.ROOT) -> None:
        self.visit, self.screen = visit, screen
        self.db, self.origin = visit.world.db, visit.request.origin
        self.vars: Row = dict(visit.parameters)
        self.messages: list[Row] = []
        self.after_screen: list[str] = []
        self.section = ""
        """The suffix of ids inside a `section-iterate`, such as `_0`."""

    @property
    def may_write(self) -> bool:
        return not (self.visit.account and self.visit.account.catalog_only)

    def say(self, message: str, kind: str = "info") -> None:
        self.messages.append({"message": message, "type": kind})

    def with_messages(self, body: Row) -> Row:
        return body | ({"messages": "".join(f"{m['message']}\n" for m in self.messages)} if self.messages else {})

    def url(self, target: str, row: Row | None = None, extra: Row | None = None) -> Url:
        """Resolves a transition or a path, filling in the parameters that it declares."""
        transition = self.screen.transitions.get(target)
        if transition and not transition.has_actions and transition.url:
            return self.url(transition.url, row, extra)
        if transition:
            path, names = f"{self.screen.path}/{target}", [*self.screen.parameters, *transition.parameters]
            if service := transition.service:
                names += parameters(service) if service in SERVICES else ENTITIES[short(service)].keys
            disabled = bool(transition.service) and not self.may_write
        else:
            path = posixpath.normpath(
                posixpath.join(self.screen.path, target.replace("//${appRoot}", "/apps/PopcAdmin"))
            )
            screen, rest = tree.walk(path.split("/")[1:])
            path, names = (path, []) if rest else (screen.leaf().path, list(screen.leaf().parameters))
            disabled = bool(rest) or bool(self.visit.account and not self.visit.account.may_view(path))
        values = self.vars | (row or {}) | (extra or {})
        return Url(
            path, {n: plain(values[n]) for n in [*names, *(extra or {})] if plain(values.get(n))}, transition, disabled
        )

    def here(self, **changes: object) -> Url:
        """This screen with the request's own parameters."""
        return Url(self.screen.path, {k: plain(v) for k, v in (self.visit.parameters | changes).items() if plain(v)})
