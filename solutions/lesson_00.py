"""Start here."""

import numpy as np

from helpers.key import Exercise, Notes, Quiz

SHAPES = Quiz(
    "00/shapes",
    "`a` has shape `(100,)` and `b` has shape `(100, 1)`. What is `a - b`?",
    {
        "100 differences.": "That is what you would want, and `a - b.ravel()` gives it. As they "
        "stand, `a` acts as a row and `b` as a column, and NumPy stretches both.",
        "An error.": "If only. NumPy can stretch a row and a column to fit each other, so it does, "
        "without a word.",
        "A table of 100 by 100 differences.": "Every entry of `a` meets every entry of `b`. Take "
        "the mean of that and you get a believable, wrong number, as lesson 3 will show.",
    },
    right="C",
)


# Exercise 1


def centre(x: np.ndarray) -> np.ndarray:
    """`x.mean()` is one number, and NumPy takes it away from every entry. The result says how far
    each value lies above the average, and its own mean is zero."""
    return x - x.mean()


def subtracts_backwards(x: np.ndarray) -> np.ndarray:
    """The sizes are right and the signs are reversed. A value above the mean should come out
    positive, so which should be taken from which?"""
    return x.mean() - x


def returns_the_mean(x: np.ndarray) -> float:
    """That is the mean itself. Now take it away from `x`."""
    return x.mean()


def never_calls_mean(x: np.ndarray) -> np.ndarray:
    """A method such as `x.mean` does its work only when you call it, with brackets: `x.mean()`."""
    return x - x.mean


def subtracts_the_median(x: np.ndarray) -> np.ndarray:
    """You took away the *median*, the middle value. We want the mean, `x.mean()`."""
    return x - np.median(x)


def subtracts_three(x: np.ndarray) -> np.ndarray:
    """3 is the mean of the example, and other arrays have other means. Work it out from `x`."""
    return x - 3


def subtracts_the_total(x: np.ndarray) -> np.ndarray:
    """You took away the total. The mean is the total divided by the number of entries."""
    return x - x.sum()


def rounds_the_mean_down(x: np.ndarray) -> np.ndarray:
    """Your mean has lost its fraction. `//` rounds down, and `/` does not."""
    return x - x.sum() // len(x)


def divides_by_the_mean(x: np.ndarray) -> np.ndarray:
    """You divided by the mean. Take it away instead."""
    return x / x.mean()


def standardises(x: np.ndarray) -> np.ndarray:
    """You also divided by the standard deviation. That will be useful in lesson 2, but here we only
    take the mean away."""
    return centre(x) / x.std()


CENTRE = Exercise(
    "00/centre",
    centre,
    cases=lambda: [(np.array(x),) for x in ([1.0, 2, 6], [10.0, 20], [-3.5, 0, 8, 2.5])],
    mistakes=[
        subtracts_backwards,
        returns_the_mean,
        never_calls_mean,
        subtracts_the_median,
        subtracts_three,
        subtracts_the_total,
        rounds_the_mean_down,
        divides_by_the_mean,
        standardises,
    ],
    hints=[
        "`x.mean()` gives the mean, and you can subtract one number from a whole array.",
        "Start with `x`, subtract its mean, and `return` the result.",
    ],
)

NOTES = Notes(
    cut="Send this lesson out beforehand. In the room, do only the library check and the exercise.",
    explorers=["Ask for a show of hands on the best number of bends. Lesson 5 settles it."],
    misconceptions=[
        "That an operation on arrays of different shapes must give an error.",
    ],
    discussion=["What would you like to predict in your own work, and what could you measure?"],
)
