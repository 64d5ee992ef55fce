# Each conversation into a page of its insights, decisions and open questions.
# It writes into wiki/, and needs a model:
#   wikibake build insights --model anthropic:claude-sonnet-5-6
# For a chat export, put {conversation: raw/export.zip, since: 7d} in both places.
manual: true
title: From conversations
sources:
  - raw/summer-fares-chat.md
sessions:
  - id: page
    skill: crystallize
    for_each: raw/summer-fares-chat.md
    prompt: Write the page that keeps what this conversation worked out.
outputs:
  - {format: wiki, folder: wiki/insights}
