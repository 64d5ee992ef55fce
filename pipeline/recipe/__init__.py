"""Settings and recipes: their schema, and the selectors that pick sources."""
