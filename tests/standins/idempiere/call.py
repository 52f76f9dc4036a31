"""One request as handlers see it, and the table of routes that leads to them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from .dictionary import Dictionary
from .store import Store
from .tokens import NOBODY, Session
from .wire import ApiError, Json, Reply
from .world import World


@dataclass
class Call:
    world: World
    method: str
    path: str
    query: dict[str, str]
    body: object
    authorization: str = ""
    session: Session = NOBODY

    @property
    def store(self) -> Store:
        return self.world.store

    @property
    def dictionary(self) -> Dictionary:
        return self.world.dictionary

    def json(self) -> Json:
        if not isinstance(self.body, dict):
            raise ApiError(500, "Server error", "The body is not a JSON object")
        return self.body


def integer(text: str | None) -> int:
    """JAX-RS answers 404 when a query parameter does not convert."""
    try:
        return int(text or 0)
    except ValueError:
        raise ApiError(404) from None


Handler = Callable[..., Reply]


class Routes:
    """The first matching pattern wins. In a pattern, `*` is a path segment and `#` an integer."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._routes: list[tuple[str, re.Pattern[str], list[str], Handler]] = []

    def on(self, route: str) -> Callable[[Handler], Handler]:
        method, suffix = route.split()
        path = self._prefix + suffix.rstrip("/")
        pattern = re.compile(path.replace("*", "([^/]+)").replace("#", r"(-?\d+)") + "/?")

        def register(handler: Handler) -> Handler:
            self._routes.append((method, pattern, re.findall("[*#]", path), handler))
            return handler

        return register

    def serve(self, call: Call) -> Reply | None:
        for method, pattern, slots, handler in self._routes:
            if method == call.method and (match := pattern.fullmatch(call.path)):
                pairs = zip(slots, match.groups(), strict=True)
                return handler(call, *(int(text) if slot == "#" else unquote(text) for slot, text in pairs))
        return None

    def knows(self, path: str) -> bool:
        return any(pattern.fullmatch(path) for _, pattern, _, _ in self._routes)
