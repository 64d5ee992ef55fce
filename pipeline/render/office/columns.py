"""The names of a spreadsheet's columns."""


def letters(column: int) -> str:
    """The name of a column that is counted from 0."""
    rest, last = divmod(column, 26)
    return (letters(rest - 1) if rest else "") + chr(ord("A") + last)
