"""Rows in memory, read from CSV on first use, with nested transactions."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from . import seed

# Keyed by lower-case column name. Flags are "Y" or "N".
Row = dict[str, Any]

PARSERS: dict[str, Callable[[str], object]] = {"integer": int, "numeric": Decimal}


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Query results, dropped on any write.
        self.results: dict[object, list[Row]] = {}
        self._tables: dict[str, list[Row]] = {}
        self._indexes: dict[str, dict[str, dict[object, list[Row]]]] = {}
        self._last_ids: dict[str, int] = {}
        self._undo: list[tuple[str, Callable[[], object]]] = []
        self._depth = 0

    @cached_property
    def types(self) -> dict[str, dict[str, str]]:
        """The PostgreSQL type of each column, for the tables that have a file."""
        types: dict[str, dict[str, str]] = {}
        for table, column, kind in self._read("_columns")[1:]:
            types.setdefault(table, {})[column] = kind
        return types

    def rows(self, table: str) -> list[Row]:
        if table not in self._tables:
            self._tables[table] = self._load(table) if table in self.types else []
            seed.amend(table, self._tables[table])
        return self._tables[table]

    def where(self, table: str, column: str, value: object) -> list[Row]:
        indexes = self._indexes.setdefault(table, {})
        if column not in indexes:
            indexes[column] = {}
            for row in self.rows(table):
                indexes[column].setdefault(row.get(column), []).append(row)
        return indexes[column].get(value, [])

    def get(self, table: str, key: object) -> Row:
        """Returns the row whose `<table>_id` is the key, or an empty one."""
        found = self.where(table, f"{table}_id", key) if key is not None else []
        return found[0] if found else {}

    def next_id(self, table: str) -> int:
        """Like a database sequence, this is not rolled back."""
        key = self._last_ids.get(table, 999_999) + 1
        while self.get(table, key):
            key += 1
        self._last_ids[table] = key
        return key

    def insert(self, table: str, *added: Row) -> None:
        self._replace(table, [*self.rows(table), *added])

    def delete(self, table: str, row: Row) -> None:
        self._replace(table, [other for other in self.rows(table) if other is not row])

    def update(self, table: str, row: Row, changes: Row) -> None:
        before = {name: row.get(name) for name in changes}
        row.update(changes)
        self._wrote(table, lambda: row.update(before))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        mark = len(self._undo)
        self._depth += 1
        try:
            yield
        except Exception:
            while len(self._undo) > mark:
                table, undo = self._undo.pop()
                undo()
                self._forget(table)
            raise
        finally:
            self._depth -= 1
            if not self._depth:
                self._undo.clear()

    def _replace(self, table: str, rows: list[Row]) -> None:
        before = self._tables[table]
        self._tables[table] = rows
        self._wrote(table, lambda: self._tables.update({table: before}))

    def _wrote(self, table: str, undo: Callable[[], object]) -> None:
        if self._depth:
            self._undo.append((table, undo))
        self._forget(table)

    def _forget(self, table: str) -> None:
        self._indexes.pop(table, None)
        self.results.clear()

    def _read(self, name: str) -> list[list[str]]:
        with (self.folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    def _load(self, table: str) -> list[Row]:
        names, *lines = self._read(table)
        parsers = [PARSERS.get(self.types[table][name], str) for name in names]
        return [
            {name: parse(text) if text else None for name, parse, text in zip(names, parsers, line, strict=True)}
            for line in lines
        ]
