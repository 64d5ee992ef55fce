"""Equations as TeX: from Office's own markup, and from MathML."""

import re
from typing import Any

_Xml = Any  # an lxml element

_ESCAPES = {mark: f"\\{mark}" for mark in "{}#$%&_"} | {"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim "}
_NAMED = (
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho σsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma "
    "ΦPhi ΨPsi ΩOmega ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ∞infty "
    "±pm ∓mp ×times ÷div ⋅cdot ·cdot ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ∝propto →to ←leftarrow ⇒Rightarrow "
    "⇔Leftrightarrow ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∀forall ∃exists ∂partial ∇nabla …ldots ⋯cdots "
    "⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert"
)
_SYMBOLS = str.maketrans(
    _ESCAPES
    | {pair[0]: f"\\{pair[1:]} " for pair in _NAMED.split()}
    | {"\u2212": "-", "\n": " "}
    | dict.fromkeys("\u200b\u2061\u2062\u2063", "")
)
_IN_TEXT = str.maketrans(_ESCAPES | {"\\": r"\textbackslash ", "^": r"\^{}", "~": r"\~{}", "\n": " "})
_FUNCTION = re.compile(
    r"(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan)h|cot|sec|csc|log|ln|exp|lim|max|min|det|sup|inf|gcd"
)
_ACCENTS = {"\u0300": "grave", "\u0301": "acute", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_ACCENTS |= {"\u0306": "breve", "\u0307": "dot", "\u0308": "ddot", "\u030c": "check", "\u20d7": "vec"}
_ACCENTS |= {"\u0302": "hat", "^": "hat", "~": "tilde", "¯": "bar", "‾": "bar", "→": "vec", "˙": "dot"}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak", "sans-serif": "mathsf"}


def from_omml(node: _Xml) -> str:
    return " ".join(_omml(node).split())


def from_mathml(node: _Xml) -> str:
    return " ".join(_mathml(node).split())


def _symbols(text: str) -> str:
    tex = text.translate(_SYMBOLS)
    return f"\\{tex} " if _FUNCTION.fullmatch(tex) else tex


def _command(name: str, *arguments: str) -> str:
    return f"\\{name}" + "".join(f"{{{each.strip()}}}" for each in arguments)


def _scripts(base: str, below: str, above: str) -> str:
    if not re.fullmatch(r"\w|\\[a-zA-Z]+", base := base.strip()):
        base = f"{{{base}}}"
    return (
        base + "".join(f"{mark}{{{tex.strip()}}}" for mark, tex in (("_", below), ("^", above)) if tex) + " "
    )


def _root(degree: str, body: str) -> str:
    return _command(f"sqrt[{degree.strip()}]" if degree else "sqrt", body)


def _environment(name: str, rows: list[str]) -> str:
    return f"\\begin{{{name}}}" + r" \\ ".join(rows) + f"\\end{{{name}}}"


def _omml(node: _Xml, aligned: bool = False) -> str:
    space, _, name = node.tag.rpartition("}")

    def part(tag: str) -> str:
        return "".join(map(_omml, node.iterfind(f"{space}}}{tag}")))

    def setting(tag: str, default: str = "") -> str:
        found = node.find(f"{space}}}{name}Pr/{space}}}{tag}")
        return default if found is None else str(found.get(f"{space}}}val", "1"))

    match name:
        case "r":
            if any(
                each.get(each.tag.replace("}vanish", "}val")) not in ("0", "false")
                for each in node.iter("{*}vanish")
            ):
                return ""
            text = "".join(each.text or "" for each in node.iter("{*}t"))
            if setting("nor") in ("1", "on", "true"):
                return f"\\text{{{text.translate(_IN_TEXT)}}}"
            tex = _symbols(text).replace(r"\&", "&") if aligned else _symbols(text)
            if alphabet := _ALPHABETS.get(setting("scr")):
                return _command(alphabet, tex)
            weight = {"p": "mathrm", "b": "mathbf", "bi": "boldsymbol"}.get(setting("sty"))
            return _command(weight, tex) if weight and tex.isalpha() else tex
        case "f" if setting("type") in ("lin", "skw"):
            return f"{{{part('num')}}}/{{{part('den')}}}"
        case "f" if setting("type") == "noBar":
            return f"{{{part('num')} \\atop {part('den')}}}"
        case "f":
            return _command("frac", part("num"), part("den"))
        case "sSub" | "sSup" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return _scripts("", part("sub"), part("sup")) + part("e")
        case "rad":
            return _root(part("deg"), part("e"))
        case "nary":
            return _scripts(_symbols(setting("chr", "∫")), part("sub"), part("sup")) + part("e")
        case "d":
            start, end = (_symbols(mark) or "." for mark in (setting("begChr", "("), setting("endChr", ")")))
            inside = _symbols(setting("sepChr", "|")).join(map(_omml, node.iterfind("{*}e")))
            return f"\\left{start}{inside}\\right{end}"
        case "func":
            return f"{part('fName')} {part('e')}"
        case "limLow" if _FUNCTION.fullmatch(part("e").strip("\\ ")):
            return _scripts(part("e"), part("lim"), "")
        case "limLow" | "limUpp":
            return _command("underset" if name == "limLow" else "overset", part("lim"), part("e"))
        case "acc":
            return _command(_ACCENTS.get(setting("chr"), "hat"), part("e"))
        case "bar":
            return _command("overline" if setting("pos") == "top" else "underline", part("e"))
        case "groupChr" if (mark := setting("chr", "⏟")) not in "⏞⏟":
            return _command("overset" if setting("pos") == "top" else "underset", _symbols(mark), part("e"))
        case "groupChr":
            return _command("overbrace" if setting("chr") == "⏞" else "underbrace", part("e"))
        case "borderBox":
            return _command("boxed", part("e"))
        case "phant" if setting("show") in ("0", "off", "false"):
            return ""
        case "m":
            rows = [" & ".join(map(_omml, row.iterfind("{*}e"))) for row in node.iterfind("{*}mr")]
            return _environment("matrix", rows)
        case "eqArr":
            return _environment("aligned", [_omml(row, aligned=True) for row in node.iterfind("{*}e")])
        case "oMathPara" if len(lines := node.findall("{*}oMath")) > 1:
            return _environment("gathered", list(map(_omml, lines)))
    return "".join(_omml(child, aligned) for child in node if not child.tag.endswith("Pr"))


def _mathml(node: _Xml) -> str:
    parts = [_mathml(child) for child in node]
    first, second, third = (*parts, "", "", "")[:3]
    text = node.text or ""
    match node.tag:
        case "mi" | "mn" | "mo":
            tex = _symbols(text.strip())
            return _command("mathrm", tex) if len(tex) > 1 and tex.isalpha() else tex
        case "mtext" | "ms":
            return f"\\text{{{text.translate(_IN_TEXT)}}}"
        case "mfrac" if node.get("linethickness", "").rstrip("ptxem") == "0":
            return f"{{{first} \\atop {second}}}"
        case "mfrac":
            return _command("frac", first, second)
        case "msqrt":
            return _root("", "".join(parts))
        case "mroot":
            return _root(second, first)
        case "mover" if len(node) == 2 and node[1].text in _ACCENTS:
            return _command(_ACCENTS[node[1].text], first)
        case "msup" | "mover":
            return _scripts(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripts(first, second, third)
        case "mfenced":
            return _symbols(node.get("open", "(")) + ",".join(parts) + _symbols(node.get("close", ")"))
        case "mtable":
            return _environment("matrix", parts)
        case "mtr":
            return " & ".join(parts)
        case "annotation" | "annotation-xml" | "mphantom":
            return ""
    return "".join(parts) if parts else _symbols(text)
