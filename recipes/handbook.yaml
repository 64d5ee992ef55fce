# No sessions: the pages are published as they are.
title: Tern Island Ferry
subtitle: A handbook for crew and members
author: The Tern Island Ferry cooperative (fictional)
date: January 2027
sources:
  - wiki/index.md
  - wiki/reports/**
  - tag: route
  - tag: fleet
  - wiki/operations/**
  - wiki/projects/**
  - page: Visitor guide
outputs: [pdf, docx, pptx, xlsx, html, site, md]
