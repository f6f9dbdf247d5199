"""From the bytes of a CSV or TSV file to rows of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice

from bs4 import UnicodeDammit

from helpers.tables import limits, r_files
from helpers.tables.cells import Row, quote, tidy
from helpers.tables.layout import is_value
from helpers.tables.missing import is_marker

_SEPARATORS = "\t;|,"  # a tie goes to the earlier, since commas also occur within cells
_USUAL_ENCODINGS = ["utf-8", "cp1252"]
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 1_000_000


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    try:
        stated = [codecs.lookup(encoding).name] if encoding else []
    except LookupError:
        raise ValueError(f'encoding={encoding!r} is unknown. One example is "cp1250".') from None
    decoded = UnicodeDammit(data, stated, user_encodings=_USUAL_ENCODINGS)
    text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if stated:  # The library strips a byte-order mark itself, which renames the encoding.
        expected = used.startswith(stated[0].removesuffix("-sig"))
    else:
        expected = used.startswith(("utf", *_USUAL_ENCODINGS))
    if not expected or decoded.contains_replacement_characters or "\0" in text:
        raise ValueError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it as "
            '"CSV UTF-8", or pass its encoding, such as encoding="cp1250" or encoding="utf-16-le".'
        )
    if used == "cp1252" and not stated:
        notes.append("Read as Windows-1252. If letters look wrong, pass encoding=.")
    return text


def split(text: str, separator: str | None) -> tuple[list[Row], str | None]:
    """The rows, and the separator between their cells: None if there is one column."""
    text = tidy(text).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*(?=\n)', text, re.IGNORECASE):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _find_separator(text[:_SAMPLE_CHARACTERS])
    between = separator or "\0"
    limits.check_cells(text.count(between) + text.count("\n"))
    text = r_files.as_plain_csv(text, separator) if separator else text
    try:
        rows = _rows(text, between)
    except ValueError:  # Spaces after a closing quote, and R's \", break the rules but do no harm.
        mended = re.sub(f'" +(?={re.escape(between)}|\n|$)', '"', text).replace('\\"', '""')
        rows = _rows(mended, between)
    if rows and separator and r_files.has_row_names(rows, text, separator):
        rows[0].insert(0, "")
    return rows, separator


def _rows(text: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(list(map(str.strip, row)))
    except csv.Error as error:
        raise ValueError(
            f"Row {len(rows) + 1} has a quotation mark out of place, or a very long cell "
            f'({error}). In a quoted cell, write each " twice, and end the cell with one.'
        ) from None
    return rows


def _find_separator(sample: str) -> str | None:
    lines = list(islice(filter(str.strip, io.StringIO(sample)), _SAMPLE_LINES))
    lines = [line for line in lines if not line.startswith("# ")] or lines
    widths = {separator: _widths(lines, separator) for separator in _SEPARATORS}
    if r_files.quotes_its_names(sample, " ") and '" ' in "".join(lines[:2]).replace('\\"', ""):
        return " "
    best = max(_SEPARATORS, key=lambda separator: _regularity(widths[separator]))
    if not lines or widths[best][:1] > [1]:
        return best
    # The first line is in one piece: either a title, or the name of the only column.
    body = [line.strip() for line in lines[1:]]
    if all(is_value(line) or is_marker(line) for line in body):
        return None
    divided = sum(width > 1 for width in widths[best]) >= max(2, len(widths[best]) / 4)
    if not _is_spaced(lines):
        return best if divided else None
    if len(body[0].split()) > 2 and sum(map(is_value, body[0].split())) > 1:
        return " "
    raise ValueError(
        f"The line {quote(body[-1])} looks like several columns with spaces between them. "
        f'If it is, pass separator=" ". If not, pass separator={best if divided else ","!r}.'
    )


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces divide every line alike, with numbers from the second line on."""
    header, *body = (line.split() for line in lines)
    widths = {len(row) for row in body}
    regular = widths in ({len(header)}, {len(header) + 1}) and min(widths) > 1
    has_numbers = all(any(is_value(cell) or is_marker(cell) for cell in row) for row in body)
    return regular and has_numbers and not any(mark in lines[-1] for mark in "\t;|")


def _widths(lines: list[str], separator: str) -> list[int]:
    try:
        return [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    except csv.Error:
        return []


def _regularity(widths: list[int]) -> int:
    """A point for each line that is divided, and another if it has the commonest width."""
    counts = Counter(width for width in widths if width > 1)
    return counts.total() + max(counts.values(), default=0)
