"""Times, stored as `YYYY-MM-DD HH:MM:SS` in UTC so that they sort as text."""

from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(" ", "seconds")


def now(plus_minutes: int = 0) -> str:
    return stamp(datetime.now(UTC) + timedelta(minutes=plus_minutes))


def today() -> str:
    return now()[:10] + " 00:00:00"


def iso(stored: str) -> str:
    return stored[:19].replace(" ", "T") + "Z"


def localized(stored: str | None) -> str | None:
    return stored and datetime.fromisoformat(stored).strftime("%b %d, %Y, %I:%M:%S %p UTC")
