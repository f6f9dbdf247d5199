"""Dates as people write them: ``2024-03-31``, ``31/03/2024 14:05``, ``March 31st, 2024``."""

import re

import numpy as np
import pandas as pd

from helpers.tables.cells import Shapes

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_FIELDS = {
    "Y": "(?P<year>9[09]{3})",
    "y": "(?P<year>9[09]{3}|[09]{2})",
    "m": "(?P<month>[09]{1,2})",
    "d": "(?P<day>[09]{1,2})(?:st|nd|rd|th)?",
    "b": f"(?P<name>{_MONTH})",
    "either": "(?P<first>[09]{1,2})(?P<gap>[-/.]) ?(?P<second>[09]{1,2})(?P=gap) ?",
}
_DAYS = [
    "{Y}(?P<gap>[-/.]){m}(?P=gap){d}",
    "{Y}年{m}月{d}日",
    r"(?!9\.[09]+\.[09][09]$|[09]+\.9\.[09][09]$){either}{y}",  # 1.2.10 is a version
    r"{d}\.?[-/ ]?{b}[-/, ]*{y}",
    "{b}[-/ ]{d}[-/, ]+{y}",
    "{Y}[-/ ]{b}[-/ ]{d}",
]
_MONTHS = ["{Y}-(?P<month>[09][09])", "{b}[-/ ]{Y}", "(?P<month>[09][09])/{Y}"]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>[09]{1,2}):(?P<minute>[09]{2})"
    r"(?::(?P<seconds>[09]{2}(?:\.[09]{1,9})?))? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|GMT|(?P<sign>[-+])(?P<zone_hour>[09]{2}):?(?P<zone_minute>[09]{2})?)?)?"
)
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in [_WEEKDAY + day.format(**_FIELDS) + _TIME for day in _DAYS]
    + [month.format(**_FIELDS) for month in _MONTHS]
]
_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_LAST_SHORT_YEAR = 68  # as in POSIX: 68 is 2068, and 69 is 1969
_LONGEST = 60


def spelling(shape: str) -> re.Match[str] | None:
    """Where a shape has its year, month and so on, or None if it is not a date."""
    if len(shape) > _LONGEST or "9" not in shape:
        return None
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _PATTERNS)), None)


def has_full_year(shape: str) -> bool:
    """Whether a shape is surely a day and a month in some order: 13-02-24 may be a code."""
    match = spelling(shape)
    return bool(match and "first" in match.groupdict() and len(match["year"]) == 4)


def values(texts: np.ndarray, shapes: Shapes, dayfirst: bool) -> np.ndarray:
    """The cells as dates, with NaT for each that is not a date in this order."""
    result = np.full(len(texts), np.datetime64("NaT", "us"))
    for code, rows in pd.Series(shapes.codes).groupby(shapes.codes).indices.items():
        if match := spelling(shapes.distinct[code]):
            result[rows] = _of_one_shape(texts[rows], match, dayfirst)
    return result


def _of_one_shape(texts: np.ndarray, match: re.Match[str], dayfirst: bool) -> np.ndarray:
    # One shape has each field at one position, so its digits can be read as a block.
    digits = texts.astype(str).view(np.int32).reshape(len(texts), -1) - ord("0")
    found = {name: text for name, text in match.groupdict().items() if text}

    def field(name: str, default: int = 0) -> np.ndarray:
        if name not in found:
            return np.full(len(texts), default)
        places = [place for place in range(*match.span(name)) if match.string[place] != "."]
        return digits[:, places] @ 10 ** np.arange(len(places), dtype=np.int64)[::-1]

    year, day = field("year"), field("day", 1)
    month = field("month", _NAMES.index(found.get("name", "jan")[:3].lower()) + 1)
    if len(found["year"]) == 2:
        year += np.where(year <= _LAST_SHORT_YEAR, 2000, 1900)
    if "first" in found:
        day, month = field("first"), field("second")
        day, month = (day, month) if dayfirst else (month, day)
    hour, minute = field("hour"), field("minute")
    microsecond = field("seconds") * 10**6 // 10 ** len(found.get("seconds", "")[3:])
    valid = (hour < (13 if "half" in found else 24)) & (minute < 60) & (microsecond < 60e6)
    if "half" in found:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    offset = (60 * field("zone_hour") + field("zone_minute")) * int(found.get("sign", "") + "1")

    start = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    date = start.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid &= (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
    valid &= (year >= 1500) & (year < 2500)  # a part number such as 4711-03 is no date
    time = ((60 * hour + minute - offset) * 60 * 10**6 + microsecond).astype("timedelta64[us]")
    return np.where(valid, date + time, np.datetime64("NaT", "us"))
