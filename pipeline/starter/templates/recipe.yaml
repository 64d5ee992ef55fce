# yaml-language-server: $schema=../.schemas/recipe.schema.json
# One recipe for each document. `wikibake build` puts this one in outputs/handbook/.
title: <{ title | quoted }>

# Paths, globs, `tag: NAME` or `page: NAME`, in the document's order.
# A page marked `draft: true` or `private: true` is always left out.
sources:
  - <{ pattern | quoted }>
<% if exclude %>
exclude:
<% for selector in exclude %>
  - <{ selector | quoted }>
<% endfor %>
<% endif %>

# With no sessions, the pages are published as they are. With them, a model writes the document from
# the pages, and its text is kept in lock/.
# sessions:
#   - id: summary
#     prompt: Summarise these pages for a newcomer, in 300 words.

# Also: docx, pptx, xlsx, html, md.
outputs: [pdf, site]
