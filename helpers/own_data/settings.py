"""Stopping with a short message when a setting is wrong, or is needed."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Literal

import pandas as pd

from helpers.own_data.text import listed

Names = str | Sequence[str] | Literal[False] | None


class SettingError(ValueError):
    """A problem that the learner mends in the settings. Jupyter shows only its message."""

    def _render_traceback_(self) -> list[str]:
        return [f"Stopped. {self}"]


def columns_named(table: pd.DataFrame, setting: str, given: object) -> list[str]:
    """The columns that a setting names, as a list."""
    if given is None or given is False:
        return []
    if isinstance(given, dict) or not isinstance(given, Collection):
        raise SettingError(
            f"{setting} must name columns, in quotation marks, but it is {given!r}. "
            f"Choose from: {listed(table)}."
        )
    names = [given] if isinstance(given, str) else list(given)
    for name in names:
        if not isinstance(name, str) or name not in table.columns:
            known = {str(column).casefold(): column for column in table}
            close = get_close_matches(str(name).casefold(), known, n=1)
            guess = f" Did you mean {known[close[0]]!r}?" if close else ""
            raise SettingError(
                f"{setting} names {listed([name])[:200]}, but the table has no such column.{guess} "
                f"Choose from: {listed(table)}."
            )
    return list(dict.fromkeys(names))


def check_model(given: object, names: Collection[str]) -> None:
    """Stop unless ``given`` is None or one of the models' names."""
    if given is not None and not (isinstance(given, str) and given in names):
        raise SettingError(f"MODEL is {given!r}. Choose None, or one of: {listed(names)}.")
