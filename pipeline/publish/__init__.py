"""Rendered files into outputs/, with their manifest."""
