"""Requests, replies, and the shapes that Moqui gives its errors."""

import html
import json
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs, unquote

Row = dict[str, Any]


class Request:
    def __init__(self, method: str, target: str, headers: dict[str, str], body: bytes) -> None:
        path, _, self.query = target.partition("?")
        self.method, self.path, self.headers = method, unquote(path), headers
        self.text = body.decode(errors="replace")
        self.origin = "http://" + headers.get("host", "127.0.0.1")
        self.accept = headers.get("accept", "")
        self.user: str | None = None
        self.json_error = ""
        self.body: Row = {}
        content_type = headers.get("content-type", "")
        if "json" in content_type and self.text:
            try:
                parsed = json.loads(self.text, parse_float=Decimal)
                self.body = parsed if isinstance(parsed, dict) else {}
            except ValueError as error:
                self.json_error = str(error)
        elif "x-www-form-urlencoded" in content_type:
            self.body = parse_form(self.text)
        self.parameters = parse_form(self.query) | self.body


def parse_form(text: str) -> Row:
    return {name: values[0] if len(values) == 1 else values for name, values in parse_qs(text, True).items()}


@dataclass
class Reply:
    status: int = 200
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    """Ends a request with a status other than a business error's."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


class Failure(Exception):
    """A service's errors, which roll its transaction back."""

    def __init__(self, *errors: str, invalid: list[Row] | None = None) -> None:
        self.errors, self.invalid = list(errors), invalid or []
        lines = [
            f"{e['message']} (for field {e['fieldPretty']} of service {e['serviceNamePretty']})" for e in self.invalid
        ]
        super().__init__("".join(f"{line}\n" for line in [*errors, *lines]))


def json_reply(value: object, status: int = 200) -> Reply:
    return Reply(
        status,
        json.dumps(value, default=to_json, indent=2, separators=(",", " : "), ensure_ascii=False),
        {"Content-Type": "application/json;charset=utf-8"},
    )


def to_json(value: object) -> float:
    if isinstance(value, datetime):
        return round(value.timestamp() * 1000)
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    raise TypeError(type(value))


def text_reply(body: str, media_type: str = "text/html", status: int = 200) -> Reply:
    return Reply(status, body, {"Content-Type": f"{media_type};charset=utf-8"})


def rest_error(status: int, message: str) -> Reply:
    return json_reply({"errorCode": status, "errors": message}, status)


def servlet_error(request: Request, status: int, message: str) -> Reply:
    """HTML, single-quoted near-JSON or plain text, as `Accept` chooses."""
    name = HTTPStatus(status).phrase
    if "text/html" in request.accept:
        return text_reply(
            f"<html><head><title>Error {status} {name}</title></head><body>\n<h2>Error {status} {name}</h2>\n<p>Reason: {html.escape(message)}</p>\n</body></html>\n",
            status=status,
        )
    if "application/json" not in request.accept:
        return text_reply(f"{status} {message} {request.path}", "text/plain", status)
    # Escaped for double quotes, so an apostrophe in the message stays bare.
    message, path = json.dumps(message)[1:-1], json.dumps(request.path)[1:-1]
    return text_reply(
        f"{{'message':'{message}','errorName':'{name}','error':{status},'path':'{path}'}}", "application/json", status
    )
