"""Do the frameworks give the same answer?"""

from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from matplotlib.axes import Axes

from helpers.cards import AlreadyShown, Card
from helpers.values import numbers

TOLERANCE = 1e-4  # in standard deviations of the response

# Each later line is thinner or more broken, so that all three show when they coincide.
FRAMEWORKS: dict[str, tuple[str, dict[str, Any]]] = {
    "sklearn": ("scikit-learn", {"color": "#E69F00", "linewidth": 7}),
    "keras": ("Keras", {"color": "#0072B2", "linewidth": 3, "linestyle": (0, (3, 2))}),
    "torch": ("PyTorch", {"color": "#000000", "linewidth": 1.2}),
}


@dataclass(frozen=True)
class Comparison(AlreadyShown):
    """Each framework's predictions, and its largest gap from another's in standard deviations."""

    predictions: dict[str, np.ndarray]
    gaps: dict[str, float]
    agree: bool


def side_by_side(
    y: Any, *, x: Any = None, xlabel: str = "x", ylabel: str = "y", **predictions: Any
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
    if not np.isfinite(y).all() or len(set(y)) < 2:
        raise ValueError("y must vary and have no missing values: gaps are measured by its spread.")
    fits = {
        name: _per_row(name, predictions[name], y) for name in FRAMEWORKS if name in predictions
    }
    x = None if x is None else _per_row("x", x, y)

    with np.errstate(over="ignore", invalid="ignore"):  # a diverged fit is reported below
        first = next(iter(fits.values()))
        gaps = {name: float(np.max(np.abs(fit - first)) / y.std()) for name, fit in fits.items()}
        widest = float(np.max(np.ptp(list(fits.values()), axis=0)) / y.std())
        comparison = Comparison(fits, gaps, widest <= TOLERANCE)
        card = [_table(y, comparison), _verdict(y, comparison, widest)]
    Card("right" if comparison.agree else "wrong", card).show()
    if get_ipython():
        _plot(x, y, comparison, xlabel, ylabel)
    return comparison


def _per_row(name: str, values: Any, y: np.ndarray) -> np.ndarray:
    array = numbers(values)
    if array.shape not in [y.shape, (*y.shape, 1)]:
        raise ValueError(f"{name} has shape {array.shape}; give one value per row of y, {len(y)}.")
    return array.ravel()


def _table(y: np.ndarray, comparison: Comparison) -> str:
    first = next(iter(comparison.gaps))
    rows = [f"| Framework | RMSE | R² | Largest gap from {FRAMEWORKS[first][0]} |", "|:-|-:|-:|-:|"]
    for name, fit in comparison.predictions.items():
        mse, gap = np.mean((y - fit) ** 2), comparison.gaps[name]
        # Rounding error differs between machines, so it is printed as a bound and only plotted.
        shown = (
            ""
            if name == first
            else f"under {TOLERANCE} SD"
            if gap <= TOLERANCE
            else f"{gap:.2g} SD"
        )
        rmse = np.format_float_positional(mse**0.5, precision=3, fractional=False, trim="-")
        rows.append(f"| {FRAMEWORKS[name][0]} | {rmse} | {1 - mse / y.var():z.3f} | {shown} |")
    return "\n".join(rows)


def _verdict(y: np.ndarray, comparison: Comparison, widest: float) -> str:
    limit = f"to {TOLERANCE} standard deviations (SD) of the response"
    if comparison.agree:
        return f"✓ **They agree** on every row, {limit}."
    if not widest < 100:
        advice = (
            "A gap this large means that training diverged, or that predictions were not turned "
            "back into the response's units. Lower the learning rate and standardise the inputs."
        )
    elif any(abs(fit.mean() - y.mean()) > y.std() for fit in comparison.predictions.values()):
        advice = (
            "One fit misses even the average. Were its predictions turned back into the "
            "response's units? If they were, train it for longer."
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
    rows = slice(None, None, 1 + len(y) // 3000)  # more dots than this add time but no information
    if x is None:
        for name, fit in drawn.items():
            label, look = FRAMEWORKS[name]
            size = look["linewidth"] * 7 - 5
            left.scatter(fit[rows], y[rows], s=size, color=look["color"], label=label)
        left.set(xlabel=f"Predicted: {ylabel}", ylabel=f"Observed: {ylabel}")
    else:
        left.scatter(x[rows], y[rows], color="0.65")
        order = np.argsort(x)
        for name, fit in drawn.items():
            left.plot(x[order], fit[order], label=FRAMEWORKS[name][0], **FRAMEWORKS[name][1])
        left.set(xlabel=xlabel, ylabel=ylabel)
    left.set_title("The fits lie on top of each other" if comparison.agree else "The fits differ")
    if drawn:
        left.legend()
    _plot_gaps(right, comparison.gaps)
    plt.show()


def _plot_gaps(axes: Axes, gaps: dict[str, float]) -> None:
    first, *others = gaps
    powers = np.log10(np.clip(np.nan_to_num([gaps[name] for name in others], nan=1), 2e-9, 1))
    labels = [FRAMEWORKS[name][0] for name in others]
    colours = [FRAMEWORKS[name][1]["color"] for name in others]
    axes.bar(labels, powers + 9, bottom=-9, width=0.4, color=colours)
    axes.axhline(np.log10(TOLERANCE), color="#D55E00", linestyle="--", label="limit for agreement")
    axes.set_yticks([-8, -6, -4, -2, 0], ["10⁻⁸", "10⁻⁶", "10⁻⁴", "10⁻²", "1"])
    axes.set(title=f"Largest gap from {FRAMEWORKS[first][0]}", ylabel="Gap (SD of the response)")
    axes.set(xlim=(-0.6, len(others) - 0.4), ylim=(-9, 1.2))
    axes.legend(loc="upper right")
