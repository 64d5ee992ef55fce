"""Dates as people write them, into ISO 8601."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

Order = Literal["day-first", "month-first"]

ORDERS: tuple[Order, ...] = ("day-first", "month-first")
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: number for number, name in enumerate(_NAMES.split(), 1) for spelling in (name, name[:3])
}
_TIME = (
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d{1,9})?)?"
    r"\s?(?P<half>[ap]m)?(?P<zone>Z|\+00:?00)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = (
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<year>\d{4})\s?[年년]\s?(?P<month>\d\d?)\s?[月월]\s?(?P<day>\d\d?)\s?[日일]",
    r"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
    # Nobody who writes dots puts the month first. `1.2.24` is left alone: it is a version.
    r"(?=\d\d\.\d\d|.{3,7}\.\s?\d{4})(?P<day>\d\d?)\.\s?(?P<month>\d\d?)\.\s?(?P<year>\d{4}|\d\d)",
    rf"{_WEEKDAY}{_DAY}[- /]?(?P<month>[a-z]{{3,9}})[.,]?[- /]?(?P<year>\d{{4}}|\d\d)",
    rf"{_WEEKDAY}(?P<month>[a-z]{{3,9}})\.? {_DAY},? (?P<year>\d{{4}})",
)


def could_be_date(shape: str) -> bool:
    return 6 <= len(shape) <= 50 and shape.count("9") > 2 and _match(shape) is not None


def read_dates(cells: Iterable[str], order: Order) -> dict[str, str]:
    """The ISO form of each cell that is a date when read in this order."""
    return {cell: iso for cell in cells if (iso := _read(cell, order))}


def as_iso(moment: date) -> str:
    """Midnight is no time at all: that is how spreadsheets and databases hold a plain date."""
    return moment.isoformat().removesuffix("T00:00:00")


def _match(text: str) -> re.Match[str] | None:
    # Compiled as they are needed, which most builds never are.
    return next(filter(None, (re.fullmatch(form + _TIME, text, re.IGNORECASE) for form in _FORMS)), None)


def _read(cell: str, order: Order) -> str | None:
    try:
        if len(cell) in (10, 19) and cell[4] == cell[7] == "-" and cell[10:11] in "T " and cell[-3] in "-:":
            return as_iso(datetime.fromisoformat(cell))
        return as_iso(_moment(found.groupdict(""), order)) if (found := _match(cell)) else None
    except (ValueError, KeyError):
        return None


def _moment(parts: dict[str, str], order: Order) -> datetime:
    if "first" in parts:
        pair = (parts["first"], parts["next"])
        parts["day"], parts["month"] = pair if order == "day-first" else pair[::-1]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS[parts["month"].lower()]
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    if parts["zone"] and (hour or minute or second):
        raise ValueError("a cell has no time zone, so a time that names one stays text")
    micro = int(parts["fraction"][1:7].ljust(6, "0"))
    return datetime(year, month, int(parts["day"]), hour, minute, second, micro)
