"""One formula, three notations."""

import re
import unicodedata
from pathlib import Path
from xml.etree.ElementTree import fromstring

import docx
import pypdfium2
import pytest
import typst
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.diagnostics import Place, Report
from pipeline.render.math import to_mathml, to_omml, to_typst
from tests.render.office import assert_sound

AT = Place("wiki/page.md", 3)
FORMULAS = Path(__file__).with_name("formulas.txt").read_text(encoding="utf-8").splitlines()
COMPILER = typst.Compiler(ignore_system_fonts=True)


def letters(text):
    return sorted(re.findall(r"[0-9A-Za-z]", unicodedata.normalize("NFKC", text)))


def printed(math):
    pdf = COMPILER.compile(f"$ {math} $".encode())
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf))


def outline(element):
    """Office math as nested names, without properties."""
    name = element.tag.rpartition("}")[2]
    if name == "r":
        return "".join(element.itertext()).strip("\u200b")
    return "" if name.endswith("Pr") else f"{name}({''.join(map(outline, element))})"


@pytest.mark.parametrize("tex", FORMULAS, ids=range(len(FORMULAS)))
def test_every_notation_holds_the_same_letters_and_digits(tex):
    report = Report()
    expected = letters("".join(fromstring(to_mathml(report, AT, tex, True)).itertext()))
    assert letters("".join(fromstring(to_omml(report, AT, tex, True)).itertext())) == expected
    if not re.search(r"\\(phantom|hat)", tex):  # PDFium does not give the letter under an accent
        assert letters(printed(to_typst(report, AT, tex))) == expected
    assert not report.diagnostics


def test_office_math_follows_the_schema(tmp_path):
    document = docx.Document()
    for tex in FORMULAS:
        for display in (True, False):
            document.add_paragraph()._p.append(parse_xml(to_omml(Report(), AT, tex, display)))
    document.save(tmp_path / "math.docx")
    assert_sound(tmp_path / "math.docx")


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\sqrt{x}\sqrt[3]y", "rad(deg()e(x))rad(deg(3)e(y))"),
        (r"\frac{a}{b_1^2}", "f(num(a)den(sSubSup(e(b)sub(1)sup(2))))"),
        (r"(a+b)^2", "sSup(e(d(e(a+b)))sup(2))"),
        (r"\sum_i^n (x+y) z = 1", "nary(sub(i)sup(n)e(d(e(x+y))z))=1"),
        (r"\lim_{n} a", "func(fName(limLow(e(lim)lim(n)))e(a))"),
        (r"\begin{bmatrix}1&2\\3\end{bmatrix}", "d(e(m(mr(e(1)e(2))mr(e(3)e()))))"),
        (r"\hat x\overline y", "acc(e(x))bar(e(y))"),
        (r"a\\b", "m(mr(e(a))mr(e(b)))"),
        (r"\def\sq#1{#1^2}\newcommand{\half}[1]{\frac{#1}2}\half{\sq x}", "f(num(sSup(e(x)sup(2)))den(2))"),
        (r"50% x", "50%x"),
        (r"\left<a\right>\eqref{eq_1}", "d(e(a))(eq_1)"),
    ],
)
def test_office_math_has_the_structure(tex, expected):
    assert outline(fromstring(to_omml(Report(), AT, tex, True))[0]) == f"oMath({expected})"


def test_text_cannot_become_typst_or_html():
    words = '") #panic() <script>x</script> // ]'
    tex = rf"\text{{{words}}} \# panic() // /* \$"
    assert "#panic()<script>x</script>//]" in "".join(printed(to_typst(Report(), AT, tex)).split())
    assert "<script" not in to_mathml(Report(), AT, tex, False)


PIECES = r"""
a 1 . , ; " # $ & _ ^ ' { } { } ( ) [ ] | / * < - : ! ~ é 字 😀 \\ \{ \, \! \frac \sqrt \text \hat
\sum \sin \left( \right. \middle| \big| \mathbf \mathrm \operatorname \boxed \color{red} \underbrace
\overset \not \tag \begin{matrix} \end{matrix} \hline \def \x \binom \xrightarrow \limits \phantom
\displaystyle
"""


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=6).map(" ".join))
def test_any_tex_gives_valid_output_or_a_warning(tex):
    report = Report()
    math = to_typst(report, AT, tex)
    assert (math is None) == bool(report.diagnostics)
    if math is not None:
        COMPILER.compile(f"${math}$ $ {math} $".encode())
        assert fromstring(to_omml(report, AT, tex, False)).tag.endswith("oMath")


@pytest.mark.parametrize(
    ("tex", "reason"),
    [
        (r"\nosuch x", r'unknown command "\nosuch"'),
        (r"\frac{1}{", "closing token"),
        (r"\input{other}", "unknown command"),
        (r"\operatorname{<}", "cannot have"),
        ("x" * 10_001, "longer than 10,000"),
        (r"\sqrt" * 500 + " x", "nested too deeply"),
        (r"\def\a{\a}\a", "without end"),
        (r"\def\a{{{{{{{{{{{{{{{{{\a}}}}}}}}}}}}}}}}}\a", "expands to more"),
        (r"\def\a#1{\a{#1#1#1#1}}\a x", "expands to more"),
    ],
    ids=range(9),
)
def test_bad_tex_is_a_warning_at_its_line(tex, reason):
    report = Report()
    assert (
        to_typst(report, AT, tex)
        is to_omml(report, AT, tex, True)
        is to_mathml(report, AT, tex, True)
        is None
    )
    assert all(warning.at == AT and reason in warning.message for warning in report.diagnostics)
    assert len(report.diagnostics) == 3
