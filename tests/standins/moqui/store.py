"""The database: a list of rows for each entity."""

from collections.abc import Iterator
from contextlib import contextmanager

from .definitions import ENTITIES
from .values import convert, now
from .wire import Failure, Row


class Database:
    def __init__(self) -> None:
        self.tables: dict[str, list[Row]] = {name: [] for name in ENTITIES}
        self.sequences: dict[str, int] = {}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        before = {name: [dict(row) for row in rows] for name, rows in self.tables.items()}
        try:
            yield
        except Exception:
            self.tables = before
            raise

    def find(self, entity: str, **equal: object) -> list[Row]:
        return [row for row in self.tables[entity] if all(row.get(k) == v for k, v in equal.items())]

    def get(self, entity: str, *key: object) -> Row:
        """Returns an empty row when there is none."""
        return next(iter(self.find(entity, **dict(zip(ENTITIES[entity].keys, key, strict=True)))), {})

    def require(self, entity: str, given: Row) -> Row:
        key = {name: value for name, value in self.typed(entity, given).items() if name in ENTITIES[entity].keys}
        if row := self.get(entity, *map(key.get, ENTITIES[entity].keys)):
            return row
        raise Failure(f"Entity [{ENTITIES[entity].full_name}] value not found for {key}")

    def create(self, entity: str, given: Row) -> Row:
        row = {name: value for name, value in self.typed(entity, given).items() if value is not None}
        *parents, last = keys = ENTITIES[entity].keys
        if last not in row and not parents:
            row[last] = str(self.sequences.setdefault(entity, 100000))
            self.sequences[entity] += 1
        elif last not in row and last.endswith("SeqId"):
            siblings = self.find(entity, **{name: row.get(name) for name in parents})
            row[last] = f"{max((int(s[last]) for s in siblings), default=0) + 1:02}"
        elif last not in row and ENTITIES[entity].fields[last].type == "Timestamp":
            row[last] = now()
        if missing := [name for name in keys if name not in row]:
            raise Failure(f"Required field {missing[0]} is missing, cannot create {entity}")
        if self.get(entity, *(row[name] for name in keys)):
            raise Failure(f"Error creating {entity}: record already exists [23505]")
        if "pseudoId" in ENTITIES[entity].fields:
            row.setdefault("pseudoId", row[last])
        self.check_references(entity, row)
        self.tables[entity].append(row := row | {"lastUpdatedStamp": now()})
        return row

    def update(self, entity: str, given: Row) -> Row:
        """An absent field keeps its value; an empty one is cleared."""
        row, changes = self.require(entity, given), self.typed(entity, given)
        self.check_references(entity, changes)
        row.update(changes, lastUpdatedStamp=now())
        for name in [name for name, value in row.items() if value is None]:
            del row[name]
        return row

    def delete(self, entity: str, given: Row) -> None:
        key = [given.get(name) for name in ENTITIES[entity].keys]
        if not all(key):
            raise Failure(f"Deleting a {entity} needs all primary key fields")
        if row := self.get(entity, *key):
            self.tables[entity].remove(row)

    def typed(self, entity: str, given: Row) -> Row:
        row: Row = {}
        for name, field in ENTITIES[entity].fields.items():
            try:
                if name in given:
                    row[name] = convert(given[name], field.type)
            except ValueError:
                raise Failure(
                    f"The value [{given[name]}] is not valid for type {field.type} for field {name}"
                ) from None
        return row

    def check_references(self, entity: str, row: Row) -> None:
        for name, related in ENTITIES[entity].references.items():
            if row.get(name) and not self.get(related, row[name]):
                raise Failure(f"Error writing {entity}: record specified does not exist for {name} [23506]")


def exported(entity: str, rows: list[Row]) -> list[Row]:
    """Rows as Moqui writes entity values in JSON."""
    return [row | {"_entity": ENTITIES[entity].alias} for row in rows]
