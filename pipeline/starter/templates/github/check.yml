# Checks a pull request and builds its documents from lock/. It calls no model, and needs no secret.
name: <{ name }> check

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash
    working-directory: <{ folder | quoted }>

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # `since:` dates pages by their history
          persist-credentials: false

<% include "github/install.yml" %>

      # With --strict, warnings such as a broken link would fail it too.
      - name: Check
        run: wikibake check

      # An edit may make a model's text stale. That is a warning here, and the nightly build's to rewrite.
      - name: Build
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          # Status 3 means waiting: a new recipe has no text until a night has passed.
          wikibake build --keep-stale || [ $? = 3 ]

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: outputs
          path: <{ (prefix ~ "outputs/") | quoted }>
          if-no-files-found: ignore
          retention-days: 14
