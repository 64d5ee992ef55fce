"""The one document tree, and Markdown into it and out of it."""
