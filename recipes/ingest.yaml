# Raw files into linked pages: one for each file, then one for each topic that they share.
# It writes into wiki/, and needs a model:
#   wikibake build ingest --model anthropic:claude-sonnet-5-6
manual: true
title: Sources and topics
sources:
  - raw/**
sessions:
  - id: sources
    skill: wiki-pages
    for_each: raw/**
    prompt: Write the source page for {{ item.path }}.
  - id: topics
    skill: wiki-pages
    needs: [sources]
    prompt: >
      The drafts are the source pages. Write a topic page for each subject that they treat at length
      or have in common, the most important first, and at most twenty.
outputs:
  - {format: wiki, folder: wiki/synthesis}
