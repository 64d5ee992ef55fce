"""Text as people type it in a table's cells, read as numbers, money, percentages and dates."""
