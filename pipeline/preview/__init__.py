"""`wikibake watch`: rebuilding as files change, and the server that shows the results."""
