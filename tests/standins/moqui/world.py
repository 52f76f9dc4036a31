"""Everything that outlives a request."""

import time
from dataclasses import dataclass, field

from . import demo
from .wire import Row

CATALOG = "/apps/PopcAdmin/Catalog"


@dataclass
class Account:
    name: str
    catalog_only: bool = False
    code: str | None = None
    key: str | None = None
    password: str = "moqui"
    failed_logins: int = 0
    disabled_until: float = 0
    page_size: str | None = None

    def may_view(self, path: str) -> bool:
        return not self.catalog_only or path.startswith((CATALOG, "/apps/AppList", "/popc")) or CATALOG.startswith(path)


@dataclass
class Session:
    token: str
    account: Account | None = None
    seen: float = field(default_factory=time.monotonic)
    saved_parameters: Row = field(default_factory=dict)
    cart: str | None = None


class World:
    def __init__(self) -> None:
        self.db = demo.load()
        accounts = [
            Account("john.doe", key="standin-api-key"),
            Account("catalog.viewer", catalog_only=True),
            Account("two.factor", code="123456"),
        ]
        self.accounts = {account.name: account for account in accounts}
        self.sessions: dict[str, Session] = {}
        self.settings: Row = {"searchEngine": True, "savedFind": None, "templates": {}}
        self.faults: list[Row] = []
        self.log: list[Row] = []
