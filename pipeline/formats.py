"""The output formats, by the name that recipes use."""

from typing import NamedTuple

_OFFICE = "application/vnd.openxmlformats-officedocument"


class Format(NamedTuple):
    module: str  # under pipeline.render
    mime_type: str
    cost: float  # against the others: the slowest is started first


FORMATS = {
    "pdf": Format("pdf", "application/pdf", 8),
    "docx": Format("docx", f"{_OFFICE}.wordprocessingml.document", 3),
    "pptx": Format("pptx", f"{_OFFICE}.presentationml.presentation", 4),
    "xlsx": Format("xlsx", f"{_OFFICE}.spreadsheetml.sheet", 2),
    "html": Format("html", "text/html", 2),
    "site": Format("site", "text/html", 0),
    "md": Format("markdown", "text/markdown", 1),
    "wiki": Format("markdown", "text/markdown", 0),
}
