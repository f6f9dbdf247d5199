"""Simple ways in which a result is off on every input: by a sign, a factor, a square and so on."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from helpers.key import Case
from helpers.values import fault, numbers

Change = Callable[[np.ndarray, Any], np.ndarray]  # of the right result, given a count of rows
_ORDINALS = ["first", "second", "third", "fourth"]
_ROUNDING = 1e-12  # a result this much smaller than the others is really zero
_FEWEST_VALUES = 2  # any one number is some multiple of any other

_PLAIN: dict[str, Change] = {
    "has the right size but the opposite sign. Look for a subtraction the wrong way round, or a "
    "minus too many or too few.": lambda right, _: -right,
    "has the right size but has lost its sign.": lambda right, _: np.abs(right),
    "is the square of the right one. Is a root missing?": lambda right, _: right**2,
    "is the square root of the right one. Is there a root too many?": lambda right, _: right**0.5,
    "is one over the right one. Is a fraction upside down?": lambda right, _: 1 / right,
    "is one minus the right one.": lambda right, _: 1 - right,
    "is the log of the right one. `np.exp` undoes a log.": lambda right, _: np.log(right),
    "is `exp` of the right one.": lambda right, _: np.exp(right),
    "has the right values in the opposite order.": lambda right, _: right[..., ::-1],
    "has the right values, but sorted.": lambda right, _: np.sort(right),
}
_BY_COUNT: dict[str, Change] = {
    "is n times too large. Is there a sum where a mean belongs, or no division by n?": (
        lambda right, n: right * n
    ),
    "is n times too small. Is there a mean where a sum belongs, or a division too many?": (
        lambda right, n: right / n
    ),
    "is √n times too large.": lambda right, n: right * n**0.5,
    "is √n times too small.": lambda right, n: right / n**0.5,
}
_BY_ONE = (
    "is off by as much as n differs from n - 1. Check what you divide by, and any `ddof`.",
    [lambda right, n, p=power: right * (n / (n - 1)) ** p for power in (1, -1, 0.5, -0.5)],
)


def slip(cases: Sequence[Case], got: list[Any], right: list[Any], tolerance: float) -> str | None:
    """A sentence about how the results relate to the right ones, if one rule fits them all."""

    def agree(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
        return all(fault(a, b, tolerance) is None for a, b in zip(ours, theirs, strict=True))

    if agree(got, right):  # the fault lies elsewhere, as in a changed argument
        return None
    if not isinstance(right[0], tuple):
        found = _relation(cases, got, right, agree)
        return found and f"On every input, your result {found}"
    try:
        parts = [list(part) for part in zip(*got, strict=True)]
    except (TypeError, ValueError):
        return None
    wanted = [list(part) for part in zip(*right, strict=True)]
    if len(parts) != len(wanted):
        return None
    if all(map(agree, parts[::-1], wanted)):
        return "The values are right, but they come back in the opposite order."
    sentences = []
    for ordinal, ours, theirs in zip(_ORDINALS, parts, wanted, strict=False):
        found = "is right." if agree(ours, theirs) else _relation(cases, ours, theirs, agree)
        sentences += [f"On every input, your {ordinal} result {found}"] if found else []
    return " ".join(sentences) or None


def _relation(
    cases: Sequence[Case], got: list[Any], right: list[Any], agree: Callable[..., bool]
) -> str | None:
    try:
        got, right = [numbers(value) for value in got], [numbers(value) for value in right]
        ours, theirs = (np.concatenate([a.ravel() for a in side]) for side in (got, right))
    except (TypeError, ValueError):
        return None
    if ours.shape != theirs.shape or not np.isfinite(ours).all():
        return None
    if len(np.unique(theirs[theirs != 0].round(9))) < _FEWEST_VALUES or np.ptp(ours) == 0:
        return None
    sizes = [np.abs(value).max(initial=0) for value in got]
    sizes = [size if size > _ROUNDING * max(sizes) else max(sizes) for size in sizes]
    with np.errstate(all="ignore"):
        for sentence, change, counts in _rules(cases, ours, theirs):
            try:
                changed = list(map(change, right, counts))
            except (IndexError, ValueError):  # one number has no order
                continue
            # Each result is brought to a size of 1, since any two tiny numbers agree.
            if agree(
                *(
                    [a / size for a, size in zip(side, sizes, strict=True)]
                    for side in (got, changed)
                )
            ):
                return sentence
    return None


def _rules(
    cases: Sequence[Case], ours: np.ndarray, theirs: np.ndarray
) -> Iterator[tuple[str, Change, Sequence[Any]]]:
    yield from ((sentence, change, cases) for sentence, change in _PLAIN.items())
    largest = np.abs(theirs).argmax()
    factor, gap = ours[largest] / theirs[largest], np.mean(ours - theirs)
    advice = "Look for a constant that is missing, or one too many."
    yield f"is {factor:.4g} times the right one. {advice}", lambda right, _: factor * right, cases
    side = "high" if gap > 0 else "low"
    advice = " Check where your counting starts and stops." if abs(gap) == 1 else ""
    yield f"is too {side} by {abs(gap):.4g}.{advice}", lambda right, _: right + gap, cases
    for places in range(4):
        rounded = "is the right one, rounded. Return it with all its digits."
        yield rounded, lambda right, _, p=places: right.round(p), cases  # type: ignore[misc]
    cut = "has lost everything after the decimal point. An array of integers holds no fractions."
    yield cut, lambda right, _: np.trunc(right), cases
    if all(getattr(case[0], "shape", ()) for case in cases):
        counts = [np.float64(len(case[0])) for case in cases]
        rules = [*_BY_COUNT.items(), *((_BY_ONE[0], change) for change in _BY_ONE[1])]
        for sentence, change in rules:
            yield sentence.replace(" n ", " n (the number of rows) ", 1), change, counts
