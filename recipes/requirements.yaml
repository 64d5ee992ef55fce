# An interview, a draft, four reviews at once, a consolidation and a last pass. Only the last is published.
# It asks you questions, and needs a model that calls tools well:
#   wikibake build requirements --model anthropic:claude-sonnet-5-6
manual: true
subtitle: The first release
author: The Tern Island Ferry cooperative (fictional)
theme: {accent: "#23695B"}
sources:
  - wiki/projects/Online booking.md
  - wiki/routes/**
  - wiki/fleet/**
  - wiki/operations/**
  - raw/passengers.csv
# Requirements propose targets that no source holds yet. Those stay in, marked, for the owner to confirm.
unverified: mark
sessions:
  - id: interview
    skill: requirements
    tools: [ask_user]
    unverified: omit  # a record of answers has nothing to propose
    prompt: >
      Interview the owner of the online booking project about its first release.
      Return only the record of the interview.
  - id: draft
    skill: requirements
    needs: [interview]
    prompt: Draft the requirements for the first release of online booking.

  - id: product
    skill: review
    needs: [interview, draft]
    prompt: >
      Review the requirements as a product manager. Do they solve the problem that the owner described,
      for every kind of user? Are the scope, the priorities and the measures of success right?
  - id: engineering
    skill: review
    needs: [interview, draft]
    prompt: >
      Review the requirements as the engineer who must build and run this. Can each be tested?
      What about peak load, failures, payments and personal data? Do the budget and the date allow it?
  - id: ai
    skill: review
    needs: [interview, draft]
    prompt: >
      Review the requirements as an AI engineer. Where would a model help, and where would a plain rule
      do better? What must never be left to one? Where would a coding agent have to guess?
  - id: domain
    skill: review
    needs: [interview, draft]
    prompt: >
      Review the requirements as a ferry's operations manager. Do they survive weather, tides,
      a change of boat and a quick turnaround? Do they keep the promises made to members?

  - id: consolidation
    skill: review
    needs: [interview, draft, product, engineering, ai, domain]
    prompt: Consolidate the four reviews into the requirements. Return the whole revised document.
  - id: final
    skill: review
    needs: [interview, consolidation]
    prompt: >
      Make a last pass over the requirements. See that each can be tested, that none contradicts
      the owner's answers, and that every proposal is labelled as one. Return the whole document.
outputs:
  - {format: pdf, from: [final]}
  - {format: docx, from: [final]}
  - {format: md, from: [final]}
