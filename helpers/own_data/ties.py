"""What ties a table's rows together, and so which kinds of new row there are."""

from dataclasses import dataclass, field, replace

import pandas as pd

from helpers.own_data import screening, sentinels, subjects
from helpers.own_data.clock import Clock, find_clock
from helpers.own_data.kinds import is_counter
from helpers.own_data.leaks import Reasons
from helpers.own_data.screening import Screened
from helpers.own_data.settings import Names, SettingError, columns_named
from helpers.own_data.subjects import Subject
from helpers.own_data.text import label


@dataclass(frozen=True)
class Ties:
    """What ``examine`` found about the rows.

    Attributes
    ----------
    clock, subject
        When each row happened, and whose it is. Either may be None.
    series
        The columns that tell one series from another, if the table holds several.
    weighty
        The categories that matter, so that a level never seen could change the target.
    gap_codes
        For each column, the numbers that stand for a gap.
    has_copies
        Whether whole rows repeat more often than chance would have them.
    """

    clock: Clock | None = None
    subject: Subject | None = None
    series: list[str] = field(default_factory=list)
    weighty: list[str] = field(default_factory=list)
    gap_codes: dict[str, list[float]] = field(default_factory=dict)
    has_copies: bool = False

    @property
    def labels(self) -> list[str]:
        """The columns that only name the subject."""
        return self.subject.columns if self.subject and self.subject.is_label else []

    @property
    def times(self) -> list[str]:
        """The column of a tidy table that holds the time, if any does."""
        return [self.clock.name] if self.clock else []

    def tidy(self, rows: pd.DataFrame, anonymous: bool = False) -> pd.DataFrame:
        """Rows with gap codes as gaps, the time in one column, and no names if ``anonymous``."""
        coded = [name for name in self.gap_codes if name in rows]
        rows = rows.assign(**{n: rows[n].mask(rows[n].isin(self.gap_codes[n])) for n in coded})
        rows = self.clock.merged(rows) if self.clock else rows
        return rows.assign(**dict.fromkeys(self.labels, "anyone")) if anonymous else rows

    def __repr__(self) -> str:
        lines = []
        if self.subject:
            lines.append(f"Rows that share {self.subject} count as one subject (GROUP).")
        if self.clock:
            lines.append(f"Rows are placed in time by {self.clock.name!r} (TIME).")
        return "\n".join(lines or ["No subject or time is taken to tie the rows together."])


def examine(
    table: pd.DataFrame,
    target: str,
    *,
    drop: Names = None,
    keep: Names = None,
    categories: Names = None,
    group: Names = None,
    time: Names = None,
) -> tuple[Screened, Ties]:
    """Screen a table's columns, and find what ties its rows together.

    The keywords are lesson 19's settings. For ``group`` and ``time``, None means "look" and False
    means "there is none".

    Examples
    --------
    >>> from helpers import load
    >>> examine(load("co2"), "co2")[1]
    Rows are placed in time by 'date' (TIME).
    """
    screening.check_target(table, target)
    drop, keep = columns_named(table, "DROP", drop), columns_named(table, "KEEP", keep)
    kinds, groups = (
        columns_named(table, "CATEGORIES", categories),
        columns_named(table, "GROUP", group),
    )
    if target in groups:
        raise SettingError(f"GROUP cannot be the TARGET, {target!r}. Name the subject's column.")
    as_written = {*keep, *kinds, *groups}
    gaps = {
        n: nines for n in table if n not in as_written and (nines := sentinels.gap_codes(table[n]))
    }
    ties = Ties(gap_codes=gaps)
    ties = replace(ties, clock=find_clock(ties.tidy(table), target, time, drop))
    tidy = ties.tidy(table)
    if ties.clock:
        renamed = dict.fromkeys(ties.clock.parts.values(), ties.clock.name)
        drop, keep, groups = ([renamed.get(n, n) for n in names] for names in (drop, keep, groups))
        kinds = [name for name in kinds if name in tidy]
    labels = groups if len(groups) == 1 and groups[0] not in keep + ties.times else []
    found = screening.screen(
        tidy, target, drop=drop, keep=keep + ties.times, categories=kinds + labels
    )
    counters = [n for n in found.numbers if n in found.doubts and is_counter(found.rows[n])]
    if time is None and not ties.clock and counters:
        ties = replace(ties, clock=Clock({"number": counters[0]}))

    told = Subject(groups, is_label=bool(labels)) if groups else None
    ties = _with_subject(ties, found, target, told, look=group is None)
    found = replace(
        found,
        numbers=[name for name in found.numbers if name not in ties.labels],
        categories=found.categories + [name for name in found.numbers if name in ties.labels],
        doubts=screening.joined(found.doubts, _about_codes(table, found, target, gaps, keep)),
    )
    return found, ties


def _with_subject(
    ties: Ties, found: Screened, target: str, subject: Subject | None, look: bool
) -> Ties:
    rows, y = found.rows, found.rows[target].astype(float)
    # A name that is no predictor still ties its rows together.
    labels = found.categories + [name for name in found.set_aside if rows[name].dtype.kind == "O"]
    labels += [n for n in found.set_aside if n not in labels and subjects.is_named(rows[n])]
    left = subjects.unexplained(rows, y, found.numbers)
    shares = subjects.weighty(rows, left, labels)
    if subject:
        screening.check_groups(rows, subject.columns)
    elif look:
        numbers = [name for name in found.numbers if name not in ties.times]
        subject = subjects.find_subject(rows, y, numbers, labels, left, shares)
    ties = replace(ties, subject=subject)
    series = ties.labels
    if ties.clock and not rows.duplicated([ties.clock.name, *found.categories]).any():
        series = next(
            names
            for names in ([], ties.labels, *([name] for name in found.categories), found.categories)
            if not rows.duplicated([ties.clock.name, *names]).any()
        )
    return replace(
        ties,
        series=series,
        weighty=[name for name in shares if name in found.categories and name not in ties.labels],
        has_copies=subjects.is_copied(rows),
    )


def _about_codes(
    table: pd.DataFrame, found: Screened, target: str, gaps: dict[str, list[float]], keep: list[str]
) -> Reasons:
    doubts = {}
    for name in [target, *found.numbers]:
        if name not in keep and (value := sentinels.possible_code(found.rows[name])) is not None:
            doubts[name] = (
                f"{label(value)} recurs, far from the other values; if it is a code for a gap, "
                f'set READ_OPTIONS = {{"missing": [{value:.12g}]}}'
            )
    taken = {
        name: f"{' or '.join(f'{value:.12g}' for value in values)}, in "
        f"{table[name].isin(values).sum():,} of the rows, is taken as a code for a gap; "
        "if it is a real value, add the column to KEEP"
        for name, values in gaps.items()
        if name not in found.set_aside
    }
    return screening.joined(taken, doubts)
