"""Tables and columns as AD_Table and AD_Column describe them."""

from dataclasses import dataclass
from enum import Enum, auto

from .store import Row, Store


class Kind(Enum):
    TEXT = auto()
    INTEGER = auto()
    DECIMAL = auto()
    FLAG = auto()
    DATE = auto()
    DATE_TIME = auto()
    TIME = auto()
    LIST = auto()
    LOOKUP = auto()
    LOCATION = auto()
    BUTTON = auto()


KINDS = {
    **dict.fromkeys((11, 13, 32, 33), Kind.INTEGER),
    **dict.fromkeys((12, 22, 29, 37), Kind.DECIMAL),
    **dict.fromkeys((18, 19, 25, 30, 31, 35), Kind.LOOKUP),
    15: Kind.DATE,
    16: Kind.DATE_TIME,
    17: Kind.LIST,
    20: Kind.FLAG,
    21: Kind.LOCATION,
    24: Kind.TIME,
    28: Kind.BUTTON,
}
FIXED_TARGETS = {21: "c_location", 25: "c_validcombination", 31: "m_locator", 35: "m_attributesetinstance"}


@dataclass(frozen=True)
class Column:
    """A table's column or a process's parameter."""

    name: str
    key: str
    kind: Kind
    row: Row
    # For a foreign key: the table, the column it matches, and the column shown instead of the identifiers.
    target: str = ""
    target_key: str = ""
    target_display: str = ""

    def has(self, flag: str) -> bool:
        return self.row.get(flag) == "Y"

    @property
    def secret(self) -> bool:
        return self.has("isencrypted") or self.has("issecure")


@dataclass(frozen=True)
class Table:
    name: str
    key: str
    row: Row
    columns: dict[str, Column]
    # Empty when the primary key is composite.
    id_column: str
    identifiers: list[Column]


class Dictionary:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tables: dict[str, Table] = {}

    def find(self, name: str) -> Table | None:
        key = name.lower()
        if key not in self._tables:
            for row in self._store.rows("ad_table"):
                if row["tablename"].lower() == key:
                    self._tables[key] = self._build(row)
        return self._tables.get(key)

    def __getitem__(self, name: str) -> Table:
        table = self.find(name)
        if not table:
            raise KeyError(name)
        return table

    def by_id(self, table_id: int) -> Table:
        return self[self._store.get("ad_table", table_id)["tablename"]]

    def column(self, row: Row) -> Column:
        name, reference = row["columnname"], row["ad_reference_id"]
        key, kind = name.lower(), KINDS.get(reference, Kind.TEXT)
        # Buttons in this old dictionary, but no longer in the versions that the plugin runs on.
        if kind is Kind.BUTTON:
            kind = {"paymentrule": Kind.LIST, "record_id": Kind.INTEGER}.get(key, kind)
        if kind not in (Kind.LOOKUP, Kind.LOCATION):
            return Column(name, key, kind, row)
        links = self._store.where("ad_ref_table", "ad_reference_id", row.get("ad_reference_value_id"))
        if reference in (18, 30) and links:
            target = self._store.get("ad_table", links[0]["ad_table_id"])["tablename"]
            match, shown = (
                self._store.get("ad_column", links[0][end])["columnname"] for end in ("ad_key", "ad_display")
            )
            return Column(name, key, kind, row, target.lower(), match.lower(), shown.lower())
        target = FIXED_TARGETS.get(reference, key.removesuffix("_id"))
        return Column(name, key, kind, row, target, f"{target}_id")

    def _build(self, row: Row) -> Table:
        described = self._store.where("ad_column", "ad_table_id", row["ad_table_id"])
        columns = [self.column(column) for column in described if column["isactive"] == "Y"]
        keys = [c.key for c in columns if c.has("iskey")] or [c.key for c in columns if c.has("isparent")]
        identifiers = sorted((c for c in columns if c.has("isidentifier")), key=lambda c: c.row.get("seqno") or 0)
        name = row["tablename"]
        return Table(
            name, name.lower(), row, {c.key: c for c in columns}, keys[0] if len(keys) == 1 else "", identifiers
        )
