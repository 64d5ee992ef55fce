"""The tree into bytes. Each format is a module with `render(report, document) -> bytes`."""

from importlib import import_module
from typing import NamedTuple

from pipeline.diagnostics import Report
from pipeline.render.model import Document

_OFFICE = "application/vnd.openxmlformats-officedocument"


class Format(NamedTuple):
    module: str
    mime_type: str
    cost: float  # against the others: the slowest is started first


FORMATS = {
    "pdf": Format("pdf", "application/pdf", 8),
    "pptx": Format("pptx", f"{_OFFICE}.presentationml.presentation", 4),
    "docx": Format("docx", f"{_OFFICE}.wordprocessingml.document", 3),
    "html": Format("html", "text/html", 2),
    "xlsx": Format("xlsx", f"{_OFFICE}.spreadsheetml.sheet", 2),
    "md": Format("markdown", "text/markdown", 1),
}


def render(report: Report, kind: str, document: Document) -> bytes:
    """A renderer is imported only by the process that runs it."""
    data: bytes = import_module(f"{__name__}.{FORMATS[kind].module}").render(report, document)
    return data
