"""The ZIP writer that all three Office formats share."""

from io import BytesIO
from zipfile import ZipFile, ZipInfo

from pipeline.render.office.package import CORE, Relationships, normalise, read, write


def saved_in(year, parts):
    out = BytesIO()
    core = f'<p><dc:title>Kiln</dc:title><dcterms:created a="b">{year}</dcterms:created></p>'
    with ZipFile(out, "w") as archive:
        for name, part in {CORE: core, **parts}.items():
            archive.writestr(ZipInfo(name, (year, 1, 1, 0, 0, 0)), part)
    return out.getvalue()


def test_the_clock_is_taken_out_of_a_file_and_of_those_within_it():
    early, late = (normalise(saved_in(year, {"in.xlsx": saved_in(year, {})})) for year in (2020, 2030))
    assert early == late
    assert read(read(early)["in.xlsx"])[CORE] == b"<p><dc:title>Kiln</dc:title></p>"


def test_content_types_come_first_whatever_the_order_given():
    parts = {"A.xml": "é", "_rels/.rels": b"", "[Content_Types].xml": b""}
    assert write(parts) == write(dict(reversed(parts.items())))
    assert list(read(write(parts))) == ["[Content_Types].xml", "_rels/.rels", "A.xml"]


def test_new_relationships_pass_over_a_templates_ids_and_are_not_repeated():
    links = Relationships()
    links.keep("rId1", "http://example.com/kind", "a.xml", False)
    assert [links.add("image", name) for name in ("a.png", "b.png", "a.png")] == ["rId2", "rId3", "rId2"]
