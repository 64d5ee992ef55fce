"""A site of many pages. Each file is made by a pure function of as little as it shows."""
