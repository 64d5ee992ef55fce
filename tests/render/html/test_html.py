"""The single HTML file, read as markup and drawn in Chromium."""

import random
import re
import shutil
from html import escape
from io import BytesIO

import pypdfium2
import pytest
from PIL import Image

from tests.browser import PHONE, browser, overflow, visit  # noqa: F401
from tests.render.html.sample import ATTACK, LONG_LINE, WIKI, png, read, texts

RECIPE = """
    title: Studio review
    subtitle: Autumn & winter
    author: Mara <Oyelaran>
    date: 2026-10-01
    theme: {accent: "#7A2E5B", logo: logo.png, font: 'Odd"; } </style> Sans'}
"""
in_chromium = pytest.mark.needs("chromium")


@pytest.fixture(scope="module")
def file(new_project):
    css = 'h1 { color: rgb(1, 2, 3) } p::after { content: "" } /* </StYlE><script>alert(9)</script> */'
    files = WIKI | {"logo.png": png(120, 40), "own.css": css}
    return new_project().bake("{format: html, css: own.css}", files, RECIPE, warns=True)


@pytest.fixture(scope="module")
def page(file):
    return read(file)


def test_title_block_and_contents(page):
    assert texts(page, "//title[not(ancestor::svg)] | //h1") == ["Studio review"] * 2
    assert texts(page, "//header/p") == ["Autumn & winter", "Mara <Oyelaran> · 2026-10-01"]
    assert page.xpath("//header/img/@src")[0].startswith("data:image/png;base64,")
    assert texts(page, "//nav/ol/li/a") == ["Glaze", ATTACK, "Kiln", "Limits", "Sources"]
    assert texts(page, "//nav/ol/li[a='Kiln']/ol/li") == ["Firing", "Figures"]


def follow(page, link):
    return page.get_element_by_id(link.get("href")[1:])


def test_links_footnotes_and_citations_lead_there_and_back(page):
    assert follow(page, page.xpath("//a[.='the glazers']")[0]).text == "Mixing"
    assert page.xpath("//a[.='the maker']/@href") == ["https://example.com/?a=1&b=2"]
    (mark,) = page.xpath("//a[@role='doc-noteref']")
    assert "1,285 °C" in follow(page, mark).text_content()
    assert follow(page, follow(page, mark).find(".//a")) is mark
    sales, glaze = page.xpath("//p//a[@role='doc-biblioref']")
    assert "raw/sales.csv" in follow(page, sales).text_content()
    title, place = follow(page, glaze).iter("a")
    assert (follow(page, title).text, place.text, follow(page, place)) == ("Glaze", "↑ Mixing", glaze)


def test_blocks(page):
    assert texts(page, "//div[@data-kind='warning']/p") == ["Hot surface", "Wear gloves."]
    assert texts(page, "//details[@data-kind='tip'][not(@open)]/*") == ["Cooling", "Wait a full day."]
    assert texts(page, "//label[input[@checked]]") == ["Load the shelves"]
    assert texts(page, "//label[input[not(@checked)]]") == ["Light the burners"]
    assert page.xpath("//ol[li='oak']/@start") == ["3"]
    assert page.xpath("//p/math//msub") and page.xpath("//math[@display='block']//msqrt")
    assert "def" in texts(page, "//pre//span[@class='t-keyword']")
    assert any("# <b>not bold</b>" in code for code in texts(page, "//pre"))


def test_figures_are_captioned_and_drawings_are_vectors(page):
    assert texts(page, "//figcaption | //caption") == [
        "Figure 1 The firing curve",
        "Figure 2 Revenue by region[1]",
        "Table 1 Sales[1]",
    ]
    (chart,) = page.xpath("//figure[@class='chart']")
    assert "North" in texts(chart, ".//svg//text")
    assert texts(chart, ".//tbody/tr[2]/td") == ["South", "850"]
    assert {"Wedge", "Dry"} <= set(texts(page, "//figure[@class='diagram']//svg//text"))
    for svg in page.xpath("//figure//svg"):
        used = re.findall(r"url\(#([^)]+)\)", " ".join(svg.xpath(".//@*")))
        assert set(used) <= set(svg.xpath(".//@id"))


def test_each_paragraph_runs_its_own_way(page, project):
    assert [element.tag for element in page.xpath("//*[@dir='rtl']")] == ["p", "ul", "li", "li"]
    arabic = read(project.bake("html", "مرحبا بالعالم\n\nHello, عالم\n", "lang: ar"))
    assert arabic.get("dir") == "rtl"
    assert [p.get("dir") for p in arabic.xpath("//main/p")] == [None, "ltr"]


def test_text_never_becomes_markup(page):
    assert len(page.xpath("//script")) == 1
    assert not page.xpath("//@*[starts-with(name(), 'on') or starts-with(., 'javascript:')]")
    assert all(source.startswith("data:image/") for source in page.xpath("//@src"))
    assert ATTACK in texts(page, "//p/code")
    assert "default-src 'none'" in page.xpath("//meta[@http-equiv]/@content")[0]


def test_marks_inside_links_and_notes_inside_notes(project):
    text = "[a link[^a] here](https://example.com)\n\n[^a]: Outer.[^b]\n[^b]: Inner.\n"
    page = read(project.bake("html", text))
    assert not page.xpath("//a//a")
    assert "Outer." in texts(page, "//section//li")[0]
    assert "Inner." in texts(page, "//section")[0]


@pytest.mark.needs("pango")
def test_weasyprint_numbers_lists_and_notes_as_a_browser_does(project):
    files = {
        "wiki/a.md": "7. oak\n8. ash[^n]\n\n[^n]: Early.",
        "wiki/b.md": "Elm[^n]\n\n[^n]: Late.",
        "own.css": "p { color: navy }",
    }
    (sheet,) = pypdfium2.PdfDocument(project.bake("{format: pdf, css: own.css}", files))
    assert re.findall(r"(\d)\.", sheet.get_textpage().get_text_range()) == ["7", "8", "1", "2"]


@pytest.mark.needs("pango")
def test_a_long_address_does_not_squeeze_the_other_columns(project):
    table = f"|Item|Where|Price|\n|-|-|-:|\n|Stoneware|https://example.com/{'a' * 200}/end|12.50|"
    file = project.bake("{format: pdf, css: own.css}", {"wiki/a.md": table, "own.css": "p { color: navy }"})
    letters = pypdfium2.PdfDocument(file)[0].get_textpage()
    assert {"Stoneware", "Price", "12.50"} <= set(letters.get_text_range().split())
    assert max(letters.get_charbox(n)[2] for n in range(letters.count_chars())) < 545


def test_a_second_project_gives_the_same_bytes(new_project):
    first, second = (new_project().bake("html", WIKI, warns=True).read_bytes() for _ in range(2))
    assert first == second


@in_chromium
def test_it_stands_alone_and_own_css_comes_last(file, visit, tmp_path):  # noqa: F811
    page = visit(tmp_path / shutil.copy(file, tmp_path))
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
    assert page.evaluate("getComputedStyle(document.body).fontFamily").startswith('"Odd\\"; } </style> Sans"')
    assert overflow(page) == 0
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.querySelector(':target').tagName") == "MAIN"


@in_chromium
def test_a_phone_in_the_dark(file, visit):  # noqa: F811
    page = visit(file, viewport=PHONE, color_scheme="dark")
    assert overflow(page) == 0
    assert page.evaluate("(main => main.scrollWidth - main.clientWidth)(document.querySelector('main'))") == 0
    background, ink = page.evaluate(
        "[getComputedStyle(document.documentElement).backgroundColor, getComputedStyle(document.body).color]"
    )
    assert max(map(int, re.findall(r"\d+", background))) < 60 < 200 < min(map(int, re.findall(r"\d+", ink)))
    page.get_by_text("value14").scroll_into_view_if_needed()
    box = page.get_by_text("value14").bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] <= PHONE["width"]


@in_chromium
def test_links_work_in_a_sandboxed_frame(file, visit, tmp_path):  # noqa: F811
    outer = tmp_path / "outer.html"
    source = escape(file.read_text(encoding="utf-8"))
    element = f'<iframe sandbox="allow-scripts" width=900 height=600 srcdoc="{source}"></iframe>'
    outer.write_text(f'<meta charset="utf-8">{element}', encoding="utf-8")
    frame = visit(outer).frame_locator("iframe")
    frame.locator("nav").get_by_text("Firing").click()
    assert frame.locator(":target").inner_text() == "Firing"


@in_chromium
def test_everything_is_on_the_printed_page(file, visit):  # noqa: F811
    printed = pypdfium2.PdfDocument(visit(file).pdf(prefer_css_page_size=True))
    text = "".join("".join(sheet.get_textpage().get_text_range().split()) for sheet in printed)
    for words in ("Waitafullday.", "value14", "total_148", LONG_LINE[:250]):
        assert words in text
    for sheet in printed:
        letters = sheet.get_textpage()
        assert max(letters.get_charbox(n)[2] for n in range(letters.count_chars())) < sheet.get_width() - 50


@in_chromium
def test_a_picture_that_is_used_again_and_again_is_not_stored_each_time(project, visit):  # noqa: F811
    photo = BytesIO()
    Image.frombytes("RGB", (600, 300), random.Random(1).randbytes(540_000)).save(photo, "PNG")
    file = project.bake("html", {"wiki/a.md": "![[p.png]]\n\n" * 100, "wiki/p.png": photo.getvalue()})
    assert file.stat().st_size < 11_000_000
    pictures = visit(file).locator("img")
    first, last = (Image.open(BytesIO(each.screenshot())) for each in (pictures.first, pictures.last))
    assert last.width == first.width and abs(last.height - first.height) <= 1
    assert last.entropy() > 8
