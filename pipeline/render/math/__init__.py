"""TeX as MathML, Typst and Office math. Each gives None after a warning: then show the TeX as code.

The TeX is parsed once, to MathML, and the other two are written from that. So every format accepts
the same formulas, and nothing that the author typed reaches Typst or Word but as an escaped symbol.
"""

from collections.abc import Callable

from pipeline.diagnostics import Place, Report
from pipeline.render.math.definitions import TexError

_HINT = "it is shown as code; docs/media.md says what TeX is understood"


def to_mathml(report: Report, at: Place, tex: str, display: bool) -> str | None:
    """A `<math>` element, for HTML or XML."""
    from pipeline.render.math.tex import for_browsers

    return _convert(report, at, tex, display, lambda mathml: for_browsers(mathml, tex))


def to_typst(report: Report, at: Place, tex: str) -> str | None:
    """What goes between Typst's dollar signs, with no space at either end."""
    from pipeline.render.math import formula, typst

    return _convert(report, at, tex, True, lambda mathml: typst.write(formula.read(mathml)))


def to_omml(report: Report, at: Place, tex: str, display: bool) -> str | None:
    """An `m:oMath`, inside an `m:oMathPara` if `display`. It declares its prefix and uses no other."""
    from pipeline.render.math import formula, omml

    return _convert(report, at, tex, display, lambda mathml: omml.write(formula.read(mathml), display))


def _convert(report: Report, at: Place, tex: str, display: bool, write: Callable[[str], str]) -> str | None:
    from pipeline.render.math.tex import parse

    try:
        return write(parse(tex, display))
    except TexError as error:
        report.warn(at, f"cannot read this formula: {error}", _HINT, near=tex.strip().partition("\n")[0])
        return None
