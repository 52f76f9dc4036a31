"""Replies, errors and JSON that keeps decimals exact."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

Json = dict[str, Any]


@dataclass
class Reply:
    """A body of bytes goes out as it is, None as nothing, and anything else as JSON."""

    body: Any = None
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)

    def payload(self) -> bytes:
        if self.body is None:
            return b""
        return self.body if isinstance(self.body, bytes) else encode(self.body)


class ApiError(Exception):
    """An error answer. With neither title nor detail, its body is empty."""

    def __init__(self, status: int, title: str = "", detail: str = "") -> None:
        super().__init__(detail or title)
        self.status, self.title, self.detail = status, title, detail

    def reply(self) -> Reply:
        body = {"title": self.title or None, "status": self.status} | present({"detail": self.detail or None})
        return Reply(body if self.title or self.detail else None, self.status)


def invalid(detail: str) -> ApiError:
    return ApiError(400, "Validation error", detail)


def present(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def encode(value: object) -> bytes:
    # The json module cannot write a Decimal as a number, so each travels as a marked string.
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=lambda number: f"\0{number:f}\0")
    return re.sub(r'"\\u0000(-?[\d.]+)\\u0000"', r"\1", text).encode(errors="replace")


def decode(payload: bytes) -> object:
    """Returns JSON parsed, other text as a string, and None for nothing."""
    try:
        return json.loads(payload, parse_float=Decimal) if payload else None
    except ValueError:
        return payload.decode(errors="replace")


def slugify(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")


def property_name(column: str) -> str:
    return column if "_" in column else column[0].lower() + column[1:]
