"""Proof that an Office file opens: the checks that Microsoft Office makes, and LibreOffice's drawing of it.

Element order, attributes and values are checked by openxml-audit, against the Open XML SDK's tables of the
ECMA-376 schemas. The package is read here, with none of the code that wrote it.
"""

import posixpath
import re
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

import pypdfium2
from lxml import etree

NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "c": "http://schemas.openxmlformats.org/drawingml/2006/chart",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
    "x": "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    "xdr": "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing",
}
# A fallback repeats the ids of the content that it stands in for.
_SHOWN = "[not(ancestor::mc:Fallback)]"
_UNIQUE_IN_PART = {
    "shape id": f"//p:cNvPr{_SHOWN}/@id | //xdr:cNvPr{_SHOWN}/@id",
    "slide id": "//p:sldId/@id",
    "sheet id": "//x:sheets/x:sheet/@sheetId",
    "sheet name": "//x:sheets/x:sheet/@name",
    "cell": "//x:sheetData/x:row/x:c/@r",
    "table column": "//x:tableColumn/@name",
    "style id": "//w:style/@w:styleId",
    "style name": "//w:style/w:name/@w:val",
    "list id": "//w:num/@w:numId",
    "list definition id": "//w:abstractNum/@w:abstractNumId",
    "footnote id": "/w:footnotes/w:footnote/@w:id",
    "footnote reference": "//w:footnoteReference/@w:id",
    "series index": "//c:ser/c:idx/@val",
}
_UNIQUE_IN_FILE = {
    "bookmark id": f"//w:bookmarkStart{_SHOWN}/@w:id",
    "bookmark name": f"//w:bookmarkStart{_SHOWN}/@w:name",
    "drawing id": f"//wp:docPr{_SHOWN}/@id",
    "master or layout id": "//p:sldMasterId/@id | //p:sldLayoutId/@id",
    "table id": "/x:table/@id",
    "table name": "/x:table/@displayName",
}
# What is referred to, and where it has to be defined.
_REFERENCES = {
    "style": ("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val", "//w:style/@w:styleId"),
    "list": ("//w:numPr/w:numId/@w:val[. != 0]", "//w:num/@w:numId"),
    "list definition": ("//w:num/w:abstractNumId/@w:val", "//w:abstractNum/@w:abstractNumId"),
    "footnote": ("//w:footnoteReference/@w:id", "/w:footnotes/w:footnote/@w:id"),
    "bookmark": ("//w:hyperlink[not(@r:id)]/@w:anchor[. != '_top']", "//w:bookmarkStart/@w:name"),
    "bookmark end": ("//w:bookmarkStart/@w:id", "//w:bookmarkEnd/@w:id"),
}
# The schemas allow these, and Office does not.
_FORBIDDEN = {
    "a table cell does not end with a paragraph": "//w:tc[not((w:p | w:tbl)[last()][self::w:p] | w:sdt)]",
    "a table has no rows, or a row no cells": "//w:tbl[not(.//w:tr)] | //w:tr[not(.//w:tc)]",
    "a table has over 63 columns": "//w:tblGrid[w:gridCol[64]]",
    "a footnote holds a footnote": "/w:footnotes//w:footnoteReference",
    "a bookmark's name is over 40 characters": "//w:bookmarkStart[string-length(@w:name) > 40]",
    "a field is not closed": "/*[count(//w:fldChar[@w:fldCharType='begin'])"
    " != count(//w:fldChar[@w:fldCharType='end'])]",
    "a row's cells do not match its table's columns": "//a:tr[count(a:tc) != count(../a:tblGrid/a:gridCol)]",
    "a sheet's name is not allowed": "//x:sheets/x:sheet[string-length(@name) > 31 or @name = ''"
    r" or translate(@name, '\/?*[]:', '') != @name]",
    "a cell holds over 32,767 characters": "//x:t[string-length() > 32767]",
}
# The validator is stricter than ECMA-376 here: a font's properties come in any order, a theme is optional
# in a workbook or a document, and the copy of the styles that Word 2010 kept is no part of the standard.
_HARMLESS = re.compile(
    r"/fonts\[1\]/font\[\d+\]: Unexpected element"
    r"|/(xl|word)/\w+.xml: A required relationship type '\S+/theme' is missing"
    r"|/word/stylesWithEffects.xml: "
    # Word and PowerPoint themselves write these.
    r"|/customXml/item\d+.xml:/Sources\[1\]: The 'Version' attribute"
    r"|/ppt/slides/.*/oMath\[\d+\]/.*Unexpected element 'rPr'"
)


def find(node, path):
    """XPath, with the usual prefixes."""
    return node.xpath(path, namespaces=NAMESPACES)


def xml_parts(path):
    """The file's XML parts, parsed, by name."""
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
        return {name: etree.fromstring(archive.read(name), etree.XMLParser(huge_tree=True)) for name in names}


def assert_sound(path):
    found = faults(path)
    assert not found, f"{path} has {len(found)} faults:\n" + "\n".join(found[:20])


def faults(path):
    """Whatever would make Office ask to repair the file, or a workbook embedded in it."""
    try:
        trees = xml_parts(path)
    except etree.XMLSyntaxError as error:
        return [f"malformed XML: {error}"]
    with ZipFile(path) as archive, TemporaryDirectory() as folder:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        found = [*_content_types(names, trees), *_relationships(names, trees), *_contents(trees)]
        for name in names:
            if name.endswith(".xlsx"):
                found += [f"{name}: {fault}" for fault in faults(archive.extract(name, folder))]
    errors = _validator().validate(path).errors
    reported = [str(error) for error in errors if error.severity.value == "error"]
    return found + [fault for fault in reported if not _HARMLESS.search(fault)]


def _validator():
    """A new one for each file: one that is used again can answer from its cache of an earlier file."""
    from openxml_audit import FileFormat, OpenXmlValidator

    return OpenXmlValidator(FileFormat.MICROSOFT_365)


def _repeats(what, values):
    counts = Counter(value.casefold() for value in values)
    return [f"repeated {what}: {value}" for value, count in counts.items() if count > 1]


def _content_types(names, trees):
    types = trees["[Content_Types].xml"]
    extensions = [extension.lower() for extension in find(types, "*/@Extension")]
    overrides = [name.removeprefix("/") for name in find(types, "*/@PartName")]
    yield from _repeats("part", names) + _repeats("content type", extensions + overrides)
    for name in set(overrides) - set(names):
        yield f"a content type for a missing part: {name}"
    for name in set(names) - set(overrides) - {"[Content_Types].xml"}:
        # Plain XML is not enough for a part that Office has to understand.
        is_office = name in trees and etree.QName(trees[name]).namespace in NAMESPACES.values()
        if is_office or name.rpartition(".")[2].lower() not in extensions:
            yield f"no content type: {name}"


def _relationships(names, trees):
    present, reached = set(names), {"[Content_Types].xml"}
    for name, tree in trees.items():
        folder, file = posixpath.split(name)
        if name.endswith(".rels"):
            reached.add(name)
            yield from _repeats(f"relationship in {name}", find(tree, "*/@Id"))
            for entry in tree:
                target = entry.get("Target")
                if entry.get("TargetMode") == "External":
                    if re.match(r"https?://[^/]*[\s<>]|https?://(/|$)", target):
                        yield f"{name}: a malformed address: {target}"
                    continue
                part = posixpath.normpath(posixpath.join("/", posixpath.dirname(folder), target))[1:]
                reached |= {part, unquote(part)}
                if part not in present and unquote(part) not in present:
                    yield f"{name}: a relationship to a missing part: {target}"
        else:
            own = trees.get(posixpath.join(folder, "_rels", f"{file}.rels"), ())
            for identifier in set(find(tree, "//@r:*[. != '']")) - {entry.get("Id") for entry in own}:
                yield f"{name}: no relationship {identifier}"
    for name in present - reached:
        yield f"nothing refers to {name}"


def _contents(trees):
    # A glossary is a document of its own, and stylesWithEffects a copy of the styles.
    trees = {name: tree for name, tree in trees.items() if not re.search("glossary|WithEffects|rels$", name)}

    def everywhere(path):
        return [value for tree in trees.values() for value in find(tree, path)]

    for name, tree in trees.items():
        for what, path in _UNIQUE_IN_PART.items():
            yield from _repeats(f"{what} in {name}", find(tree, path))
        yield from (f"{name}: {fault}" for fault, path in _FORBIDDEN.items() if find(tree, path))
    for what, path in _UNIQUE_IN_FILE.items():
        yield from _repeats(what, everywhere(path))
    for what, (used, defined) in _REFERENCES.items():
        yield from (
            f"undefined {what}: {value}" for value in set(everywhere(used)) - set(everywhere(defined))
        )


class Word(NamedTuple):
    """In points, from the top left of the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


class DrawnPage(NamedTuple):
    width: float
    height: float
    words: list[Word]

    @property
    def text(self):
        return " ".join(word.text for word in self.words)


def drawn(path):
    """The pages as LibreOffice draws them. Mark the test `needs("soffice")`."""
    return drawn_together([path])[0]


def drawn_together(paths):
    """The same for several files, in one start of LibreOffice."""
    with TemporaryDirectory() as folder:
        copies = [Path(folder, f"{index}{Path(path).suffix}") for index, path in enumerate(paths)]
        for copy, path in zip(copies, paths, strict=True):
            copy.write_bytes(Path(path).read_bytes())
        profile = f"-env:UserInstallation={Path(_profile().name).as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *copies]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        for copy, path in zip(copies, paths, strict=True):
            assert copy.with_suffix(".pdf").exists(), f"LibreOffice cannot open {path}: {done.stderr}"
        return [
            list(map(_page, pypdfium2.PdfDocument(copy.with_suffix(".pdf").read_bytes()))) for copy in copies
        ]


def assert_inside_page(pages, margin=0):
    """Every word lies on its page, and at least `margin` points from the left and right edges."""
    assert any(page.words for page in pages), "no text was drawn"
    outside = [
        f"page {number}: {word}"
        for number, page in enumerate(pages, 1)
        for word in page.words
        if min(word.left - margin, word.top, page.width - margin - word.right, page.height - word.bottom) < -1
    ]
    assert not outside, "text outside the page:\n" + "\n".join(outside[:20])


@cache
def _profile():
    """One for each process: it is slow to make, and cannot be shared."""
    return TemporaryDirectory(prefix="libreoffice-")


def _page(page):
    width, height = page.get_size()
    text = page.get_textpage()
    letters = "".join(chr(pypdfium2.raw.FPDFText_GetUnicode(text, at)) for at in range(text.count_chars()))
    words = []
    # PDFium marks a hyphen at the end of a line as U+0002, and puts no line break after it.
    for word in re.finditer(r"[^\s\x02]+\x02?", letters):
        lefts, bottoms, rights, tops = zip(*map(text.get_charbox, range(*word.span())), strict=True)
        box = min(lefts), height - max(tops), max(rights), height - min(bottoms)
        words.append(Word(word[0].replace("\x02", "-"), *box))
    return DrawnPage(width, height, words)
