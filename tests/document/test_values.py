"""Typed values are worded as a spreadsheet words them."""

import pytest

from pipeline.document.text import plain
from pipeline.document.tree import Column, DataTable
from pipeline.document.values import as_table, number_format, show


@pytest.mark.parametrize(
    ("value", "column", "text", "code"),
    [
        (4.0, Column("", "number"), "4", "General"),
        (0.1 + 0.2, Column("", "number"), "0.3", "General"),
        (1234567, Column("", "number", grouped=True), "1,234,567", "#,##0"),
        (2.675, Column("", "number", 2), "2.68", "0.00"),
        (-0.001, Column("", "number", 2), "0.00", "0.00"),
        (0.125, Column("", "percent", 1), "12.5%", "0.0%"),
        (0.125, Column("", "percent"), "13%", "0%"),
        (-1200.5, Column("", "money", 2, "$", True), "-$1,200.50", '"$"#,##0.00'),
        (5, Column("", "money", 0, "CHF"), "CHF 5", '"CHF "0'),
        ("NA", Column("", "money", 2, "$"), "NA", '"$"0.00'),
        ("2026-01-02T03:04:05", Column("", "datetime"), "2026-01-02 03:04:05", r"yyyy\-mm\-dd\ hh:mm:ss"),
    ],
)
def test_wording_and_format_code(value, column, text, code):
    assert (show(value, column), number_format(column)) == (text, code)


def test_totals_skip_gaps_and_say_what_they_are():
    columns = (Column("a"), Column("b", "number", total="sum"), Column("c", "number", total="average"))
    table = as_table(DataTable(columns, (("x", 4, 1), ("y", None, 2), ("z", 9, "NA"))))
    assert [plain(cell) for cell in table.foot] == ["Total / Average", "13", "1.50"]
