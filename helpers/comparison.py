"""Do the frameworks give the same answer?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from matplotlib.axes import Axes

from helpers.cards import AlreadyShown, Card
from helpers.values import numbers

TOLERANCE = 1e-4  # in standard deviations of the response
OBJECTIVE_PERCENT = 0.1

# Each later line is thinner or more broken, so that all three show when they coincide.
FRAMEWORKS: dict[str, tuple[str, dict[str, Any]]] = {
    "sklearn": ("scikit-learn", {"color": "#E69F00", "linewidth": 7}),
    "keras": ("Keras", {"color": "#0072B2", "linewidth": 3, "linestyle": (0, (3, 2))}),
    "torch": ("PyTorch", {"color": "#000000", "linewidth": 1.2}),
}


@dataclass(frozen=True)
class Comparison(AlreadyShown):
    """Each framework's predictions, and its gap from the first framework's answer."""

    predictions: dict[str, np.ndarray]
    gaps: dict[str, float]
    agree: bool
    limit: float
    unit: str


def side_by_side(
    y: Any,
    *,
    x: Any = None,
    xlabel: str = "x",
    ylabel: str = "y",
    objectives: Mapping[str, Any] | None = None,
    **predictions: Any,
) -> Comparison:
    """Show two or three frameworks' predictions together, and say whether they agree.

    They agree when no two predictions for a row differ by more than 0.0001 standard deviations
    of ``y``. Disagreement is explained, not raised.

    Parameters
    ----------
    y
        The observed response.
    x
        The predictor to draw the fits against. Without it, predictions are drawn against ``y``.
    xlabel, ylabel
        The names of ``x`` and ``y``, with their units.
    objectives
        For a loss with corners (lasso, quantiles), the value that each framework reached, as
        ``{"sklearn": 1.5, ...}``. Descent settles slowly at a corner, so they then agree when
        these values are within 0.1%.
    **predictions
        Any two or three of ``sklearn``, ``keras`` and ``torch``: one prediction for each row of
        ``y``, in its units.

    Examples
    --------
    >>> side_by_side([1, 2, 4], sklearn=[1, 2, 3], torch=[1, 2, 3]).agree
    | Framework | ...
    True
    """
    y = numbers(y).ravel()
    if len(predictions) < 2 or not set(predictions) <= set(FRAMEWORKS):
        raise TypeError("Give at least two of sklearn=..., keras=... and torch=... predictions.")
    if objectives is not None and set(objectives) != set(predictions):
        raise TypeError(f"objectives needs exactly these keys: {', '.join(predictions)}.")
    if not np.isfinite(y).all() or len(set(y)) < 2:
        raise ValueError("y must vary and have no missing values: gaps are measured by its spread.")
    fits = {
        name: _per_row(name, predictions[name], y) for name in FRAMEWORKS if name in predictions
    }
    x = None if x is None else _per_row("x", x, y)

    with np.errstate(all="ignore"):  # a diverged fit is reported below
        if objectives is None:
            answers, limit, unit = np.array(list(fits.values())) / y.std(), TOLERANCE, "SD"
        else:
            reached = numbers([objectives[name] for name in fits]).reshape(-1, 1)
            answers, limit, unit = 100 * reached / (abs(reached).min() or 1), OBJECTIVE_PERCENT, "%"
        gaps = dict(zip(fits, np.abs(answers - answers[0]).max(axis=1).tolist(), strict=True))
        agree = bool(np.ptp(answers, axis=0).max() <= limit)
        comparison = Comparison(fits, gaps, agree, limit, unit)
        card = [_table(y, comparison), _verdict(y, comparison)]
    Card("right" if agree else "wrong", card).show()
    if get_ipython():
        _plot(x, y, comparison, xlabel, ylabel)
    return comparison


def _per_row(name: str, values: Any, y: np.ndarray) -> np.ndarray:
    array = numbers(values)
    if array.shape not in [y.shape, (*y.shape, 1)]:
        raise ValueError(f"{name} has shape {array.shape}; give one value per row of y, {len(y)}.")
    return array.ravel()


def _gap_title(comparison: Comparison) -> str:
    first = FRAMEWORKS[next(iter(comparison.gaps))][0]
    return f"{'Largest gap' if comparison.unit == 'SD' else 'Objective: gap'} from {first}"


def _table(y: np.ndarray, comparison: Comparison) -> str:
    # Rounding error differs between machines, so no cell shows it: it is only plotted.
    decimals = max(0, 2 - int(np.floor(np.log10(y.std()))))
    rows = [f"| Framework | RMSE | R² | {_gap_title(comparison)} |", "|:-|-:|-:|-:|"]
    for index, (name, fit) in enumerate(comparison.predictions.items()):
        mse, gap = np.mean((y - fit) ** 2), comparison.gaps[name]
        size = f"under {comparison.limit}" if gap <= comparison.limit else f"{gap:.2g}"
        cells = [FRAMEWORKS[name][0], f"{mse**0.5:,.{decimals}f}", f"{1 - mse / y.var():z.3f}"]
        cells.append(f"{size} {comparison.unit}".replace(" %", "%") if index else "")
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def _verdict(y: np.ndarray, comparison: Comparison) -> str:
    if comparison.unit == "SD":
        limit = f"on every row, to {TOLERANCE} standard deviations (SD) of the response"
    else:
        limit = f"on the value of the objective, to {OBJECTIVE_PERCENT}%"
    if comparison.agree:
        return f"✓ **They agree** {limit}."
    fits = np.array(list(comparison.predictions.values()))
    if not np.ptp(fits, axis=0).max() < 100 * y.std():
        advice = (
            "A gap this large means that training diverged, or that predictions were not turned "
            "back into the response's units. Lower the learning rate and standardise the inputs."
        )
    elif np.ptp(fits.mean(axis=1)) > y.std():
        advice = (
            "Even their averages differ. Were all the predictions turned back into the "
            "response's units? If they were, train for longer."
        )
    else:
        advice = (
            "Gradient descent may not have arrived. Check that all fit the same rows and columns, "
            "use every row in each step, standardise or whiten the inputs, then train for longer."
        )
    return f"✗ **They do not agree** {limit}. {advice}"


def _plot(
    x: np.ndarray | None, y: np.ndarray, comparison: Comparison, xlabel: str, ylabel: str
) -> None:
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), width_ratios=[3, 2])
    drawn = {name: fit for name, fit in comparison.predictions.items() if np.all(abs(fit) < 1e30)}
    rows = slice(None, None, 1 + len(y) // (3000 if x is not None else 600))  # more would be a blot
    if x is None:
        for name, fit in drawn.items():
            label, look = FRAMEWORKS[name]
            size = look["linewidth"] * 7 - 5
            left.scatter(fit[rows], y[rows], s=size, color=look["color"], label=label)
        left.set(xlabel=f"Predicted: {ylabel}", ylabel=f"Observed: {ylabel}")
    else:
        left.scatter(x[rows], y[rows], color="0.65", s=20 if len(y) < 1000 else 5)
        order = np.argsort(x)
        for name, fit in drawn.items():
            left.plot(x[order], fit[order], label=FRAMEWORKS[name][0], **FRAMEWORKS[name][1])
        left.set(xlabel=xlabel, ylabel=ylabel)
    left.set_title("The fits lie on top of each other" if comparison.agree else "The fits differ")
    if drawn:
        left.legend()
    _plot_gaps(right, comparison)
    plt.show()


def _plot_gaps(axes: Axes, comparison: Comparison) -> None:
    _, *others = comparison.gaps
    gaps = np.nan_to_num([comparison.gaps[name] for name in others], nan=1)
    labels = [FRAMEWORKS[name][0] for name in others]
    colours = [FRAMEWORKS[name][1]["color"] for name in others]
    axes.bar(labels, np.log10(gaps.clip(2e-9, 10)) + 9, bottom=-9, width=0.4, color=colours)
    limit = np.log10(comparison.limit)
    axes.axhline(limit, color="#D55E00", linestyle="--", label="limit for agreement")
    axes.set_yticks([-8, -6, -4, -2, 0], ["10⁻⁸", "10⁻⁶", "10⁻⁴", "10⁻²", "1"])
    axes.set(title=_gap_title(comparison), ylabel=f"Gap ({comparison.unit}, log scale)")
    axes.set(xlim=(-0.6, len(others) - 0.4), ylim=(-9, 1.2))
    axes.legend(loc="upper right")
