"""The tree into bytes. Each one-file format is a module with `render(report, document) -> bytes`."""
