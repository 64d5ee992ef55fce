"""A wiki that holds one of everything, and a strict reader of what is made from it."""

from io import BytesIO
from urllib.parse import unquote, urlsplit

from lxml import html
from PIL import Image

ATTACK = '</title></style><script>alert(1)</script><img src=x onerror="alert(2)">'
LONG_LINE = "x" * 300


def png(width, height):
    out = BytesIO()
    Image.linear_gradient("L").resize((width, height)).convert("RGB").save(out, "PNG")
    return out.getvalue()


_COLUMNS = range(1, 15)
_WIDE = "\n".join(
    "|" + "|".join(cells) + "|"
    for cells in (
        [f"Measurement{n}" for n in _COLUMNS],
        ["---" for _ in _COLUMNS],
        [f"value{n}" for n in _COLUMNS],
    )
)
_CODE = "\n".join([*(f"total_{n} = {n}  # a sum" for n in range(149)), LONG_LINE])

WIKI = {
    "wiki/kiln.md": r"""
        ---
        tags: [studio, Equipment]
        owner: Mara Oyelaran
        ---
        # Kiln

        The kiln fires **stoneware** at ==cone 10==[^hot] and is shared with [[Glaze#Mixing|the glazers]].
        Sales rose.^[raw/sales.csv] Ash matters.^[wiki/glaze.md#Mixing] See [the maker](https://example.com/?a=1&b=2).

        [^hot]: About 1,285 °C, in *reduction*.

        ## Firing

        > [!warning] Hot surface
        > Wear gloves.

        > [!tip]- Cooling
        > Wait a full day.

        - [x] Load the shelves
        - [ ] Light the burners

        3. oak
        4. ash
           - split

        > Clay remembers every touch.

        The heat is \(q_1 + q_2\), so

        $$\frac{a}{b} = \sqrt{x^2 + 1}$$

        ```python
        def fire(cone):
            return "hot" if cone > 6 else None  # <b>not bold</b>
        ```

        ## Figures

        ![The firing curve](curve.png)

        ```chart
        type: bar
        data: raw/sales.csv
        x: region
        y: revenue
        title: Revenue by region
        ```

        ```table
        data: raw/sales.csv
        title: Sales
        ```

        ```mermaid
        flowchart LR
          Wedge --> Throw --> Bisque
        ```

        ```mermaid
        flowchart LR
          Dip --> Dry
        ```
        """,
    "wiki/glaze.md": """
        ---
        tags: [Studio]
        ---
        # Glaze

        Fired in the [[Kiln]]. A crème finish. 使用“Rust”编写的釉料配方需要高温烧制。

        ## Mixing

        هذه فقرة عربية مع Rust في وسطها.

        - بند أول
        - بند ثان

        मिट्टी के बर्तन 🏺
        """,
    "wiki/limits.md": f"# Limits\n\n{_WIDE}\n\n```python\n{_CODE}\n```\n\n{'y' * 200}\n\n![](huge.png)\n",
    "wiki/hostile.md": f"""
        ---
        title: '{ATTACK}'
        note: '{ATTACK}'
        ---
        <script>alert(3)</script>

        `{ATTACK}` [click](javascript:alert(4)) ![{ATTACK}](trap.svg)

        ```mermaid
        flowchart LR
          A["<img src=x onerror=alert(5)>"] --> B
          click B "javascript:alert(6)"
        ```
        """,
    "wiki/curve.png": png(480, 160),
    "wiki/huge.png": png(4000, 500),
    "wiki/trap.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20" onload="alert(7)">'
    '<script>alert(8)</script><circle cx="10" cy="10" r="9"/></svg>',
    "raw/sales.csv": "region,revenue\nNorth,1200\nSouth,850\nCoast,430\n",
}


def read(path):
    """A page's elements, once it is known that no id repeats and no link within it is broken."""
    page = html.document_fromstring(
        path.read_bytes(), parser=html.HTMLParser(huge_tree=True, encoding="utf-8")
    )
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {unquote(href[1:]) for href in page.xpath("//a/@href") if href.startswith("#")} <= set(ids)
    return page


def texts(element, xpath):
    return [" ".join(found.text_content().split()) for found in element.xpath(xpath)]


def local_targets(path, page):
    """The file and the fragment of each address in a page that does not lead out of the site."""
    for address in map(urlsplit, page.xpath("//a/@href | //link/@href | //@src")):
        if not address.scheme:
            file = (path.parent / unquote(address.path)).resolve() if address.path else path
            yield file, unquote(address.fragment)
