"""Everything that one running stand-in remembers."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .dictionary import Dictionary
from .filters import Filter
from .store import Store
from .tokens import Tokens
from .wire import Json


@dataclass
class Settings:
    health_key: str = ""
    health_down: bool = False
    lower_case_names: bool = False
    page_cap: int = 100
    no_batch: bool = False
    always_saves: bool = False
    forbid_dictionary: bool = False
    barred_paths: list[str] = field(default_factory=list)
    job_seconds: float = 1


@dataclass
class Fault:
    match: str
    then: str
    times: int
    retry_after: int | None
    seconds: float


class World:
    def __init__(self, folder: Path) -> None:
        self.lock = threading.Lock()
        self.store = Store(folder)
        self.dictionary = Dictionary(self.store)
        self.tokens = Tokens()
        self.settings = Settings()
        self.faults: list[Fault] = []
        self.log: list[Json] = []
        # Keyed by text alone, as in the plugin, so one table's filter can be served to another.
        self.filters: dict[str, Filter] = {}
        self.stopped_jobs: set[str] = set()
        # Background processes, each with the monotonic time at which it is due.
        self.pending: list[tuple[float, Callable[[], object]]] = []
