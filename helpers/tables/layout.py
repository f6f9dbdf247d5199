"""Finding the table among a file's rows: its header, and the titles and notes around it."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median_high

import numpy as np

from helpers.tables import dates, limits, numbers
from helpers.tables.cells import Cell, Row, as_text, quote, shapes_of
from helpers.tables.missing import is_marker

_SAMPLE_ROWS = 200
_NOTE = re.compile(
    r"[*†©¹²³]|# |```|\(?\d+ (rows|records)\b|(sources?|notes?|quelle)( ?:|\s)"
    r"|(generated|exported|printed|created|downloaded|copyright|end of)\b.",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells, with its columns' names and its rows' numbers in the file."""

    names: list[str]
    cells: np.ndarray
    rows: np.ndarray


def is_value(cell: Cell) -> bool:
    """Whether a cell looks like a number or a date."""
    if not isinstance(cell, str):
        return True
    (shape,) = shapes_of(np.array([cell], dtype=object)).distinct
    return "9" in shape.replace("0", "9") and bool(numbers.spelling(shape) or dates.spelling(shape))


def find_table(
    rows: list[Row], header_row: int | None, skip_rows: Collection[int] | None, notes: list[str]
) -> Grid:
    skipped = set(skip_rows or ())
    absent = sorted(number for number in skipped if not 1 <= number <= len(rows))
    notes += [f"skip_rows= names {n}, but the rows run from 1 to {len(rows)}." for n in absent]
    # From here on a row is known by its number, counted from 1 as a spreadsheet does.
    used = {
        n: row for n, row in enumerate(rows, 1) if row.count("") < len(row) and n not in skipped
    }
    if not used:
        raise ValueError("The file is empty.")
    if header_row is None:
        header_row = _find_header(used)
        notes += [_left_out(n, used[n], "a title") for n in used if n < header_row]
    elif header_row and header_row not in used:
        raise ValueError(f"header_row={header_row} is empty, or not in the file. Count from 1.")
    header: Row = used[header_row] if header_row else [""] * max(map(len, used.values()))
    body = {n: row for n, row in used.items() if n > header_row}
    if repeats := [n for n, row in body.items() if row == header and len(header) > 1]:
        notes += [_left_out(n, body.pop(n), "the header again") for n in repeats]
    if skip_rows is None:
        notes += [_left_out(n, body.pop(n), "a note") for n in _footnotes(body, header)]
    if not body:
        raise ValueError(f"There are no rows of data below the header in row {header_row}.")
    return _rectangle(header, body, notes)


def _filled(row: Row) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def _left_out(number: int, row: Row, reason: str) -> str:
    return f"Left out row {number} as {reason}: {quote(_filled(row)[0])}."


def _find_header(used: dict[int, Row]) -> int:
    order = list(used)[:_SAMPLE_ROWS]
    width = median_high(len(_filled(used[n])) for n in order[len(order) // 2 :])
    width = max(width, min(2, max(len(_filled(used[n])) for n in order)))
    for index, number in enumerate(order[:-1]):
        row, below = used[number], used[order[index + 1]]
        # A blank line sets a title apart, unless the whole file is spaced like that.
        steps = np.diff(order[index : index + 3])
        apart = len(steps) == 2 and steps[0] > steps[1]
        if _is_title(row, below, width, apart):
            continue
        if _is_data(row, below):
            raise ValueError(
                f"Row {number} should name the columns, but {quote(next(filter(is_value, row)))} "
                f"looks like data. Pass header_row={number} if it does name them, the number of "
                "the row that does, or header_row=0 if none does."
            )
        if len(_filled(row)) < len(_filled(below)) and not any(map(is_value, below)):
            if row[0] == "" and len(_filled(row)) == len(row) - 1 and len(row) == len(below):
                return number  # pandas and R leave the column of row labels unnamed
            raise ValueError(
                f"The names of the columns could be in row {number}, with {quote(_filled(row)[0])},"
                f" or in row {order[index + 1]}. Pass header_row={number} or "
                f"header_row={order[index + 1]}."
            )
        return number
    return order[0]


def _is_title(row: Row, below: Row, width: int, apart: bool) -> bool:
    filled = _filled(row)
    first = as_text(filled[0])
    names_below = not any(map(is_value, below)) and len(_filled(below)) >= width
    if first.startswith("# ") and (names_below or as_text(below[0]).startswith("#")):
        return True
    if (apart and names_below and (width > 1 or " " in first)) or (
        first.endswith(":") and len(filled) == 2 and (names_below or width > 2)
    ):
        return True
    if len(filled) == 1 and width > 1:
        return not (width == 2 and len(row) == 2 and any(map(is_value, _filled(below)[-1:])))
    narrow = len(filled) < width and any(map(is_value, filled)) and names_below
    return narrow or (len(filled) <= width / 2 and not _is_header(row, below))


def _is_header(row: Row, below: Row) -> bool:
    """Whether a word stands above a number or a date, in a row that is as long."""
    pairs = zip(row, below, strict=False)
    words = (b for a, b in pairs if not is_value(a) and not is_marker(as_text(a)))
    return len(_filled(below)) > len(below) / 2 and any(map(is_value, words))


def _is_data(row: Row, below: Row) -> bool:
    if _is_header(row, below):
        return False
    pairs = [(a, b) for a, b in zip(row, below, strict=False) if is_value(a)]
    years_as_names = all(_is_year(a) and is_value(b) and not _is_year(b) for a, b in pairs)
    return bool(pairs) and not years_as_names


def _is_year(cell: Cell) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", as_text(cell)))


def _footnotes(body: dict[int, Row], header: Row) -> list[int]:
    """The rows at the end that hold one remark each. The first must be plainly a remark."""
    tail, alone = [], len(_filled(header)) == 1
    for number in reversed(body):
        filled = _filled(body[number])
        labelled = len(filled) == 2 < len(header) and as_text(filled[0]).endswith(":")
        if (len(filled) > 1 and not labelled and not _is_comment(filled)) or is_value(filled[0]):
            break
        tail.append(number)
    tail.reverse()
    spaced = len(body) > 2 and all(n - 1 not in body for n in body)
    for index, number in enumerate(tail):
        text = as_text(_filled(body[number])[0])
        apart = number - 1 not in body and not spaced and not alone and " " in text
        if len(tail) - index < len(body) and (apart or _NOTE.match(text)):
            return tail[index:]
    return []


def _is_comment(filled: Row) -> bool:
    """Whether a row is one remark, which its own commas have cut into pieces."""
    return bool(re.match(r"# |(source|note)s?: ", as_text(filled[0]), re.IGNORECASE))


def _rectangle(header: Row, body: dict[int, Row], notes: list[str]) -> Grid:
    width = len(header)
    limits.check_cells(width * len(body))
    if len(body) > 1 and all(len(row) == width + 1 and row[-1] != "" for row in body.values()):
        raise ValueError(
            f"Every row has one cell more than the {width} that the header names. If the first "
            "labels the row, add a name for it to the header. If a cell contains the separator, "
            "put quotes round it. Or pass the right header_row= or separator=."
        )
    cells = np.full((len(body), width), "", dtype=object)
    short = []
    for index, (number, row) in enumerate(body.items()):
        if len(row) > width and (extra := _filled(row[width:])):
            raise ValueError(
                f"Row {number} has more cells than the {width} that the header names: "
                f"{quote(extra[0])} is left over. Put quotes round any cell that contains the "
                f"separator, or pass skip_rows=[{number}], or the right header_row= or separator=."
            )
        if len(row) < width and _filled(header[len(row) :]):
            short.append(number)
        cells[index, : len(row)] = row[:width]
    if short:
        notes.append(f"Filled {len(short)} short row(s) with gaps, starting at row {short[0]}.")
    kept = [i for i in range(width) if header[i] != "" or (cells[:, i] != "").any()]
    names = _distinct([" ".join(as_text(header[i]).split()) for i in kept])
    return Grid(names, cells if len(kept) == width else cells[:, kept], np.array(list(body)))


def _distinct(names: list[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats, sparing every real name."""
    reserved, result = set(names), dict[str, None]()
    counts = Counter[str]()
    for position, given in enumerate(names, 1):
        name = base = given or f"column_{position}"
        while name in result or (name != given and name in reserved):
            counts[base] += 1
            name = f"{base}_{counts[base] + 1}"
        result[name] = None
    return list(result)
