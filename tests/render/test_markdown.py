"""The `md` output, as a viewer that knows only GitHub's Markdown shows it."""

import re
from base64 import b64decode
from io import BytesIO

import pyromark
import pytest
from PIL import Image

KILN = """
    # Kiln
    See [[Glaze#Mixing|mixing]], [[Glaze#^tip|the tip]] and [[Elsewhere]].[^a] It is ==hot==.^[raw/sales.csv]

    > [!tip] Care
    > Keep dry. %%Classified%%

    ![The yard](yard.webp) ![[yard.webp]]

    \\<script>alert(1)\\</script> and \\*stars\\*

    ```chart
    type: bar
    data: raw/sales.csv
    x: region
    y: revenue
    title: Revenue
    ```

    [^a]: First note.
"""
GLAZE = """
    # Glaze
    ## Mixing
    - [x] Stir[^a] ^tip
    - [ ] Sieve^[wiki/kiln.md]

    [^a]: Second note.
"""


@pytest.fixture(scope="module")
def html(new_project):
    picture = BytesIO()
    Image.new("RGB", (8, 6), "red").save(picture, "WEBP")
    files = {"wiki/kiln.md": KILN, "wiki/glaze.md": GLAZE, "Elsewhere.md": "Not selected"}
    files |= {"yard.webp": picture.getvalue(), "raw/sales.csv": "region,revenue\nNorth,10\nSouth,20\n"}
    output = new_project().bake("md", files, "title: <script>Studio</script>")
    options = pyromark.Options
    gfm = options.ENABLE_TABLES | options.ENABLE_FOOTNOTES | options.ENABLE_TASKLISTS
    return pyromark.html(output.read_text(encoding="utf-8"), options=gfm)


def test_every_link_leads_to_one_place_in_the_file(html):
    targets = re.findall(r'href="#([^"]+)"', html)
    assert len(targets) == 7
    assert all(html.count(f'id="{target}"') == 1 for target in targets)
    assert "and Elsewhere." in html


def test_nothing_of_the_wiki_dialect_is_left(html):
    assert not re.search(r"\[\[|\[!|==hot|\^\[|\^tip|%%|Classified", html)
    assert "<strong>Care</strong>" in html
    assert html.count('type="checkbox"') == 2


def test_text_stays_text(html):
    assert "<script" not in html
    assert "&lt;script&gt;alert(1)&lt;/script&gt; and *stars*" in html


def test_notes_sources_and_charts(html):
    assert html.index("Second note.") < html.index("First note.")
    assert re.search(r"(?s)<h2>Sources</h2>.*Kiln \(wiki/kiln\.md\).*raw/sales\.csv", html)
    assert re.search(r"<td>South</td><td[^>]*>20</td>", html)


def test_pictures_are_in_the_file(html):
    first, second = re.findall(r'<img src="data:image/\w+;base64,([^"]+)"', html)
    assert first == second
    assert Image.open(BytesIO(b64decode(first))).size == (8, 6)
