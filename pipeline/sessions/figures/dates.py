"""Dates, however they are written."""

import re
from collections.abc import Iterator

from pipeline.sessions.figures import numerals
from pipeline.sessions.figures.vocabulary import MONTHS, any_of

# A year, a month and a day. What is not stated is 0.
Date = tuple[int, int, int]

_MONTH = rf"(?<![a-z])(?:{any_of(MONTHS)})(?![a-z])"
_YEAR = r"(?:1[5-9]|2[01])\d\d(?![\d%]|[.,]\d)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?![\d%]|[.,:]\d{1,3}\b| ?(?:million|billion|thousand|percent|per cent))"
_TH = r"(?:st|nd|rd|th|er)?"
_HAN = rf"(?:\d{{1,2}}|(?:{numerals.HAN_DIGIT}|十){{1,3}})"
_START = r"(?<![\d$€£¥])(?<!\d[.,])"
_DATE = re.compile(
    rf"{_START}(?:(?P<y1>{_YEAR}|\d{{4}}(?=\.\d\d?\.\d))[-/.](?P<m1>1[0-2]|0?[1-9])[-/.](?P<d1>[0-3]?\d)(?!\d)"
    rf"|(?P<y2>{_YEAR})-(?P<m2>1[0-2]|0[1-9])(?!\d)"
    rf"|(?P<d3>[0-3]?\d)(?P<mark>[-/.])(?P<m3>[0-3]?\d)(?P=mark)(?P<y3>{_YEAR}|(?<=/)\d\d(?!\d))"
    rf"|(?:(?P<e4>{_DAY}){_TH} ?(?:[-–]|to|and) ?)?(?P<d4>{_DAY}){_TH}(?:\.| of| de)?[- ](?P<m4>{_MONTH})"
    rf"(?:(?:\.?,?| de)[- ](?P<y4>{_YEAR}))?"
    rf"|(?P<m5>{_MONTH})(?:\.? (?P<d5>{_DAY}){_TH}(?:[-–](?P<e5>{_DAY}))?(?![a-z]))?"
    rf"(?:(?:\.?, ?|\.? | of | de )(?P<y5>{_YEAR}))?"
    rf"|(?:(?P<y6>\d{{4}}|{numerals.HAN_DIGIT}{{4}}) ?年 ?)?"
    rf"(?P<m6>{_HAN}) ?月(?: ?(?P<d6>{_HAN}) ?[日号號])?)",
    re.IGNORECASE,
)


def dates(text: str) -> Iterator[tuple[re.Match[str], list[Date]]]:
    """Each date with the ways to read it. A span of days is two dates."""
    for found in _DATE.finditer(text):
        parts = {name[0]: part for name, part in found.groupdict().items() if part and name != "mark"}
        if parts["m"] in ("may", "march", "mar"):  # verbs
            continue
        year, month, day, other_day = (_number(parts.get(name, "0")) for name in "ymde")
        year += 2000 if 0 < year < 100 else 0
        ways = [(year, month, day), (year, day, month)] if found["mark"] else [(year, month, day)]
        if ways := [way for way in ways if 1 <= way[1] <= 12]:
            yield found, ways
            if other_day:
                yield found, [(year, month, other_day)]


def _number(part: str) -> int:
    if part.isdecimal():
        return int(part)
    return MONTHS.get(part.casefold(), 0) if part[0] < "\u3000" else int(numerals.chinese(part)[0])
