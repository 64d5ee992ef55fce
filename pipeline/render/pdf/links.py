"""Links to headings, made without asking Typst where the headings are.

Typst sets a paragraph twice if it links to a label, which in a wiki is a quarter of the time and memory.
But it writes a named destination for each labelled heading. So such a link goes in as the address
`#name`, and is pointed at that destination afterwards, in place, so that no offset in the file moves.
"""

import re

_ADDRESS = re.compile(rb"/A<</Type/Action/S/URI/URI\(#([a-z0-9_-]+)\)>>")


def name(identifier: str) -> str:
    """An outline's id as a label that Typst and PDF both spell as it is."""
    if re.fullmatch("[a-z0-9][a-z0-9_-]*", identifier):
        return identifier
    return f"id--x{identifier.encode().hex()}"


def resolved(pdf: bytes) -> bytes | None:
    """None if this release of Typst writes links in some other way."""
    pdf, count = _ADDRESS.subn(lambda found: (b"/Dest(%b)" % found[1]).ljust(len(found[0])), pdf)
    return pdf if count else None
