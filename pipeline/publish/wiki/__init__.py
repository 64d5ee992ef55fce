"""Pages that are written back into the knowledge base, and their lines in its index and log."""
