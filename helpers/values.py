"""Comparing and printing what a learner's function returns, whatever type it comes in."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def numbers(value: Any) -> np.ndarray:
    """Turn a number, list, array, Series, tensor or sparse matrix into an array of floats."""
    if isinstance(value, list | tuple | range):
        return np.array([numbers(item) for item in value])
    if hasattr(value, "detach"):
        value = value.detach().cpu().double().numpy()
    elif hasattr(value, "toarray"):
        value = value.toarray()
    # NumPy would quietly read None as NaN, "1.5" as 1.5 and 1+2j as 1.
    if value is None or np.asarray(value).dtype.kind in "USc":
        raise TypeError("expected real numbers")
    return np.asarray(value, dtype=float)


def not_finite(value: Any) -> bool:
    """Whether a value holds NaN or infinity. False for anything that is not numbers."""
    if isinstance(value, tuple):
        return any(map(not_finite, value))
    try:
        return not np.isfinite(numbers(value)).all()
    except (TypeError, ValueError):
        return False


def unchanged(now: Any, before: Any) -> bool:
    """Whether an argument still holds the data that it came with."""
    if isinstance(before, pd.DataFrame | pd.Series):
        return bool(before.equals(now))
    if isinstance(before, np.ndarray) and before.dtype.kind in "OU":
        return now.shape == before.shape and pd.Series(before.ravel()).equals(
            pd.Series(now.ravel())
        )
    if isinstance(before, np.ndarray) or hasattr(before, "detach"):
        return np.array_equal(numbers(now), numbers(before), equal_nan=True)
    if isinstance(before, list | tuple):
        return len(now) == len(before) and all(map(unchanged, now, before))
    if isinstance(before, dict):
        return unchanged(list(now.items()), list(before.items()))
    return not isinstance(before, str | int | float) or now is before or now == before


def fault(got: Any, expected: Any, tolerance: float) -> str | None:
    """Say what is wrong with ``got``: None if nothing, "" if only its values are off.

    The text is Markdown, so it never quotes the learner's own strings.
    """
    if isinstance(expected, Mapping):
        if not hasattr(got, "keys") or set(got.keys()) != set(expected):
            return f"Return a dictionary with the keys {', '.join(f'`{k!r}`' for k in expected)}."
        return fault(tuple(got[key] for key in expected), tuple(expected.values()), tolerance)
    if isinstance(expected, tuple):
        if getattr(got, "shape", None) == (1, len(expected)):  # one row of a library's table
            got = np.asarray(got)[0]
        if _length(got) != len(expected):
            return f"Return {len(expected)} things, separated by commas, in the order asked for."
        faults = (fault(g, e, tolerance) for g, e in zip(got, expected, strict=True))
        return next((found for found in faults if found is not None), None)
    if isinstance(expected, str):
        return None if isinstance(got, str) and got == expected else ""
    if isinstance(expected, list) and all(isinstance(item, str) for item in expected):
        if _length(got) is None or getattr(got, "ndim", 1) != 1:
            return "Return a list of names."
        return None if [str(item) for item in got] == expected else ""
    try:
        array = numbers(got)
    except (TypeError, ValueError):
        return "The answer should be numbers, and this cannot be read as a number or an array."
    return _numeric_fault(array, numbers(expected), tolerance)


def _length(value: Any) -> int | None:
    is_sequence = isinstance(value, list | tuple) or len(getattr(value, "shape", ())) > 0
    return len(value) if is_sequence and not hasattr(value, "toarray") else None


def _numeric_fault(got: np.ndarray, expected: np.ndarray, tolerance: float) -> str | None:
    if got.size == expected.size == 1 and 0 in (got.ndim, expected.ndim):
        got = got.reshape(expected.shape)
    if got.shape != expected.shape:
        return _shape_fault(got.shape, expected.shape)
    # An entry that should be zero is judged against its neighbours, as rounding error is.
    scale = np.max(np.abs(expected), where=np.isfinite(expected), initial=1.0)
    close = np.isclose(got, expected, rtol=tolerance, atol=tolerance * scale / 10, equal_nan=True)
    if close.all():
        return None
    if not_finite(got) and not not_finite(expected):
        return (
            "The result holds `nan` (not a number) or `inf`. Look for a division by zero, the log "
            "or root of a negative number, a missing value, or training steps that are too large."
        )
    if got.size <= 12:
        return ""
    at = tuple(np.argwhere(~close)[0].tolist())
    return f"The first difference is at `{list(at)}`: {got[at]:z.6g}, not {expected[at]:z.6g}."


def _shape_fault(got: tuple[int, ...], expected: tuple[int, ...]) -> str:
    if not expected:
        return f"That has shape `{got}`, but the answer is one number. Is a mean or a sum missing?"
    message = f"That has shape `{got}`, but the answer has shape `{expected}`."
    if got == (*expected, 1):
        return f"{message} `.ravel()` flattens a column."
    if got == expected[::-1]:
        return f"{message} Rows and columns have changed places."
    if len(expected) == 1 and got == expected * 2:
        return f"{message} Did a column `(n, 1)` meet a flat `(n,)`? That makes every pair."
    return message


def describe(value: Any) -> str:
    """A short, readable form of an argument or a result."""
    if isinstance(value, pd.DataFrame):
        return value.to_string(max_rows=8, max_cols=8, float_format=lambda v: f"{v:z.6g}")
    if isinstance(value, tuple):
        items = [describe(item) for item in value[:8]] + ["..."] * (len(value) > 8)
        return ",\n".join(items) if "\n" in "".join(items) else f"({', '.join(items)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{k!r}: {describe(v)}" for k, v in list(value.items())[:8]) + "}"
    if callable(value) and hasattr(value, "__name__"):
        return f"the function {value.__name__}"
    try:
        array = numbers(value)
    except (TypeError, ValueError):
        text = repr(value.tolist() if isinstance(value, np.ndarray | pd.Series) else value)
        return text if len(text) <= 300 else f"{text[:300]}..."
    text = np.array2string(
        array,
        separator=", ",
        threshold=30,
        max_line_width=sys.maxsize,
        formatter={"float_kind": lambda number: f"{number:z.6g}"},
    )
    return text.replace("\n", "") if array.ndim == 2 and array.shape[1] == 1 else text
