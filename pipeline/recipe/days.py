"""The days that `since` and `until` name."""

import re
from calendar import monthrange
from datetime import date, timedelta

from pipeline.document.data.dates import ORDERS, read_dates

_AGO = re.compile(r"(?i)(?:last |past )?(\d{1,4}) ?(d|days?|w|weeks?)(?: ago)?|(\d{1,3})")
_NAMED = {"today": 0, "yesterday": 1, "last week": 7}
_TIME = re.compile(r"(?i)(?:T|,? (?:at )?)\d\d?:\d\d.*")


def is_relative(written: str) -> bool:
    return _days_ago(written) is not None


def _days_ago(written: str) -> int | None:
    if found := _AGO.fullmatch(written.strip()):
        return int(found[3]) if found[3] else int(found[1]) * (7 if found[2][0] in "wW" else 1)
    return _NAMED.get(written.strip().lower())


def span(written: str, today: str) -> tuple[str, str]:
    """The first and last day of a day, month or year, in ISO 8601. A ValueError says what is wrong."""
    if (ago := _days_ago(written)) is not None:
        day = (date.fromisoformat(today) - timedelta(ago)).isoformat()
        return day, day
    text = " ".join(written.split())
    if re.fullmatch(r"\d{4}", text):
        return f"{text}-01-01", f"{text}-12-31"
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    if month := re.fullmatch(r"(\d{4})[-/.](\d\d?)|[A-Za-z]{3,9}\.? \d{4}", text):
        text = f"{month[1]}-{month[2]}-1" if month[1] else f"1 {text}"
    days = _either_way(text)
    if len(days) != 1:
        raise ValueError(
            f'"{written}" could be {" or ".join(days)}' if days else f'"{written}" is not a date'
        )
    first = date.fromisoformat(days[0])
    last = first.replace(day=monthrange(first.year, first.month)[1]) if month else first
    return days[0], last.isoformat()


def _either_way(text: str) -> tuple[str, ...]:
    return tuple(sorted({iso[:10] for order in ORDERS for iso in read_dates([text], order).values()}))


def readings(written: str) -> tuple[str, ...]:
    """The days that a text could name, whatever time or brackets go with it: none, one, or two."""
    found = re.search(r"\d{4}-\d\d-\d\d", written)
    text = found[0] if found else _TIME.sub("", written).strip("[] ")
    try:
        return () if is_relative(text) else span(text, "")[:1]
    except ValueError:
        return _either_way(text)


def day_in(*texts: str) -> tuple[str, ...]:
    """The first day that one of these is or holds, if any."""
    return next((days for days in map(readings, texts) if len(days) == 1), ())
