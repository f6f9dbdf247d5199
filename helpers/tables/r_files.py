"""What R's ``write.table`` does differently: row names with no heading, spaces, and a bare NA."""

import re

from helpers.tables.cells import Row
from helpers.tables.layout import is_value

_QUOTED = r'"(?:[^"\n]|(?<=\\)"|"")*"'


def quotes_its_names(text: str, separator: str) -> bool:
    """Whether the first line is nothing but names in quotes. R then quotes all other text too."""
    return bool(re.match(rf"{_QUOTED}(?:{re.escape(separator)}{_QUOTED})*\n", text[:100_000]))


def as_plain_csv(text: str, separator: str) -> str:
    """Where text is quoted, a bare NA is a gap, and a bare date and time are one cell."""
    if not quotes_its_names(text, separator) or (separator != " " and "NA" not in text):
        return text
    pieces = re.split(r'(?<!\\)"', text)
    edge = rf"[^{re.escape(separator)}\n]"
    bare = re.sub(rf"(?<!{edge})NA(?!{edge})", '""', "\0".join(pieces[::2]))
    pieces[::2] = re.sub(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:\d\d)", "T", bare).split("\0")
    return '"'.join(pieces)


def has_row_names(rows: list[Row], text: str, separator: str) -> bool:
    """Whether every row starts with a label that the header leaves out."""
    header, body = rows[0], [row for row in rows[1:] if row]
    if not body or any(len(row) != len(header) + 1 for row in body):
        return False
    labels = [str(row[0]) for row in body]
    if len(set(labels)) < len(labels) or all(row[-1] == "" for row in body):
        return False
    if not any(map(is_value, body[0])):  # the first line may be a title, and this the header
        return False
    if quotes_its_names(text, separator):
        return text.partition("\n")[2].startswith('"')
    # The extra cell may come from a decimal comma, or from a space within a name.
    return separator != "," and (separator != " " or all(map(str.isdigit, labels)))
