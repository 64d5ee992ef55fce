"""The figures of a text, held so that one look-up tells whether it bears another out."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from pipeline.sessions.figures.dates import Date
from pipeline.sessions.figures.reading import ONE, Amount, Figure, read
from pipeline.sessions.figures.vocabulary import SCALES, UNITS, as_seen

_BARE, _ANY = "", "any"  # beside what units measure: amounts with no unit, and all but percentages
# Shares of a figure that rounding may take: with a hedge, without, and where only its zeros suggest any.
_HEDGED, _PLAIN, _ZEROS = Decimal("0.17"), Decimal("0.05"), Decimal("0.005")

# A scale that no number stands before: "in thousands", "£m", "$'000", "revenue_k", "单位：万元".
_DECLARED = re.compile(
    r"(?<![a-z\d])(?<![\d)] )(?P<word>thousand|million|billion|trillion|lakh|crore)(?!s of)"
    r"|\bin (?P<of>thousand|million|billion)|\((?P<opening>thousand|million|billion)s of"
    r"|(?:[$€£¥_(]|usd|eur|gbp|rmb) ?['’]?(?P<short>k|mm?|mn|bn?|million)(?![a-z])"
    r"|(?<![\d,.])(?<!\d[ '’])000(?![\d,])"
    r"|(?<![\d一二三四五六七八九十两百千多余])(?<!\d )(?P<han>[十百千]?[万萬亿億]|千(?=元))",
    re.IGNORECASE,
)
_IN_PERCENT = re.compile(r"(?i)(?<![\d)])(?<![\d)] )(?:%|percent|per cent|pct\b|百分比)")
_FOOTNOTE = re.compile(r"(?<=[A-Za-z]{3}) ?(?:\(\d\))+(?= ?(?:\||$))", re.MULTILINE)
_UNSCALED_ROW = re.compile(
    r"(?im)^\|[^|\n]*(?:per (?:\w+ )?(?:share|unit)\b|%|percent|\bprice\b|每股|率)"
    r"[^|\n]*\| *[$€£¥(\d].*"
)
_FALLING = re.compile(
    r"(?i)decreas|declin|f[ae]ll|drop|down|loss|lost|lower|less|below|reduc|shr[aiu]nk|deficit|cut|[降减減亏虧跌]|零下"
)


def declared(text: str) -> set[tuple[Decimal, str]]:
    """The scales and units in which a text says that its bare numbers are."""
    names = (found[found.lastindex] if found.lastindex else "k" for found in _DECLARED.finditer(text))
    scales = {(SCALES[name.casefold()], "") for name in names if name.casefold() in SCALES}
    return scales | ({(ONE, "%")} if _IN_PERCENT.search(text) else set())


def stated(text: str, heading: str = "") -> list[Figure]:
    """The figures that need bearing out. `heading` is that of their table, and may give their scale."""
    figures = [figure for figure in read(as_seen(text)) if not figure.idle]
    scales = declared(as_seen(heading))
    for figure in figures:
        figure.amounts += tuple(_rescaled(figure, scales))
    return figures


def _rescaled(figure: Figure, scales: set[tuple[Decimal, str]]) -> Iterator[Amount]:
    for amount in () if figure.year else figure.amounts:
        for factor, unit in scales:
            if not amount.scaled and not amount.is_share and not (unit and amount.unit):
                yield Amount(amount.value * factor, amount.step * factor, unit or amount.unit, factor > 1)


class Ledger:
    def __init__(self, text: str, *, computed: bool = False) -> None:
        """In what is `computed`, any number may be a percentage."""
        text = as_seen(text)
        self._values: dict[tuple[str, bool], list[Decimal]] = defaultdict(list)
        self._dates: set[Date] = set()
        self._yearless: set[Date] = set()
        self._literals: set[str] = set()
        self.has_year = False
        scales = declared(text) | ({(ONE, "%")} if computed else set())
        text = _FOOTNOTE.sub(" ", text)
        # A table in millions has its prices, shares and rates as they stand.
        unscaled = [at for row in _UNSCALED_ROW.finditer(text) for at in row.span()]
        for whole in read(text):
            self.has_year |= whole.year or any(year for year, _, _ in whole.dates)
            as_it_stands = bisect_right(unscaled, whole.start) % 2
            applying = {(factor, unit) for factor, unit in scales if unit or not as_it_stands}
            negative = whole.minus or whole.bracketed
            negative = negative or bool(_FALLING.search(text, max(whole.start - 40, 0), whole.end + 12))
            for figure in (whole, *whole.pieces):
                self._literals.add(figure.literal)
                for amount in (*figure.amounts, *_rescaled(figure, applying)):
                    self._add(amount, negative)
            for year, month, day in whole.dates:
                self._dates |= {(year, month, day), (year, month, 0), (0, month, day)}
                if year:
                    self._add(Amount(Decimal(year), ONE), False)
                else:
                    self._yearless |= {(0, month, day), (0, month, 0)}
        for values in self._values.values():
            values.sort()

    def _add(self, amount: Amount, negative: bool) -> None:
        measure, size = UNITS.get(amount.unit, (_BARE, ONE))
        entries = [(measure, amount.value * size)]
        if measure == "%":
            entries.append(("ratio", amount.value * size / 100))
        else:
            entries.append((_ANY, amount.value))
            if measure == _BARE and amount.step < 1 and amount.value < 1:
                entries.append(("%", amount.value * 100))
        for key, value in entries:
            for sign in {False, negative}:
                self._values[key, sign].append(value)

    def bears_out(self, figure: Figure) -> bool:
        if figure.literal and figure.literal in self._literals:
            return True
        if figure.pieces and all(map(self.bears_out, figure.pieces)):
            return True
        return any(map(self._has_date, figure.dates)) or any(self._has(figure, it) for it in figure.amounts)

    def _has_date(self, date: Date) -> bool:
        """A table often has the day in one cell and the year in another."""
        year, month, day = date
        if date in self._dates:
            return True
        return (0, month, day) in self._yearless and self._between(_ANY, False, Decimal(year), Decimal(year))

    def _has(self, figure: Figure, amount: Amount) -> bool:
        low, high = _bounds(figure, amount)
        measure, size = UNITS.get(amount.unit, (_ANY, ONE))
        if self._between(measure, figure.minus, low * size, high * size):
            return True
        if measure == _ANY:
            return amount.step < Decimal("0.1") and self._between("ratio", figure.minus, low, high)
        return measure != "%" and self._between(_BARE, figure.minus, low, high)

    def _between(self, key: str, negative: bool, low: Decimal, high: Decimal) -> bool:
        values = self._values.get((key, negative), [])
        at = bisect_left(values, low)
        return at < len(values) and values[at] <= high


def _bounds(figure: Figure, amount: Amount) -> tuple[Decimal, Decimal]:
    """The values that could fairly have been written so."""
    value, step, hedge = amount.value, amount.step, figure.hedge
    if not value or (step == 1 and value < 10 and not (amount.unit or hedge)):
        return value, value  # a count
    _, digits, exponent = value.normalize().as_tuple()
    # The zeros that end a whole number may be rounding: 1,200 for 1,240, but 1,000 only with a hedge.
    zeros = Decimal(10) ** (int(exponent) - (len(digits) == 1 and not hedge))
    if figure.year or step < 1 or (amount.scaled and "." in figure.written):
        zeros = step
    elif not hedge and (amount.scaled or value < 1000):
        zeros = min(zeros, value * _ZEROS * 2)
    width = max(step, zeros)
    if hedge in ("over", "under"):
        reach = min(width, value * _HEDGED * 2)
        return (value, value + reach) if hedge == "over" else (value - reach, value)
    furthest = value * (_HEDGED if hedge else _PLAIN)
    half = step / 2 if amount.is_share and width == step else min(width / 2, furthest)
    return value - half, value + half
