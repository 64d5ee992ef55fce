"""Vector charts: true to their numbers, with labels that neither collide nor leave the picture."""

import re
from itertools import combinations
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pipeline.document.theme import Theme
from pipeline.document.tree import Column
from pipeline.render.chart_svg import chart_svg
from pipeline.render.chart_svg.axes import scale
from pipeline.render.fonts import text_width
from tests.render.sample_charts import CHARTS, LONG, chart


def drawn(chart):
    return fromstring(chart_svg(chart, Theme()))


def labels(root):
    return [text.text for text in root.iterfind("{*}text") if text.text]


def marks(root, series=0):
    return [path.get("d") for path in root.iterfind(f"{{*}}path[@class='chart-s{series}']")]


def assert_tidy(root):
    boxes = []
    for text in root.iterfind("{*}text"):
        if text.text and not text.get("transform"):
            size = float(text.get("font-size", root.get("font-size")))
            width, y = text_width(text.text, size), float(text.get("y"))
            left = (
                float(text.get("x")) - width * {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor")]
            )
            assert -0.1 <= left <= 640.1 - width and size * 0.7 <= y <= float(root.get("height")), text.text
            boxes.append((left, left + width, y - size * 0.7, y, text.text))
    for a, b in combinations(boxes, 2):
        assert a[1] <= b[0] + 0.2 or b[1] <= a[0] + 0.2 or a[3] <= b[2] or b[3] <= a[2], (a, b)
    assert not any(re.search("nan|inf", path.get("d")) for path in root.iterfind("{*}path"))


@pytest.mark.parametrize("name", CHARTS)
def test_labels_keep_apart_and_inside(name):
    assert_tidy(drawn(CHARTS[name]))


VALUES = st.none() | st.integers(-(10**9), 10**9) | st.floats(-1e6, 1e6) | st.just(float("nan"))
NAMES = st.text("Wide il字<&", max_size=40)


@settings(max_examples=250)
@given(
    st.sampled_from(["bar", "line", "area", "pie", "scatter"]),
    st.lists(st.tuples(NAMES, VALUES, VALUES), max_size=25),
    st.booleans(),
)
def test_any_data_gives_a_tidy_chart(kind, rows, both):
    names, first, second = ([row[index] for row in rows] for index in range(3))
    series = [first, second] if both else [first]
    assert_tidy(drawn(chart(kind, second if kind == "scatter" else names, *series)))


def test_bars_are_in_proportion_and_worded_like_the_table():
    root = drawn(CHARTS["bars"])
    heights = [float(height) for height in re.findall(r"v(-?[\d.]+)", marks(root)[0])]
    assert [height / heights[0] * 12400 for height in heights] == pytest.approx(
        [12400, 9800, 15300, 4100], 1e-3
    )
    assert {"$0", "$20,000", "$12,400", "North", "Revenue"} <= set(labels(root))


def test_long_and_many_labels_are_all_there():
    text = "".join(labels(drawn(CHARTS["long labels"]))).replace(" ", "")
    assert all(label.replace(" ", "") in text for label in LONG)
    assert set(CHARTS["many bars"].categories) <= set(labels(drawn(CHARTS["many bars"])))


def test_a_missing_value_is_a_gap():
    line, dots = marks(drawn(chart("line", "abcde", [1, 2, None, 4, 5])))
    assert line.count("M") == 2 and dots.count("M") == 4


def test_dates_are_spaced_by_time():
    line, _ = marks(drawn(chart("line", ["2026-01-01", "2026-01-02", "2026-01-11"], [1, 2, 3], x="date")))
    first, second, last = map(float, re.findall(r"[ML]([\d.]+)", line))
    assert (second - first) / (last - first) == pytest.approx(0.1, 0.01)


def test_a_pie_lists_every_value_and_the_shares_of_those_it_can_draw():
    assert {"$5,200", "56.5%", "-$40", "Unknown"} <= set(labels(drawn(CHARTS["pie"])))
    assert "其他 (16)" in chart_svg(CHARTS["many slices"], Theme(), "zh")


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([0.1, 0.7], "number", "0.0 0.2 0.4 0.6 0.8"),
        ([-3, 12], "number", "-5 0 5 10 15"),
        ([1, 2], "number", "0 1 2"),
        ([0.021], "percent", "0.0% 0.5% 1.0% 1.5% 2.0% 2.5%"),
        ([0], "number", "0 1"),
    ],
)
def test_ticks_are_round(values, kind, expected):
    assert scale(values, Column("", kind), from_zero=True).labels == expected.split()


def test_the_title_is_for_screen_readers_and_stays_text():
    root = drawn(replace(CHARTS["bars"], title="<b>R&D</b>"))
    assert root.get("role") == "img" and root.find("{*}title").text == "<b>R&D</b>"
    assert "<b>R&D</b>" not in labels(root)
