"""`$filter`, parsed as the plugin parses it: by splitting text, with no escapes."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from .clock import stamp
from .dictionary import Column, Kind, Table
from .store import Row
from .wire import ApiError

Test = Callable[[Row], bool]
Operand = Callable[[Row], Any]

COMPARISONS = {"eq": operator.eq, "neq": operator.ne} | {
    name: getattr(operator, name) for name in ("gt", "ge", "lt", "le")
}
PATTERNS = {"contains": "%{}%", "startswith": "{}%", "endswith": "%{}"}
CASES: dict[str, Callable[[str], str]] = {"tolower": str.lower, "toupper": str.upper}


@dataclass(frozen=True)
class Filter:
    test: Test
    columns: set[str]


def parse(table: Table, text: str) -> Filter:
    parser = _Parser(table)
    return Filter(parser.expression(text), parser.columns)


def crashed(detail: str) -> ApiError:
    return ApiError(500, "GET Error", detail)


def _rejected(detail: str) -> ApiError:
    return ApiError(400, detail=detail)


class _Parser:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns: set[str] = set()

    def expression(self, text: str) -> Test:
        words = _split(text)
        alternatives: list[list[Test]] = [[]]
        shape = ""
        while words:
            joiner = words[0].lower()
            if joiner in ("and", "or"):
                words.pop(0)
                shape += "&"
                alternatives += [[]] if joiner == "or" else []
            else:
                shape += "t"
                alternatives[-1].append(self._term(words))
        if not re.fullmatch("t(&t)*", shape):
            raise crashed("org.postgresql.util.PSQLException: ERROR: syntax error")
        return lambda row: any(all(test(row) for test in tests) for tests in alternatives)

    def _term(self, words: list[str]) -> Test:
        word = words.pop(0)
        if word.lower() == "not":
            negated = _take(words)
            if not _function(negated):
                raise _rejected(f"Operator NOT is only compatible with certain functions. Not with {negated}")
            return self._like(negated, expected=False)
        if word.startswith("(") and word.endswith(")"):
            return self.expression(word[1:-1])
        if _function(word) in PATTERNS:
            return self._like(word, expected=True)
        return self._comparison(word, _take(words), _take(words))

    def _comparison(self, left: str, name: str, right: str) -> Test:
        if name != "in" and name not in COMPARISONS:
            raise _rejected(f"Unsupported operator: {name}")
        column, read = self._left(left)
        if right == "null":
            if name not in ("eq", "neq"):
                raise _rejected(f"Operator {name} is not compatible with NULL comparision")
            return lambda row: (read(row) is None) == (name == "eq")
        if name == "in":
            if not (right.startswith("(") and right.endswith(")")):
                raise _rejected("Wrong right parameter for IN operator")
            values = {_literal(column, item.strip()) for item in right[1:-1].split(",")}
            return lambda row: read(row) in values
        other, compare = self._right(column, right), COMPARISONS[name]
        return lambda row: (a := read(row)) is not None and (b := other(row)) is not None and compare(a, b)

    def _like(self, word: str, expected: bool) -> Test:
        function = _function(word)
        if function not in PATTERNS or "," not in word:
            raise crashed(f"Cannot read the parameters of {word}")
        left, _, right = word[len(function) + 1 : -1].partition(",")
        column, read = self._left(left.strip())
        case, inner = _unwrap(right.strip())
        # The first and last characters go, whether or not they are quotes.
        pattern = _literal(column, f"'{PATTERNS[function].format(inner[1:-1])}'")
        if column.kind is Kind.FLAG:
            return lambda row: (read(row) == pattern) == expected
        regex = _like_regex(case(str(pattern)) if case else str(pattern))
        return lambda row: (value := read(row)) is not None and bool(regex.fullmatch(str(value))) == expected

    def _left(self, word: str) -> tuple[Column, Operand]:
        case, name = _unwrap(word)
        column = self._column(name)
        if not column:
            raise _rejected(f"Invalid column for filter: {name}")
        key = column.key
        return column, _cased(case, lambda row: row.get(key))

    def _right(self, column: Column, word: str) -> Operand:
        case, inner = (None, word) if _quoted(word) else _unwrap(word)
        if other := self._column(inner):
            key = other.key
            return _cased(case, lambda row: row.get(key))
        value = _literal(column, inner)
        return _cased(case, lambda _: value)

    def _column(self, name: str) -> Column | None:
        column = self.table.columns.get(self.table.id_column if name == "id" else name.lower())
        if column and column.secret:
            raise _rejected(f"Invalid column for filter: {name}")
        if column:
            self.columns.add(column.key)
        return column


def _split(text: str) -> list[str]:
    """Parentheses count even inside quotes, and every apostrophe toggles quoting."""
    words, depth, quoted = [""], 0, False
    for character in text:
        depth += (character == "(") - (character == ")")
        quoted ^= character == "'"
        if character == " " and depth == 0 and not quoted:
            words.append("")
        else:
            words[-1] += character
    return [word for word in words if word]


def _take(words: list[str]) -> str:
    if not words:
        raise crashed("Index out of bounds")
    return words.pop(0)


def _function(word: str) -> str:
    if word.startswith("(") or not word.endswith(")"):
        return ""
    name = word.partition("(")[0]
    if name not in PATTERNS and name not in CASES:
        raise crashed(f"Method call '{name}' not implemented")
    return name


def _unwrap(word: str) -> tuple[Callable[[str], str] | None, str]:
    """Any opening parenthesis is taken for a call, even one inside quotes."""
    if "(" not in word:
        return None, word
    name = _function(word)
    if name not in CASES:
        raise crashed("java.lang.NullPointerException")
    return CASES[name], word[len(name) + 1 : word.index(")")].strip()


def _cased(case: Callable[[str], str] | None, read: Operand) -> Operand:
    return (lambda row: (value := read(row)) and case(value)) if case else read


def _quoted(word: str) -> bool:
    return word.startswith("'") and word.endswith("'")


def _literal(column: Column, word: str) -> object:
    keyed_by_text = column.key in ("entitytype", "ad_language")
    try:
        if column.kind in (Kind.INTEGER, Kind.LOOKUP, Kind.LOCATION) and not keyed_by_text:
            return int(word)
        if column.kind is Kind.DECIMAL:
            return Decimal(word)
        if column.kind in (Kind.DATE, Kind.DATE_TIME, Kind.TIME):
            text = word.strip("'")
            return stamp(datetime.fromisoformat(text[:10] if column.kind is Kind.DATE else text))
    except (ValueError, ArithmeticError):
        raise _rejected(f"Error convertig parameter with value: {word}") from None
    if column.kind is Kind.FLAG:
        return "Y" if word in ("Y", "true") else "N"
    if _quoted(word):
        return word[1:-1]
    if column.kind is Kind.LIST or column.row["ad_reference_id"] == 10:
        raise _rejected(
            f"Error convertig parameter with value: {word} - String values must be put between single quotes."
        )
    return word


def _like_regex(pattern: str) -> re.Pattern[str]:
    """PostgreSQL's LIKE, in which a backslash escapes the next character."""
    parts = re.findall(r"\\.|%+|.", pattern, re.DOTALL)
    return re.compile("".join({"%": ".*", "_": "."}.get(part[0]) or re.escape(part[-1]) for part in parts), re.DOTALL)
