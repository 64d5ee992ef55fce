# A report, and then a deck that is condensed from it, so that the two say the same.
#   wikibake build season-review --model anthropic:claude-sonnet-5-6
manual: true
# With no `title:`, each file takes the title of its own text.
subtitle: For the members' meeting
author: The Tern Island Ferry cooperative (fictional)
date: January 2027
theme: {accent: "#23695B"}
sources:
  - wiki/reports/**
  - wiki/routes/**
  - wiki/projects/**
  - wiki/operations/Fares.md
  - raw/passengers.csv
sessions:
  - id: report
    skill: report
    prompt: >
      Write a report, with a title and about 600 words, for the members: how the 2026 season went, where the three
      projects stand, and what changes in 2027. Include a chart of passengers by month.
  - id: deck
    skill: slides
    needs: [report]
    prompt: Condense the report into six slides for a talk of ten minutes.
outputs:
  - {format: pdf, from: [report]}
  - {format: docx, from: [report]}
  - {format: pptx, from: [deck]}
