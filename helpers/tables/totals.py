"""Rows that add up other rows, and so are not observations."""

import re
from collections.abc import Iterator

import numpy as np

from helpers.tables.candidates import Column
from helpers.tables.cells import as_text, quote
from helpers.tables.layout import Grid

_SUM = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale"
_TOTAL = re.compile(rf"(?:{_SUM})\b|.{{1,40}} total$", re.IGNORECASE)
_SUMMARY = re.compile(rf"(?:{_SUM}|average|mean):?", re.IGNORECASE)
_ROUNDING = 0.005  # the parts were rounded for show, so they miss their total a little


def without_totals(grid: Grid, notes: list[str]) -> Grid:
    """Drop each row that is labelled as a total and is one. Ask about a last row that is not."""
    labels = grid.cells[:, 0]
    if len(grid.names) > 1:
        labels = np.where(labels == "", grid.cells[:, 1], labels)
    named = {label for label in set(labels) if isinstance(label, str) and _TOTAL.match(label)}
    labelled = np.array([label in named for label in labels])
    totals = _confirmed(grid, labelled) if labelled.any() else labelled
    last, number = as_text(labels[-1]), grid.rows[-1]
    unconfirmed = not totals[-1] and _SUMMARY.fullmatch(last) and (labels == last).sum() == 1
    if (unconfirmed and len(grid.names) > 1) or _ends_in_bare_sums(grid):
        shown = next(cell for cell in grid.cells[-1] if cell != "")
        raise ValueError(
            f"Row {number}, with {quote(shown)}, may be a summary of the rows above it. "
            f"Pass skip_rows=[{number}] to leave it out, or skip_rows=[] to keep it."
        )
    if not totals.any():
        return grid
    notes.append(f"Left out {totals.sum()} total row(s), starting at row {grid.rows[totals][0]}.")
    return Grid(grid.names, grid.cells[~totals], grid.rows[~totals])


def _numbers(grid: Grid, position: int) -> Iterator[np.ndarray]:
    yield from Column("", grid.cells[:, position], grid.rows).number_readings().values()


def _confirmed(grid: Grid, labelled: np.ndarray) -> np.ndarray:
    """The labelled rows, if in some column each adds up the rows since the last, or all so far."""
    at = np.flatnonzero(labelled)
    for position in reversed(range(len(grid.names))):
        for values in _numbers(grid, position):
            so_far = np.where(labelled | ~np.isfinite(values), 0, values).cumsum()[at]
            sums = np.array([so_far, np.diff(so_far, prepend=0)])
            if np.isclose(sums, values[at], _ROUNDING, 0).any(axis=0).all() and so_far[-1]:
                return labelled
    return np.zeros_like(labelled)


def _ends_in_bare_sums(grid: Grid) -> bool:
    """Whether the last row has no label, and nothing but the sums of its columns."""
    if len(grid.rows) < 4 or grid.cells[-1, 0] != "":
        return False
    return all(
        any(v[-1] and np.isclose(np.nansum(v[:-1]), v[-1], 1e-9, 0) for v in _numbers(grid, i))
        for i in np.flatnonzero(grid.cells[-1] != "").tolist()
    )
