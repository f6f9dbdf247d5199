"""Finding the columns that say when each row happened, and reading them as one."""

import calendar
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.own_data.columns import as_dates, as_numbers
from helpers.own_data.kinds import SEARCHED_ROWS, is_whole, words_in
from helpers.own_data.settings import Names, SettingError, columns_named
from helpers.own_data.text import listed

MONTHS = {name[:3].lower(): number for number, name in enumerate(calendar.month_name) if name}
PARTS = {
    "year": {"year", "yr"},
    "quarter": {"quarter", "qtr"},
    "month": {"month", "mon", "mnth", "mo"},
    "week": {"week", "wk"},
    "day": {"day"},
    "hour": {"hour", "hr"},
}
STEP_NAMES = {"t", "time", "timestamp", "date", "period", "step", "visit", "wave", "round"}
STEP_NAMES |= {"year", "quarter", "month", "week", "day", "months", "weeks", "days"}
FILLERS = {"no", "nr", "num", "number", "index", "id", "of", "the", "study"}
BEGINNINGS = {"birth", "born", "dob", "birthday", "birthdate", "built", "founded"}


@dataclass(frozen=True)
class Clock:
    """Where a table keeps its time.

    Attributes
    ----------
    parts
        A column for each role. The roles are "date", "number", "code" (such as 20240131 or
        2024Q1), and "year" with its finer parts.
    """

    parts: dict[str, str]

    @property
    def name(self) -> str:
        return " + ".join(self.parts.values())

    def merged(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, with one column of dates or numbers, called ``name``, in place of the parts."""
        is_ready = self.name in rows and (len(self.parts) > 1 or rows[self.name].dtype.kind == "M")
        if is_ready or not set(self.parts.values()) <= set(rows):
            return rows
        parts = {role: rows[name] for role, name in self.parts.items()}
        if "number" in parts:
            return rows
        when = _decoded(parts["code"]) if "code" in parts else _assembled(parts)
        return rows.drop(columns=list(self.parts.values())).assign(**{self.name: when})

    def moments(self, merged: pd.DataFrame) -> np.ndarray:
        """Each row's time as a number, which is missing if the row does not say."""
        return as_numbers(merged.reindex(columns=[self.name]))[:, 0]

    def step(self, merged: pd.DataFrame) -> float:
        """The usual time from one moment to the next."""
        return float(np.nanmedian(np.diff(np.unique(self.moments(merged)))))


def find_clock(table: pd.DataFrame, target: str, setting: Names, drop: list[str]) -> Clock | None:
    """The clock that the setting TIME names. If that is None, the one that the table shows.

    A column in ``drop`` can still be the clock, but is not joined to others to make one.
    """
    if setting is not None:
        names = columns_named(table, "TIME", setting)
        return _told(table, names, target) if names else None
    columns = [table[name] for name in table if name != target and table[name].nunique() > 1]
    columns = [column for column in columns if not BEGINNINGS & set(words_in(column.name))]
    joinable = [column for column in columns if column.name not in drop]
    by_kind = [
        [_single(column) for column in columns if column.dtype.kind == "M" or _is_code(column)],
        [_with_parts(c, [] if c.name in drop else joinable) for c in columns if _is_year(c)],
    ]
    for clocks in by_kind:
        if clocks := [clock for clock in clocks if _has_history(clock, table, target)]:
            return _latest(clocks, table)
    steps = [column for column in columns if _names_a_step(column)]
    for column in sorted(steps, key=pd.Series.nunique, reverse=True):
        if column.dtype.kind in "iuf":
            if _has_history(_single(column), table, target):
                return _single(column)
        elif column.nunique() > 12:
            raise SettingError(
                f"Does {column.name!r} say when each row happened? Values such as "
                f"{listed(column.dropna().unique()[:2])} cannot be put in order. If it does, write "
                "them in the file as 2024-01-31, or as numbers. If not, set TIME = False."
            )
    return None


def is_calendar_part(column: pd.Series) -> bool:
    """Whether a column's name says that its values are months, hours or the like."""
    return bool(_role(column) or {"weekday", "season"} & set(words_in(column.name)))


def _told(table: pd.DataFrame, names: list[str], target: str) -> Clock:
    columns = [table[name] for name in names]
    if len(columns) == 1:
        clock = _single(columns[0])
    else:
        usual = ["year", "month", "day", "hour"]
        roles = [
            "date" if column.dtype.kind == "M" else _role(column) or usual[min(k, 3)]
            for k, column in enumerate(columns)
        ]
        if len(set(roles)) < len(roles) or len({"date", "year"} & set(roles)) != 1:
            raise SettingError(
                f"TIME cannot make one date out of {listed(names)}. Name one column, or a year "
                'and its parts, such as ["year", "month"], or a date and an hour.'
            )
        clock = Clock(dict(zip(roles, names, strict=True)))
    if target in names or not _has_history(clock, table, target):
        others = [name for name in table if name != target and table[name].dtype.kind in "iufM"]
        raise SettingError(
            f"TIME {listed(names)} must hold dates or numbers, with at least 3 different values, "
            f"and cannot be the TARGET. Choose from: {listed(others)}."
        )
    return clock


def _single(column: pd.Series) -> Clock:
    role = "code" if column.dtype.kind == "O" or _is_code(column) else "number"
    return Clock({"date" if column.dtype.kind == "M" else role: str(column.name)})


def _has_history(clock: Clock, table: pd.DataFrame, target: str) -> bool:
    moments = pd.Series(clock.moments(clock.merged(table)))[table[target].notna().to_numpy()]
    return bool(moments.nunique() >= 3 and moments.notna().mean() > 0.5)


def _latest(clocks: list[Clock], table: pd.DataFrame) -> Clock:
    """A row is complete on its last date, as a sale is after the listing and the building."""
    times = pd.DataFrame({k: clock.moments(clock.merged(table)) for k, clock in enumerate(clocks)})
    is_last = (times.eq(times.max(axis=1), axis=0)).mean()
    if is_last.max() < 0.9 and times.corr("spearman").min(axis=None) < 0.9:
        raise SettingError(
            f"Which of {listed(clock.name for clock in clocks)} says when each row happened? "
            f"Set TIME to that column, as in TIME = {list(clocks[0].parts.values())}, or set "
            "TIME = False if you will not be predicting the future."
        )
    return clocks[is_last.idxmax()]


def _role(column: pd.Series) -> str | None:
    words = set(words_in(column.name))
    roles = [role for role, names in PARTS.items() if names & words]
    return roles[0] if len(roles) == 1 and "per" not in words else None


def _names_a_step(column: pd.Series) -> bool:
    words = set(words_in(column.name)) - FILLERS
    return len(words) == 1 and words <= STEP_NAMES


def _is_year(column: pd.Series) -> bool:
    if not is_whole(column):
        return False
    if _role(column) == "year":
        return _names_a_step(column) or column.min() >= 1000
    years = np.unique(column.dropna())
    return bool(years[0] >= 1900 and years[-1] <= 2100 and (np.diff(years) == 1).all())


def _with_parts(year: pd.Series, columns: list[pd.Series]) -> Clock:
    """A year, with the finer parts that the table holds too."""
    named = {_role(column): column for column in reversed(columns)}
    for before, column in zip(columns, columns[1:], strict=False):
        if before is year and set(column.dropna()) == set(range(1, 13)):
            named.setdefault("month", column)  # in any language
    parts = {"year": year}
    for role, most in [("month", 12), ("week", 53), ("quarter", 4)]:
        if role in named and _counted(named[role].dropna()).between(1, most).all():
            parts[role] = named[role]
            break
    days = {"month": 31, "year": 366}.get(list(parts)[-1], 0)  # up to 7, it may be a weekday
    if "day" in named and is_whole(named["day"]) and 7 < named["day"].max() <= days:
        parts["day"] = named["day"]
    if len(parts) == 1:
        return _single(year)
    return Clock({role: str(column.name) for role, column in parts.items()})


def _is_code(column: pd.Series) -> bool:
    """Whether a column writes dates as 20240131, 202401, 2024Q1, 2024-W05 or Jan-24."""
    values = column.dropna().head(SEARCHED_ROWS).drop_duplicates()
    if is_whole(values) and values.min() >= 190001:
        # 202401, 202402, 202403 could as well be serial numbers.
        is_dated = _names_a_step(column) or _role(column) or np.ptp(values) > 88
        return bool(is_dated and _decoded(values).notna().all())
    return column.dtype.kind == "O" and bool(_decoded(values).notna().all())


def _decoded(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column)
    text = pd.Series([str(value).removesuffix(".0").strip().lower() for value in values], dtype=str)
    year, gap = r"(?P<year>(?:19|20)\d\d)", r"[-/ ._]*"
    month = rf"(?P<month>0?[1-9]|1[0-2]|(?:{'|'.join(MONTHS)})[a-z]*)"
    patterns = [
        rf"{year}-?(?P<month>0[1-9]|1[0-2])-?(?P<day>0[1-9]|[12]\d|3[01])",
        rf"{year}{gap}m?{month}",
        rf"{year}{gap}q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4]){gap}{year}",
        rf"{year}{gap}w(?P<week>\d\d?)",
        rf"(?P<month>{'|'.join(MONTHS)})[a-z]*{gap}(?P<year>\d\d|\d{{4}})",
    ]
    parts = max(
        (text.str.extract(f"^{pattern}$") for pattern in patterns), key=lambda p: p.count().min()
    )
    return _assembled(dict(parts.items())).reindex(codes).set_axis(column.index)


def _counted(part: pd.Series) -> pd.Series:
    """A month, quarter or day as its number: "March", "Q3" and 3 all give 3."""
    if part.dtype.kind in "iuf":
        return part.astype(float)
    text = part.astype(str).str.lower()
    digits = text.str.extract(r"^\D*(\d+)", expand=False).astype(float)
    return digits.fillna(text.str[:3].map(MONTHS).astype(float))


def _assembled(parts: dict[str, pd.Series]) -> pd.Series:
    n = {role: _counted(part) for role, part in parts.items() if role != "date"}
    if "date" in parts:
        start = as_dates(parts["date"])
    else:
        year = n["year"].mask(n["year"] < 69, n["year"] + 2000)
        year = year.mask(year < 100, year + 1900)
        months = 12 * (year - 1970) + n.get("month", 3 * n.get("quarter", 1) - 2) - 1
        start = pd.Series(months.to_numpy().astype("datetime64[M]"), index=year.index)
    hours = 24 * (7 * (n.get("week", 1) - 1) + n.get("day", 1) - 1) + n.get("hour", 0)
    return start + pd.to_timedelta(hours, unit="h")
