"""A built Word file, read back as its reader would meet it."""

from collections import Counter

from tests.render.office import find, xml_parts


def text(node):
    return "".join(find(node, ".//w:t/text()"))


def value(node, path):
    (found,) = find(node, path)
    return found


class WordFile:
    def __init__(self, path):
        self.path = path
        self.parts = xml_parts(path)
        self.body, self.styles, self.numbering, self.footnotes, self.settings = (
            self.parts[f"word/{name}.xml"]
            for name in ("document", "styles", "numbering", "footnotes", "settings")
        )

    def paragraph(self, start):
        """The last one that starts so, which passes over the contents."""
        return [paragraph for paragraph in find(self.body, "//w:p") if text(paragraph).startswith(start)][-1]

    def style(self, node):
        identifier = value(node, "*/w:pStyle/@w:val | *[1]/w:rStyle/@w:val | */w:tblStyle/@w:val")
        return value(self.styles, f"w:style[@w:styleId = '{identifier}']/w:name/@w:val")

    def notes(self, node):
        ids = find(node, ".//w:footnoteReference/@w:id")
        return [value(self.footnotes, f"w:footnote[@w:id = {number}]") for number in ids]

    def destination(self, link):
        """The paragraph that a link within the file leads to."""
        return value(self.body, f"//w:p[w:bookmarkStart/@w:name = '{value(link, '@w:anchor')}']")

    def text_width(self, node):
        """Between the margins of the section that holds the node."""
        section = find(node, "following::w:sectPr")[0]
        width, left, right = map(int, find(section, "w:pgSz/@w:w | w:pgMar/@w:left | w:pgMar/@w:right"))
        return width - left - right

    def markers(self):
        """Each list item's marker, by its text. As in Word, lists that share a definition share a count."""
        counts, seen, found = Counter(), set(), {}
        for paragraph in find(self.body, "//w:p[w:pPr/w:numPr]"):
            depth, number = find(paragraph, "w:pPr/w:numPr/*/@w:val")
            instance = value(self.numbering, f"w:num[@w:numId = {number}]")
            shared = value(instance, "w:abstractNumId/@w:val")
            level = value(
                self.numbering, f"w:abstractNum[@w:abstractNumId = {shared}]/w:lvl[@w:ilvl = {depth}]"
            )
            restart = find(instance, f"w:lvlOverride[@w:ilvl = {depth}]/w:startOverride/@w:val")
            counts[shared, depth] = (
                int(restart[0]) if restart and number not in seen else counts[shared, depth] + 1
            )
            seen.add(number)
            pattern = value(level, "w:lvlText/@w:val")
            found[text(paragraph)] = pattern.replace(f"%{int(depth) + 1}", str(counts[shared, depth]))
        return found


def assert_tables_fit(file):
    tables = find(file.body, "//w:tbl")
    assert tables
    for table in tables:
        grid = list(map(int, find(table, "w:tblGrid/w:gridCol/@w:w")))
        holder = find(table, "parent::w:tc/w:tcPr/w:tcW/@w:w")
        room = int(holder[0]) if holder else file.text_width(table)
        assert sum(grid) == int(value(table, "w:tblPr/w:tblW[@w:type = 'dxa']/@w:w"))
        assert sum(grid) + int(value(table, "w:tblPr/w:tblInd/@w:w")) <= room
        for row in find(table, "w:tr"):
            assert list(map(int, find(row, "w:tc/w:tcPr/w:tcW/@w:w"))) == grid


def markdown_table(columns, rows=3, cell="{row}{column:02},345.00"):
    lines = [[f"Measure {column}" for column in range(columns)], ["--:"] * columns]
    lines += [
        [cell.format(row=row, column=column) for column in range(columns)] for row in range(1, rows + 1)
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
