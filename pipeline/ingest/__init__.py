"""Project files into the document tree."""
