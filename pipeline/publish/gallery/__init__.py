"""The gallery: one page that shows every output. It is outputs/index.html, and `watch` serves it live."""
