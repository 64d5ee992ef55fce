"""Tracked changes, accepted: what was deleted or moved away is taken out before anything is read."""

from pipeline.ingest.office.package import M, W, Xml

JOINS_NEXT = "joins-next"  # an attribute, set on a paragraph whose end was deleted


def accepted(root: Xml) -> Xml:
    structures = []
    for change in list(root.iter(f"{W}del", f"{W}moveFrom", f"{W}cellDel")):
        parent = change.getparent()
        if parent.tag in (f"{W}trPr", f"{W}tcPr"):
            _remove(parent.getparent())
        elif parent.tag == f"{W}rPr" and parent.getparent().tag == f"{W}pPr":
            parent.getparent().getparent().set(JOINS_NEXT, "1")
        elif parent.tag == f"{M}ctrlPr":
            structures.append(parent.getparent().getparent())
        else:
            _remove(change)
    for structure in structures:
        if next(structure.iter(f"{M}t"), None) is None:
            _remove(structure)
    return root


def _remove(element: Xml) -> None:
    if element is not None and (parent := element.getparent()) is not None:
        element.clear()  # or lxml moves all its descendants to a new document
        parent.remove(element)
