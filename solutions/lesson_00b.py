"""Arrays and tables."""

import numpy as np
import pandas as pd

from helpers.key import Case, Exercise, Notes, Quiz

MASK = Quiz(
    "00b/mask",
    "`x` is `np.array([1, 5, 2, 8])` and `y` is `np.array([10, 20, 30, 40])`. What is "
    "`y[x > 2].mean()`?",
    {
        "0.5": "That is `(x > 2).mean()`, the share of entries that pass. Here the test is used to "
        "pick from `y`. See *Picking from an array*.",
        "6.5": "That is the mean of the `x` values that pass. The test is on `x`, but the entries "
        "come from `y`. See *Picking from an array*.",
        "30": "The test passes in the second and fourth places, where `y` holds 20 and 40.",
    },
    right="C",
)

AXIS = Quiz(
    "00b/axis",
    "`X` has shape `(100, 3)` and `w` has shape `(3,)`. What are the shapes of `X.mean(axis=0)` "
    "and of `X @ w`?",
    {
        "`(3,)` and `(100,)`": "A mean for each column, and a weighted sum for each row.",
        "`(100,)` and `(100,)`": "`axis=0` names the direction that disappears, which is the 100 "
        "rows. See *Rows and columns*.",
        "`(3,)` and `(100, 3)`": "`X * w` would keep the shape. `@` also adds along each row. See "
        "*Rows and columns*.",
    },
    right="A",
)

GROUPBY = Quiz(
    "00b/groupby",
    "A DataFrame `birds` has 342 rows, of 3 species. What is "
    '`birds.groupby("species")["kg"].mean()`?',
    {
        "One number.": 'That would be `birds["kg"].mean()`. See *Tables with names*.',
        "Three numbers, labelled by species.": "The rows are split by species, and each group "
        "gets its mean.",
        "342 numbers, one for each bird.": "`mean` leaves one number for each group. See *Tables "
        "with names*.",
    },
    right="B",
)

# Exercise 1


def mean_near(x: np.ndarray, y: np.ndarray, at: float, width: float) -> float:
    """`np.abs(x - at)` is each bird's distance from the length that we asked about. Comparing it
    with `width` gives a mask, and since the birds are in the same order, it can pick from `y`."""
    near = np.abs(x - at) <= width
    return y[near].mean()


def looks_to_one_side(x: np.ndarray, y: np.ndarray, at: float, width: float) -> float:
    """Every bird with a shorter flipper got in, because a negative number is less than `width`.
    Drop the sign of `x - at` first."""
    return y[x - at <= width].mean()


def leaves_out_the_edge(x: np.ndarray, y: np.ndarray, at: float, width: float) -> float:
    """A bird that is exactly `width` away counts too. Use `<=`."""
    return y[np.abs(x - at) < width].mean()


def averages_the_lengths(x: np.ndarray, y: np.ndarray, at: float, width: float) -> float:
    """Those are the right birds, but you averaged their `x`. Use the mask on `y`."""
    return x[np.abs(x - at) <= width].mean()


def averages_the_mask(x: np.ndarray, y: np.ndarray, at: float, width: float) -> float:
    """The mean of a mask is the share of birds that pass. Put it in square brackets after `y`."""
    return np.mean(np.abs(x - at) <= width)


MEAN_NEAR = Exercise(
    "00b/mean-near",
    mean_near,
    cases=lambda: [
        (np.array([180.0, 198, 201, 202, 215]), np.array([3.0, 4, 4.5, 5.6, 6]), 200.0, 2.0),
        (np.arange(-9.0, 30), np.random.default_rng(0).normal(4, 3, 39), 3.2, 6.5),
        (np.linspace(0, 2, 41), np.random.default_rng(1).normal(4, 3, 41), 0.73, 0.31),
    ],
    mistakes=[looks_to_one_side, leaves_out_the_edge, averages_the_lengths, averages_the_mask],
    hints=[
        "First make an array that holds each bird's distance from `at`.",
        "`np.abs(x - at) <= width` is a mask. Pick from `y` with it, and take the mean.",
    ],
)

# Exercise 2


def rescale(X: np.ndarray) -> np.ndarray:
    """With `axis=0` there is a smallest and a largest value for each column, and broadcasting
    applies them to every row."""
    low, high = X.min(axis=0), X.max(axis=0)
    return (X - low) / (high - low)


def rescales_the_whole_table(X: np.ndarray) -> np.ndarray:
    """With no `axis`, `min` and `max` look through the whole table and give one number. Each
    column needs its own."""
    return (X - X.min()) / (X.max() - X.min())


def divides_by_the_largest(X: np.ndarray) -> np.ndarray:
    """Once the smallest value has been taken away, the largest is smaller too. Divide by the gap
    between the two."""
    return (X - X.min(axis=0)) / X.max(axis=0)


def loses_the_brackets(X: np.ndarray) -> np.ndarray:
    """Python divides before it subtracts. Put brackets round the top of the fraction."""
    return X - X.min(axis=0) / (X.max(axis=0) - X.min(axis=0))


RESCALE = Exercise(
    "00b/rescale",
    rescale,
    cases=lambda: [
        (np.array([[1.0, 10], [2, 50], [5, 30]]),),
        (np.random.default_rng(0).normal([0, 50, -3], [1, 9, 2], (7, 3)),),
    ],
    mistakes=[rescales_the_whole_table, divides_by_the_largest, loses_the_brackets],
    hints=[
        "`X.min(axis=0)` holds the smallest value of each column.",
        "Call those `low`, and the largest `high`. Then divide `X - low` by `high - low`.",
    ],
)

# Exercise 3


def top_group(table: pd.DataFrame, by: str, column: str) -> str:
    """The means are a Series whose labels are the groups' names, so `idxmax` gives a name."""
    means = table.groupby(by)[column].mean()
    return means.idxmax()


def returns_the_mean(table: pd.DataFrame, by: str, column: str) -> float:
    """That is the highest mean itself. `idxmax` gives its label."""
    return table.groupby(by)[column].mean().max()


def returns_the_position(table: pd.DataFrame, by: str, column: str) -> int:
    """`argmax` gives a position. `idxmax` gives the label that stands there."""
    return table.groupby(by)[column].mean().argmax()


def follows_the_top_row(table: pd.DataFrame, by: str, column: str) -> str:
    """That group holds the largest single value, but another is higher on average."""
    return table.loc[table[column].idxmax(), by]


def totals_each_group(table: pd.DataFrame, by: str, column: str) -> str:
    """That group has the largest total, which favours a group with many rows. Compare means."""
    return table.groupby(by)[column].sum().idxmax()


def grouped_tables() -> list[Case]:
    small = pd.DataFrame({"nest": list("aabccc"), "kg": [1.0, 6, 5, 4, 4, 4]})
    rng = np.random.default_rng(0)
    tables = [
        pd.DataFrame({"eggs": rng.lognormal(0, 1, 20), "site": rng.choice(list("pqrst"), 20)})
        for _ in range(20)
    ]
    return [(small, "nest", "kg"), *((table, "site", "eggs") for table in tables)]


TOP_GROUP = Exercise(
    "00b/top-group",
    top_group,
    grouped_tables,
    mistakes=[returns_the_mean, returns_the_position, follows_the_top_row, totals_each_group],
    hints=[
        "`by` and `column` already hold names, so they need no quotes: `table.groupby(by)`.",
        "`table.groupby(by)[column].mean()` is labelled by group. Which label has the largest?",
    ],
)

# Exercise 4


def best_guess(X: np.ndarray, y: np.ndarray, guesses: list[np.ndarray]) -> int:
    """Score every guess, then ask where the lowest score stands. Much of this course is that
    idea, with cleverer ways to make the guesses."""
    scores = np.array([np.abs(y - X @ w).mean() for w in guesses])
    return int(scores.argmin())


def returns_the_score(X: np.ndarray, y: np.ndarray, guesses: list[np.ndarray]) -> float:
    """That is the lowest score. `argmin` gives its position."""
    return min(np.abs(y - X @ w).mean() for w in guesses)


def keeps_the_signs(X: np.ndarray, y: np.ndarray, guesses: list[np.ndarray]) -> np.intp:
    """With their signs kept, the misses score best when the estimates are far too high. Take
    `np.abs` of them before the mean."""
    return np.argmin([(y - X @ w).mean() for w in guesses])


def lets_misses_cancel(X: np.ndarray, y: np.ndarray, guesses: list[np.ndarray]) -> np.intp:
    """You dropped the sign after the mean, when misses up and down had already cancelled. Drop it
    from each miss."""
    return np.argmin([abs((y - X @ w).mean()) for w in guesses])


def picks_the_worst(X: np.ndarray, y: np.ndarray, guesses: list[np.ndarray]) -> np.intp:
    """That guess has the highest score. The score measures misses, so lower is better."""
    return np.argmax([np.abs(y - X @ w).mean() for w in guesses])


def contests() -> list[Case]:
    guesses = [np.array([1.0, 0]), np.array([1.0, 1]), np.array([3.0, 2])]
    rng = np.random.default_rng(0)
    return [
        (np.array([[1.0, 2], [3, 1], [2, 2]]), np.array([3.0, 5, 4]), guesses),
        *(
            (rng.normal(0, 1, (5, 3)), rng.normal(0, 2, 5), list(rng.normal(0, 1, (8, 3))))
            for _ in range(40)
        ),
    ]


BEST_GUESS = Exercise(
    "00b/best-guess",
    best_guess,
    contests,
    mistakes=[returns_the_score, keeps_the_signs, lets_misses_cancel, picks_the_worst],
    hints=[
        "For one guess `w`, the estimates are `X @ w`, and the misses are `y` minus those.",
        "Collect `np.abs(y - X @ w).mean()` for each `w` in a list. `np.array` turns the list into "
        "an array, which has `argmin`.",
    ],
)

NOTES = Notes(
    cut="Set it as reading before the first class, for those who miss one of the three questions.",
    explorers=["Have the room work out the second row's result before you move the slider."],
    misconceptions=[
        "That `axis=0` gives a result for each row.",
        "That `dropna` or `assign` changes the table that it is called on.",
        "That a row's label is its position.",
    ],
    discussion=["Why would anyone want random numbers that are the same every time?"],
)
