"""Moqui's `search-form-inputs`: filters, ordering and paging taken from parameters."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from .values import convert, now, plain
from .wire import Refusal, Row

PAGING = {
    "Count": "X-Total-Count",
    "PageIndex": "X-Page-Index",
    "PageSize": "X-Page-Size",
    "PageMaxIndex": "X-Page-Max-Index",
    "PageRangeLow": "X-Page-Range-Low",
    "PageRangeHigh": "X-Page-Range-High",
}


def search(
    context: Row, name: str, rows: list[Row], fields: Iterable[str], order: str, defaults: Row | None = None
) -> None:
    """Puts a page of the matching rows in `context[name]`. The defaults apply only when no filter is given."""
    fields = list(fields)
    if defaults and not any(is_filtered(context, field) for field in fields):
        context |= defaults
    for field in fields:
        if is_filtered(context, field):
            rows = [row for row in rows if matches(context, field, row.get(field))]
    paginate(context, name, ordered(rows, plain(context.get("orderByField")) or order))


def is_filtered(context: Row, field: str) -> bool:
    return context.get(f"{field}_op") == "empty" or any(
        plain(context.get(field + s)) for s in ("", "_from", "_thru", "_period")
    )


def matches(context: Row, field: str, value: object) -> bool:
    wanted, operator, actual = plain(context.get(field)), context.get(f"{field}_op") or "equals", plain(value)
    if not wanted and operator != "empty":
        return in_range(context, field, value)
    if context.get(f"{field}_ic") in ("Y", "true"):
        wanted, actual = wanted.lower(), actual.lower()
    if operator == "empty":
        found = not actual
    elif operator == "in":
        found = actual in wanted.split(",")
    elif operator in ("like", "contains", "begins"):
        pattern = {"contains": f"%{wanted}%", "begins": f"{wanted}%"}.get(operator, wanted)
        found = bool(re.fullmatch(re.escape(pattern).replace("%", ".*").replace("_", "."), actual, re.DOTALL))
    else:
        found = value == like(value, wanted) if isinstance(value, Decimal) else actual == wanted
    return found != (context.get(f"{field}_not") in ("Y", "true"))


def in_range(context: Row, field: str, value: object) -> bool:
    if value is None:
        return False
    if (period := plain(context.get(f"{field}_period")).lower()) and isinstance(value, datetime):
        # Approximate: Moqui aligns periods to the calendar.
        days = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}.get(period) or int(
            re.sub(r"\D", "", period) or 1
        )
        return value >= now() - timedelta(days * max(1, -int(context.get(f"{field}_poffset") or 0)))
    bounds: list[Any] = [like(value, context.get(field + suffix)) for suffix in ("_from", "_thru")]
    return (bounds[0] is None or bounds[0] <= value) and (bounds[1] is None or bounds[1] >= value)


def like(value: object, text: object) -> object:
    """Converts the text to the value's type."""
    try:
        return convert(text, {datetime: "Timestamp", Decimal: "BigDecimal", int: "Long"}.get(type(value), "String"))
    except ValueError:
        raise Refusal(500, f"The value [{text}] is not valid for the field's type") from None


def ordered(rows: list[Row], order: str) -> list[Row]:
    for term in reversed(order.split(",")):

        def key(row: Row, term: str = term) -> tuple[bool, Any]:
            value = row.get(term.lstrip("+-^"))
            return value is None, plain(value).lower() if "^" in term or value is None else value

        rows = sorted(rows, key=key, reverse=term.startswith("-"))
    return rows


def paginate(context: Row, name: str, rows: list[Row]) -> None:
    index, size = (int(text) if (text := plain(context.get(key))).isdigit() else 0 for key in ("pageIndex", "pageSize"))
    size = size or 20
    if plain(context.get("pageNoLimit")) == "true":
        index, size = 0, max(len(rows), 20)
    start, count = index * size, len(rows)
    context[name] = rows[start : start + size]
    figures = (count, index, size, max(count - 1, 0) // size, start + 1, min(start + size, count))
    context |= {name + suffix: figure for suffix, figure in zip(PAGING, figures, strict=True)}


def paging_headers(context: Row, name: str) -> dict[str, str]:
    return {header: str(context[name + suffix]) for suffix, header in PAGING.items()}
