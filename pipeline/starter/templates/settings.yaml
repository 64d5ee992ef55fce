# yaml-language-server: $schema=.schemas/settings.schema.json
# Settings for wikibake. All of them are optional.

# Who writes a recipe's sessions. Text leaves this machine only for a model that you name.
# model: local                          # runs here, after one download
# model: anthropic:claude-sonnet-5-6    # needs ANTHROPIC_API_KEY; or openai:NAME, or ollama:NAME

# The most that one build may spend, a nightly one too.
budget:
  tokens: 2000000
  # dollars: 10                         # holds a model that has a price

# Dollars per million tokens, from your provider's price list.
# prices:
#   anthropic:claude-sonnet-5-6: {input: 3, output: 15}

# Files that are no part of the knowledge base: never published, linked to or shown to a model.
# ignore: [scratch, "*.tmp.md"]

# Folders outside this one to read from.
# roots:
#   papers: ~/Documents/papers
