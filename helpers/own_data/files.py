"""Reading the learner's files and saving beside them, with short messages for what goes wrong."""

import inspect
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.own_data.saving import beside, save_csv
from helpers.own_data.settings import SettingError
from helpers.own_data.text import listed
from helpers.tables import read_table

_OPTIONS = list(inspect.signature(read_table).parameters)[1:]


def read(file: Any, options: Any) -> pd.DataFrame:
    """``read_table``, given the settings FILE and READ_OPTIONS."""
    if not isinstance(file, str | PathLike):
        raise SettingError(
            f'FILE must be the name of a file, such as "sales.csv", not a {type(file).__name__}.'
        )
    options = {} if options is None else options
    if not isinstance(options, dict) or not set(options) <= set(_OPTIONS):
        raise SettingError(
            f'READ_OPTIONS is {options!r}. It should look like {{"decimal": ","}}, with names '
            f"from: {listed(_OPTIONS)}."
        )
    try:
        return read_table(file, **options)
    except OSError as error:
        raise SettingError(f"FILE cannot be opened. {error}") from None
    except (ValueError, TypeError, LookupError) as error:
        raise SettingError(
            f"{Path(file).name} could not be read with READ_OPTIONS = {options!r}. {error}\n"
            'An argument such as decimal="," goes in READ_OPTIONS, as {"decimal": ","}.'
        ) from None


def read_like(
    file: Any, first: pd.DataFrame, options: Any, changes: dict[str, Any]
) -> pd.DataFrame:
    """Read another file as ``first`` was read, but for ``changes``. Its text columns stay text."""
    same = {
        name: value for name, value in (options or {}).items() if name not in ("skip_rows", "sheet")
    }
    same |= first.attrs["conventions"] | changes
    rows = read(file, same)
    # Codes such as 007 and 120 are text in one file, but 120 alone would pass for a number.
    texts = [name for name in rows if name in first and first[name].dtype.kind == "O"]
    if any(rows[name].dtype.kind != "O" for name in texts):
        rows = read(file, same | {"text": texts})
    return rows


def check_destination(path: Any) -> None:
    """Stop unless the setting SAVE_AS is None, or could name a CSV file."""
    if path is None or path == "":
        return
    if (
        not isinstance(path, str | PathLike)
        or not Path(path).name
        or Path(path).suffix.lower() in (".xlsx", ".xls")
    ):
        raise SettingError(
            f'SAVE_AS is {path!r}. It should be None, or a CSV file such as "predictions.csv".'
        )


def save(table: pd.DataFrame, predictions: pd.DataFrame, file: Any, path: Any) -> Path:
    """Save a table and its predictions at ``path``, or else under a name made from ``file``."""
    check_destination(path)
    path = path or f"{Path(file).stem}_predictions.csv"
    try:
        return save_csv(beside(table, predictions), path).resolve()
    except (OSError, ValueError) as error:
        raise SettingError(f"Cannot save as {str(path)!r}: {error}. Try another SAVE_AS.") from None
