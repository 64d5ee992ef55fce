"""Decks on a company's template, of the kinds that companies have."""

from io import BytesIO

import pytest
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.util import Pt

from pipeline.render.office.package import read, write
from tests.render.office import assert_sound
from tests.render.pptx.decks import all_text, assert_tidy, body, notes, overflows, paragraphs, titled
from tests.render.pptx.sample import PROSE, files

_FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def saved(deck, *replacements):
    out = BytesIO()
    deck.save(out)
    parts = read(out.getvalue())
    for old, new in replacements:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    return write(parts)


def bare_potx():
    """4:3, with no slides and no footers; its layouts are in German, backwards, and of no stated type."""
    deck = Presentation()
    for number, layout in enumerate(deck.slide_layouts):
        layout.name = f"Folie {number}"
        layout.element.attrib.pop("type")
        for shape in list(layout.placeholders):
            if shape.placeholder_format.type in _FURNITURE:
                shape.element.getparent().remove(shape.element)
    listed = deck.slide_master.element.sldLayoutIdLst
    listed[:] = listed[::-1]
    return saved(deck, (b"presentation.main+xml", b"template.main+xml"))


def dark_with_samples():
    deck = Presentation()
    for layout in deck.slide_layouts:
        for shape in layout.placeholders:
            if shape.placeholder_format.type == PP_PLACEHOLDER.FOOTER:
                shape.text = "Confidential"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Sample secret"
    slide.notes_slide.notes_text_frame.text = "Sample secret"
    return saved(deck, (b'bg1="lt1" tx1="dk1"', b'bg1="dk1" tx1="lt1"'))


def narrow():
    deck = Presentation()
    shape = deck.slide_layouts[1].placeholders[1]
    shape.left, shape.top, shape.width, shape.height = Pt(200), Pt(150), Pt(480), Pt(280)
    for index in range(10, 1, -1):
        deck.slide_layouts.remove(deck.slide_layouts[index])
    return saved(deck)


def only_blank():
    deck = Presentation()
    for layout in [layout for layout in deck.slide_layouts if layout.name != "Blank"]:
        deck.slide_layouts.remove(layout)
    return saved(deck)


TEMPLATES = {make.__name__: make for make in (bare_potx, dark_with_samples, narrow, only_blank)}


@pytest.fixture(scope="module")
def paths(new_project):
    output = "{format: pptx, template: brand/ours.potx}"
    return {
        name: new_project().bake(output, {**files(), "brand/ours.potx": make()}, "title: Studio review")
        for name, make in TEMPLATES.items()
    }


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_deck_is_sound_and_whole(paths, name):
    deck = Presentation(paths[name])
    assert_sound(paths[name])
    assert_tidy(deck)
    assert (deck.slide_width, deck.slide_height) == (Pt(720), Pt(540))
    assert [paragraph.text.strip() for paragraph in paragraphs(*titled(deck, "Prose"))] == PROSE
    assert "Say hello." in notes(titled(deck, "Highlights")[0])


@pytest.mark.needs("soffice")
def test_what_is_drawn_stays_inside_the_templates_boxes(paths):
    assert overflows(list(paths.values())) == []


def test_layouts_are_found_by_their_placeholders(paths):
    deck = Presentation(paths["bare_potx"])
    used = [titled(deck, heading)[0].slide_layout.name for heading in ("Studio review", "Prose", "Options")]
    assert used == ["Folie 0", "Folie 1", "Folie 3"]
    assert not any(
        s.placeholder_format.type in _FURNITURE for slide in deck.slides for s in slide.placeholders
    )


def test_sample_slides_leave_no_trace_and_the_footer_stays(paths):
    assert not any(
        b"Sample secret" in part for part in read(paths["dark_with_samples"].read_bytes()).values()
    )
    assert "Confidential" in all_text(Presentation(paths["dark_with_samples"]))


def test_code_is_light_on_a_dark_template(paths):
    def brightness(name):
        colours = titled(Presentation(paths[name]), "Code")[0].element.xpath(".//a:rPr//a:srgbClr/@val")
        return [sum(bytes.fromhex(colour)) / 3 for colour in colours]

    assert min(brightness("dark_with_samples")) > 128 > max(brightness("bare_potx"))


def test_links_can_be_read_on_a_dark_template(paths):
    (slide,) = titled(Presentation(paths["dark_with_samples"]), "Highlights")
    assert set(slide.element.xpath(".//a:rPr[a:hlinkClick]/a:solidFill/*/@val")) == {"tx1"}


def test_content_keeps_to_the_templates_box(paths):
    shapes = [shape for slide in list(Presentation(paths["narrow"]).slides)[1:] for shape in body(slide)]
    assert all(Pt(200) <= shape.left and shape.top + shape.height <= Pt(431) for shape in shapes)


def test_a_deck_of_ours_serves_as_a_template(project, new_project):
    first = new_project().bake("pptx", files())
    path = project.bake(
        "{format: pptx, template: old.pptx}", {"wiki/a.md": "> Brief.", "old.pptx": first.read_bytes()}
    )
    assert_sound(path)
    assert [slide.slide_layout.name for slide in Presentation(path).slides] == ["Title Slide", "Quotation"]
    assert not any("chart" in name or "media" in name for name in read(path.read_bytes()))


def test_a_damaged_layout_is_named_as_the_templates_fault(project):
    broken = saved(Presentation(), (b'cx="8229600"', b'cx="wide"'))
    recipe = "sources: [wiki/a.md]\noutputs: [{format: pptx, template: bad.pptx}]"
    project.write({"wiki/a.md": "Text", "bad.pptx": broken, "recipes/doc.yaml": recipe})
    assert "the pptx template is damaged" in project.run("build", status=1).stderr
