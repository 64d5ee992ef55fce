"""One index of passages over every source. `finding.Search` is the way in."""

INDEX_FILE = "search.db"
