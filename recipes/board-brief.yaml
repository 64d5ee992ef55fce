# A model writes this one. What it wrote is in lock/board-brief/, so building needs no model
# until a source or a prompt changes.
title: Board brief
subtitle: The 2026 season and the three projects
author: The Tern Island Ferry cooperative (fictional)
date: January 2027
theme: {accent: "#23695B"}
sources:
  - wiki/reports/Season in numbers.md
  - wiki/projects/**
  - raw/summer-fares-chat.md
sessions:
  - id: summary
    skill: report
    needs: [projects]
    prompt: >
      Write three short paragraphs for the board, with no heading. First, how many passengers we
      carried in 2026 and the total that fares brought in. Second, which projects are on schedule
      and which is late. Third, the new summer fare and how much more it should bring in.
  - id: projects
    for_each: wiki/projects/*.md
    prompt: >
      In four sentences, say what the project "{{ item.title }}" does, whether it is on time,
      what it costs, and what its main risk is.
outputs: [pdf, docx, pptx, html, md]
