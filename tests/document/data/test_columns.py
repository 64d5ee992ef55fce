"""Text becomes the value that its author meant, or stays text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.document.data.columns import UNKNOWN, Habits, TextColumn, read_cells
from pipeline.document.tree import Column
from pipeline.document.values import show


def read(cells, name="x", habits=UNKNOWN):
    return TextColumn(name, cells).read(habits)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["4", "", "9"], "number", [4, None, 9]),
        (["4", "NA", "None", "-"], "number", [4, "NA", "None", "-"]),
        (["1,234.5", "(12)", "−3", "7-", "+.5"], "number", [1234.5, -12, -3, -7, 0.5]),
        (["1.234,5", "1.000"], "number", [1234.5, 1000]),
        (["1\u202f234,5", "0,125"], "number", [1234.5, 0.125]),
        (["0,125", "1,500"], "number", [0.125, 1.5]),
        (["1'234", "12,34,567"], "number", [1234, 1234567]),
        (["1.5e3", "2E-05"], "number", [1500, 0.00002]),
        (["１２．５", "3"], "number", [12.5, 3]),
        (["1.1%", "-20 %"], "percent", [0.011, -0.2]),
        (["$1,200.50", "-$3", "($4)", "$ (5.00)", "6"], "money", [1200.5, -3, -4, -5, 6]),
        (["3,50 €", "1.200 €"], "money", [3.5, 1200]),
        (["EUR 3", "EUR 4"], "money", [3, 4]),
        (["TRUE", "false", ""], "boolean", [True, False, None]),
        (
            ["5 Mar 2026", "March 5th, 2026", "05-Mar-26", "2026/3/5", "2026年3月5日"],
            "date",
            ["2026-03-05"] * 5,
        ),
        (["01/02/2026", "13/02/2026"], "date", ["2026-02-01", "2026-02-13"]),
        (["01/02/2026", "2/13/26"], "date", ["2026-01-02", "2026-02-13"]),
        (["1.2.2026", "2026-02-30", "03.02.26"], "date", ["2026-02-01", "2026-02-30", "2026-02-03"]),
        (["2026-01-02 12:05 AM", "2026-01-03"], "datetime", ["2026-01-02T00:05:00", "2026-01-03T00:00:00"]),
    ],
)
def test_values(cells, kind, values):
    typed = read(cells)
    assert (typed.column.kind, list(typed.values), typed.doubt) == (kind, values, "")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["007", "123"]),
        ("x", ["=1+1", "=> later"]),
        ("x", ["12345678901234567890", "1"]),
        ("x", ["+4420794600", "+4420794601"]),
        ("Order ID", ["4000123412", "4000123413"]),
        ("Version", ["1.2", "2.0"]),
        ("Python", ["3.9", "3.10", "3.11"]),
        ("x", ["1.2", "1.3", "1.3.1"]),
        ("x", ["12E3", "14E2"]),
        ("x", ["$5", "€5"]),
        ("x", ["5%", "5"]),
        ("x", ["2026-01-02T03:04:05+02:00"]),
    ],
)
def test_labels_stay_as_typed(name, cells):
    assert read(cells, name) == (Column(name), cells, "")


@pytest.mark.parametrize(
    ("cells", "habits", "first"),
    [
        (["1.234", "5"], Habits("comma"), 1234),
        (["1,234", "5"], Habits("comma"), 1.234),
        (["01/02/2026"], Habits(dates="month-first"), "2026-01-02"),
    ],
)
def test_two_readings_stay_text_until_one_is_chosen(cells, habits, first):
    assert read(cells) == (Column("x"), cells, cells[0])
    assert read(cells, habits=habits).values[0] == first


@pytest.mark.parametrize("cells", [["13/01/2026", "01/13/2026"], ["1,5", "2.5"]])
def test_a_column_that_contradicts_itself_stays_text(cells):
    typed = read(cells, habits=Habits("point", "day-first"))
    assert typed.values == cells
    assert typed.doubt in cells


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6),
    st.sampled_from([Column("", "money", 2, "$", True), Column("", "number", 2), Column("", "percent", 1)]),
)
def test_what_is_shown_reads_back_the_same(cents, column):
    texts = [show(each / 100, column) for each in cents]
    typed = read(texts, habits=Habits("point"))
    assert [show(value, typed.column) for value in typed.values] == texts


@given(st.lists(st.text("0123456789.,-()%$€ /:eE'\n#a", max_size=11), max_size=5))
def test_any_cell_keeps_a_value(cells):
    column = TextColumn("x", cells)
    for values in (column.read(UNKNOWN).values, [value for value, _ in read_cells(column, Habits("point"))]):
        assert [value is None for value in values] == [not cell.strip() for cell in cells]
