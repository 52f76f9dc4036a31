"""The simplest forms of the dictionary's SQL conditions and display logic."""

import re

from .store import Row


def equalities(clause: str | None) -> Row:
    """Reads the `Column='text'` terms of a conjunction. A clause with alternatives or subqueries yields none."""
    if not clause or re.search(r"\b(or|select)\b", clause, re.IGNORECASE):
        return {}
    return {name.lower(): text for name, text in re.findall(r"(\w+) ?= ?'([^'@]*)'", clause)}


def satisfying(rows: list[Row], clause: str | None) -> list[Row]:
    wanted = equalities(clause).items()
    return [row for row in rows if all(row.get(name) == text for name, text in wanted)]


def holds(logic: str | None, context: Row) -> bool:
    """Evaluates from left to right, with no precedence between `&` and `|`."""
    result = True
    for joiner, term in re.findall(r"([&|]?)([^&|]+)", logic or ""):
        if match := re.fullmatch(r"(.*?)([=!^])(.*)", term, re.DOTALL):
            value = (_operand(match[1], context) == _operand(match[3], context)) == (match[2] == "=")
            result = result or value if joiner == "|" else result and value
    return result


def _operand(text: str, context: Row) -> str:
    text = text.strip()
    if not text.startswith("@"):
        return text.strip("'\"")
    name = text.strip("@").lower()
    return str(context.get(name) or ("0" if name.endswith("_id") else ""))
