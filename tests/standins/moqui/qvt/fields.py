"""Describes form fields, and the values that each puts in `:fields-initial`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ..values import plain, pretty, shown
from ..wire import Row

Kind = Literal[
    "hidden",
    "text-line",
    "text-area",
    "text-find",
    "date-time",
    "date-period",
    "range-find",
    "drop-down",
    "radio",
    "check",
    "display",
    "display-entity",
    "link",
    "submit",
    "markup",
]


@dataclass
class Field:
    name: str
    kind: Kind = "text-line"
    title: str | None = None
    default: str = ""
    options: dict[str, str] = field(default_factory=dict)
    text: Callable[[Row], str] | None = None
    """Computes what is shown from the row, where that is not the value itself."""
    target: str = ""
    """The transition behind a link, dynamic options or a dynamic display."""
    parameters: Row = field(default_factory=dict)
    """Fixed values for dynamic options; for a link, the row's field that fills each parameter."""
    depends: tuple[str, ...] = ()
    value_field: str = "value"
    allow_empty: bool = False
    multiple: bool = False
    operator: str = "contains"
    hide_options: bool = False
    tooltip: str = ""
    confirmation: str = ""
    sortable: bool = False

    @property
    def label(self) -> str:
        return pretty(self.name).replace("Id", "ID") if self.title is None else self.title

    def shown(self, row: Row) -> str:
        if self.text:
            return self.text(row)
        value = row.get(self.name)
        return self.options.get(plain(value), shown(value)) or self.default


def hidden(*names: str) -> list[Field]:
    return [Field(name, "hidden") for name in names]


def submit(title: str, name: str = "submitButton") -> Field:
    return Field(name, "submit", title)


def choice(name: str, title: str | None, options: dict[str, str], default: str = "") -> Field:
    """A drop-down that may be left empty unless it has a default."""
    return Field(name, "drop-down", title, default, options, allow_empty=not default)


def initial_values(fields: list[Field], row: Row) -> Row:
    values: Row = {}
    for item in fields:
        name, value = item.name, plain(row.get(item.name)) or item.default
        match item.kind:
            case "display" | "display-entity":
                values |= {name: value, f"{name}_display": item.shown(row)}
            case "drop-down" if item.multiple:
                values |= {name: value.split(",") if value else None, f"{name}_op": "in"}
            case "drop-down":
                values[name] = value or None
            case "check":
                values[name] = value.split(",") if value else []
            case "date-period" | "range-find":
                suffixes = ("_poffset", "_period", "_pdate") if item.kind == "date-period" else ()
                values |= {name + s: row.get(name + s) for s in (*suffixes, "_from", "_thru")}
            case "text-find":
                values[name] = value
                values |= {
                    name + s: row.get(name + s) or d for s, d in (("_op", item.operator), ("_not", "N"), ("_ic", "Y"))
                }
            case "text-line" | "text-area" | "date-time":
                values[name] = item.shown(row)
            case "hidden" | "radio" | "markup":
                values[name] = value
    return values
