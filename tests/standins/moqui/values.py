"""Converts values between their stored types and text."""

import re
from datetime import UTC, datetime
from decimal import Decimal


def convert(value: object, java_type: str) -> object:
    """Raises ValueError for a value that is not of the type."""
    if value is None or value == "":
        return None
    text = plain(value)
    if java_type in ("BigDecimal", "Long", "Integer"):
        if not re.fullmatch(r"-?(\d[\d,]*\.?\d*|\.\d+)", text):
            raise ValueError(text)
        number = Decimal(text.replace(",", ""))
        return number if java_type == "BigDecimal" else int(number)
    if java_type == "Timestamp":
        moment = datetime.fromtimestamp(int(text) / 1000, UTC) if text.isdigit() else datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if java_type == "Boolean":
        return text.lower() in ("true", "y")
    return text


def plain(value: object) -> str:
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%d %H:%M:%S.%f")[:-3]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(map(plain, value))
    return "" if value is None else str(value)


def shown(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value.normalize():,f}"
    return value.strftime("%Y-%m-%d %H:%M") if isinstance(value, datetime) else plain(value)


def money(value: Decimal | None) -> str:
    return "" if value is None else f"${value:,.2f}"


def pretty(name: str) -> str:
    return " ".join(word[0].upper() + word[1:] for word in re.split(r"(?=[A-Z])|#", name) if word)


def now() -> datetime:
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)
