"""Gradient descent."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers.findings import Choice, Number
from helpers.key import Case, Exercise, Function, Lab, Notes, Quiz

Line = tuple[float, float]

X, Y = np.array([1.0, 2, 3, 4]), np.array([2.0, 4, 6, 8])


def points(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = rng.uniform(-1, 3, n)
    return x, 1 - 2 * x + rng.normal(0, 0.5, n)


# Exercise 1


def tilt(f: "Callable[[float], float]", w: float, h: float) -> float:
    """A slope is rise over run. The two points are `2 * h` apart. A one-sided nudge is thrown off
    by the bend in `f`; with a nudge to each side, the two effects cancel."""
    return (f(w + h) - f(w - h)) / (2 * h)


def halves_the_run(f: Callable[[float], float], w: float, h: float) -> float:
    """That is twice the slope. How far apart are `w - h` and `w + h`?"""
    return (f(w + h) - f(w - h)) / h


def nudges_one_side(f: Callable[[float], float], w: float, h: float) -> float:
    """That is the one-sided nudge from the lesson. Measure from `w - h`, not from `w`."""
    return (f(w + h) - f(w)) / h


def multiplies_by_h(f: Callable[[float], float], w: float, h: float) -> float:
    """`/ 2 * h` divides by 2 and then *multiplies* by `h`. Put brackets round `2 * h`."""
    return (f(w + h) - f(w - h)) / 2 * h


def subtracts_backwards(f: Callable[[float], float], w: float, h: float) -> float:
    """The sign is reversed. The rise is the height on the right minus the height on the left."""
    return -tilt(f, w, h)


def divides_one_height(f: Callable[[float], float], w: float, h: float) -> float:
    """Python divides before it subtracts, so only `f(w - h)` was divided. Put brackets round the
    whole rise."""
    return f(w + h) - f(w - h) / (2 * h)


def has_no_brackets(f: Callable[[float], float], w: float, h: float) -> float:
    """With no brackets, only `f(w - h)` is halved, and it is then *multiplied* by `h`. The rise
    needs a pair of brackets, and so does the run."""
    return f(w + h) - f(w - h) / 2 * h


def nudges_left(f: Callable[[float], float], w: float, h: float) -> float:
    """That is a one-sided nudge, from `w - h` to `w`. Go on to `w + h`."""
    return (f(w) - f(w - h)) / h


def rises_half_way(f: Callable[[float], float], w: float, h: float) -> float:
    """Your run spans both sides, but your rise starts at `w`. Start it at `w - h`."""
    return nudges_one_side(f, w, h) / 2


def stops_at_the_rise(f: Callable[[float], float], w: float, h: float) -> float:
    """That is the rise. A slope is the rise divided by the run."""
    return f(w + h) - f(w - h)


def halves_the_rise(f: Callable[[float], float], w: float, h: float) -> float:
    """You divided the rise by 2. The two points are `2 * h` apart."""
    return stops_at_the_rise(f, w, h) / 2


def adds_the_heights(f: Callable[[float], float], w: float, h: float) -> float:
    """You added the two heights. The rise is their difference."""
    return (f(w + h) + f(w - h)) / (2 * h)


TILT = Exercise(
    "02/tilt",
    tilt,
    cases=lambda: [
        (np.square, 3.0, 0.5),
        (np.exp, 1.0, 0.1),
        (np.cos, 2.0, 0.25),
        (np.exp, -0.5, 0.75),
    ],
    mistakes=[
        halves_the_run,
        nudges_one_side,
        multiplies_by_h,
        subtracts_backwards,
        divides_one_height,
        has_no_brackets,
        nudges_left,
        rises_half_way,
        stops_at_the_rise,
        halves_the_rise,
        adds_the_heights,
    ],
    hints=[
        "You can call `f` like any function: `f(w + h)` is the height on the right.",
        "Divide the difference between the two heights by the distance between the two points.",
    ],
)


DIVERGING = Quiz(
    "02/diverging",
    "Your loss reads 12, 30, 95, 410 and 2200 over the first five steps. What do you try first?",
    {
        "More steps.": "Each step is making things worse, so more of them end in `nan`.",
        "A smaller learning rate.": "A loss that grows faster and faster means that each step "
        "overshoots by more than the last. Divide the rate by ten and look again.",
        "A start nearer the answer.": "At this rate each step lands further from the answer than "
        "it began, wherever you start. A nearer start only delays the explosion.",
    },
    right="B",
)


def walk(
    x: np.ndarray,
    y: np.ndarray,
    rate: float,
    batches: Sequence[slice | np.ndarray],
    *,
    start: Line = (0, 0),
    pools: tuple[Function, Function] = (np.mean, np.mean),
    in_turn: bool = False,
) -> Line:
    """Take a step on each batch of rows. ``pools`` gather the rows' tilts along `w` and `b`."""
    w, b = start
    for rows in batches:
        error = b + w * x[rows] - y[rows]
        w = w - rate * 2 * pools[0](error * x[rows])
        b = b - rate * 2 * pools[1](b + w * x[rows] - y[rows] if in_turn else error)
    return w, b


EVERY_ROW = slice(None)


# Exercise 2


def fit_line(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> tuple[float, float]:
    """A sum is `n` times the mean, so summing multiplies the learning rate by the number of rows.
    With the mean, a rate that works on twenty rows also works on twenty million like them."""
    w, b = 0.0, 0.0
    for _ in range(steps):
        error = b + w * x - y
        w = w - rate * 2 * np.mean(error * x)
        b = b - rate * 2 * np.mean(error)
    return w, b


def sums_the_loss(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> tuple[float, float]:
    """Your steps still grow with the number of rows. That is the gradient of the *total* squared
    error, and we want the gradient of the mean."""
    w, b = 0.0, 0.0
    for _ in range(steps):
        error = b + w * x - y
        w = w - rate * 2 * np.sum(error * x)
        b = b - rate * 2 * np.sum(error)
    return w, b


def mends_the_slope(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """The slope's step is right now. The intercept's has the same fault."""
    return walk(x, y, rate, [EVERY_ROW] * steps, pools=(np.mean, np.sum))


def drops_the_two(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> tuple[float, float]:
    """Your steps are half as long as they should be. The 2 belongs in the gradient."""
    return fit_line(x, y, rate / 2, steps)


def mends_the_intercept(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """The intercept's step is right now. The slope's has the same fault."""
    return walk(x, y, rate, [EVERY_ROW] * steps, pools=(np.sum, np.mean))


def recomputes_the_error(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """The means are right, but you moved `w` and then used the new `w` to find the tilt along `b`.
    Both tilts should come from the same errors."""
    return walk(x, y, rate, [EVERY_ROW] * steps, in_turn=True)


def divides_twice(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """Your steps now *shrink* with the number of rows. `np.mean` already divides by it, so do not
    divide again."""
    return fit_line(x, y, rate / len(x), steps)


def divides_by_the_steps(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """You divided by the number of steps. A mean divides by the number of *rows*."""
    return sums_the_loss(x, y, rate / steps, steps)


def climbs(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """The means are right, but your steps go uphill. With the error as the prediction minus `y`,
    subtract the gradient."""
    return fit_line(x, y, -rate, steps)


def returns_after_one_step(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
    """That is one right step, however many are asked for. Are the updates inside the loop, and the
    `return` after it?"""
    return fit_line(x, y, rate, 1)


def with_the_rate_over(divisor: int) -> Function:
    def shrinks_the_steps(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> Line:
        """You shortened the steps by a fixed factor, which suits one size of table only. They still
        grow with the number of rows, because the gradient is a total and not a mean."""
        return sums_the_loss(x, y, rate / divisor, steps)

    return shrinks_the_steps


REPAIR_DESCENT = Exercise(
    "02/repair-descent",
    fit_line,
    starter=sums_the_loss,
    cases=lambda: [
        (X, Y, 0.05, 1),
        (X, Y, 0.05, 10),
        (*points(20), 0.05, 15),
        (*points(7), 0.02, 4),
    ],
    mistakes=[
        sums_the_loss,
        mends_the_slope,
        drops_the_two,
        mends_the_intercept,
        recomputes_the_error,
        divides_twice,
        divides_by_the_steps,
        climbs,
        returns_after_one_step,
        *map(with_the_rate_over, [2, 10, 20, 100]),
    ],
    hints=[
        "If you listed every point twice, should the steps change? Do they?",
        "Compare the two updates with the formulas for the gradient. One word is wrong in each.",
    ],
)


# Exercise 3


def original_units(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """One unit of `z` is `x.std()` of `x`, and one unit of `t` is `y.std()` of `y`, which converts
    the slope. For the intercept, use one known point: at the mean of `x`, `z` is 0, so the line's
    height is `y.mean() + y.std() * b_z`. Walk back from there to `x = 0`."""
    w = w_z * y.std() / x.std()
    b = y.mean() + y.std() * b_z - w * x.mean()
    return w, b


def inverts_the_ratio(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The ratio of standard deviations is upside down. A slope is in units of `y` per unit of
    `x`."""
    w = w_z * x.std() / y.std()
    return w, y.mean() + y.std() * b_z - w * x.mean()


def stays_centred(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The slope is right. Your intercept is the line's height at the *mean* of `x`, where `z` is 0.
    We want its height at `x = 0`."""
    return w_z * y.std() / x.std(), y.mean() + y.std() * b_z


def ignores_b_z(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """This is right only when `b_z` is 0. The whole line should be higher by `b_z` standard
    deviations of `y`."""
    return original_units(w_z, 0, x, y)


def adds_b_z_as_is(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The slope is right. `b_z` is in standard deviations of `y`, so it needs converting too."""
    w, b = original_units(w_z, 0, x, y)
    return w, b + b_z


def forgets_the_sd_of_x(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """Your slope is still per standard deviation of `x`. Make it per unit of `x`."""
    return original_units(w_z * x.std(), b_z, x, y)


def forgets_the_sd_of_y(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """Your slope is still in standard deviations of `y`. Convert that end of it too."""
    return original_units(w_z / y.std(), b_z, x, y)


def forgets_the_mean_of_y(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """The slope is right, but the whole line is too low by `y.mean()`. Standardising took that
    away, so add it back."""
    w, b = original_units(w_z, b_z, x, y)
    return w, b - y.mean()


def walks_the_wrong_way(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """The slope is right. To get from the mean of `x` back to 0, *subtract* the slope times that
    mean."""
    w, height = stays_centred(w_z, b_z, x, y)
    return w, height + w * x.mean()


def walks_back_with_w_z(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """The slope is right, but the intercept uses `w_z` where it needs that converted slope."""
    w, height = stays_centred(w_z, b_z, x, y)
    return w, height - w_z * x.mean()


def only_stretches_b_z(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """The slope is right. Standardising also *shifted* both `x` and `y`, so the intercept needs
    both of their means."""
    return w_z * y.std() / x.std(), b_z * y.std()


def treats_b_z_as_a_slope(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """The slope is right. An intercept is a height, so it does not convert as a slope does. Write
    out the prediction in terms of `x`, and set `x` to 0."""
    return w_z * y.std() / x.std(), b_z * y.std() / x.std()


def uses_sample_sds(w_z: float, b_z: float, x: np.ndarray, y: np.ndarray) -> Line:
    """You converted with `ddof=1`. The lesson standardised with plain `.std()`, and the way back
    must use the same."""
    return original_units(w_z, b_z * y.std(ddof=1) / y.std(), x, y)


ORIGINAL_UNITS = Exercise(
    "02/original-units",
    original_units,
    cases=lambda: [
        (1.0, 0.0, np.array([10.0, 20, 30]), np.array([25.0, 45, 65])),
        (0.5, 1.0, np.array([1.0, 3]), np.array([10.0, 30])),
        (-0.8, 0.2, *points(15)),
        (0.9, -0.3, np.array([180.0, 195, 220]), np.array([3500.0, 3800, 5300])),
    ],
    mistakes=[
        inverts_the_ratio,
        stays_centred,
        ignores_b_z,
        adds_b_z_as_is,
        forgets_the_sd_of_x,
        forgets_the_sd_of_y,
        forgets_the_mean_of_y,
        walks_the_wrong_way,
        walks_back_with_w_z,
        only_stretches_b_z,
        treats_b_z_as_a_slope,
        uses_sample_sds,
    ],
    hints=[
        "The prediction is `y.mean() + y.std() * (b_z + w_z * z)`. Write `z` in terms of `x`.",
        "Whatever multiplies `x` is the slope. Whatever is left when `x` is 0 is the intercept.",
    ],
)

SCALED_ERROR = Quiz(
    "02/scaled-error",
    "On standardised data the line's RMSE is 0.49. In lesson 1 it was 393. What has changed?",
    {
        "The model is 800 times more accurate.": "It is the very same line, and it misses each "
        "bird by the very same mass.",
        "The error is now a percentage: 49%.": "It is a share of the standard deviation of mass, "
        "not of a penguin's mass.",
        "Only the units.": "0.49 standard deviations of 801 g is about 393 g. Convert back before "
        "you compare two errors.",
    },
    right="C",
)

NOISE_FLOOR = Quiz(
    "02/noise-floor",
    "With batches of 8 and a fixed rate, the loss fell quickly and has wobbled round one level "
    "ever since. What would bring it lower?",
    {
        "Shrinking the rate.": "The wobble comes from each batch pulling its own way. Shorter "
        "steps average over more batches. Larger batches would help too.",
        "Ten times as many steps.": "The walk has already arrived. At a fixed rate it will jitter "
        "just as widely for ever.",
        "Smaller batches.": "Fewer rows give a noisier gradient, so the floor would rise.",
    },
    right="A",
)


# Exercise 4


def one_epoch(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """`range` with a step gives the first row of each batch, and `slice(a, b)` is `a:b` kept
    under a name. A slice that runs past the end just stops there, and `np.mean` divides by the
    rows that it really has, so the short last batch needs no special care."""
    w, b = 0.0, 0.0
    for first in range(0, len(x), batch_size):
        rows = slice(first, first + batch_size)
        error = b + w * x[rows] - y[rows]
        w = w - rate * 2 * np.mean(error * x[rows])
        b = b - rate * 2 * np.mean(error)
    return w, b


def dealt(n: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, n, size)]


def drops_last(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """The rows left over at the end were never used. They make a smaller, final batch."""
    whole = len(x) // batch_size * batch_size
    return one_epoch(x[:whole], y[:whole], rate, batch_size)


def one_step(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """That is a single step on all the rows. Update `w` and `b` after *each* batch."""
    return one_epoch(x, y, rate, len(x))


def first_only(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """You stopped after the first batch. Is the `return` inside the loop?"""
    return one_epoch(x[:batch_size], y[:batch_size], rate, batch_size)


def half_steps(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """Your steps are half as long as they should be. The gradient of a square has a 2 in it."""
    return one_epoch(x, y, rate / 2, batch_size)


def pads_last(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """The last batch is short, and you still divided by `batch_size`. Average over the rows that it
    really has."""
    return walk(x, y, rate / batch_size, dealt(len(x), batch_size), pools=(np.sum, np.sum))


def takes_turns(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You moved `w`, then used the new `w` to find the tilt along `b`. Work out both tilts at the
    same place, before you change either."""
    return walk(x, y, rate, dealt(len(x), batch_size), in_turn=True)


def sums_each_batch(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You stepped on each batch's *total* squared error, so larger batches take longer steps. Use
    its mean."""
    return walk(x, y, rate, dealt(len(x), batch_size), pools=(np.sum, np.sum))


def divides_by_every_row(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You divided by the number of rows in the whole table. Average over those in the batch."""
    return sums_each_batch(x, y, rate / len(x), batch_size)


def last_only(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """Only the last batch has counted. Are `w` and `b` set to 0 inside the loop, or updated only
    after it?"""
    return walk(x, y, rate, dealt(len(x), batch_size)[-1:])


def never_slices(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You take the right number of steps, but each uses all the rows. Work out the errors from the
    batch alone."""
    return fit_line(x, y, rate, math.ceil(len(x) / batch_size))


def steps_uphill(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """Your steps go uphill. With the error as the prediction minus `y`, subtract the gradient."""
    return one_epoch(x, y, -rate, batch_size)


def shuffles(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You shuffled the rows. That is usual in practice, but here take them in the order given."""
    order = np.random.default_rng(0).permutation(len(x))
    return one_epoch(x[order], y[order], rate, batch_size)


def evens_the_batches(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You shared the rows out evenly, as `np.array_split` does. Every batch but the last should
    hold exactly `batch_size`."""
    return counts_batches(x, y, rate, math.ceil(len(x) / batch_size))


def counts_batches(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """You made `batch_size` batches. It is the number of *rows* in each one."""
    return walk(x, y, rate, np.array_split(np.arange(len(x)), batch_size))


def slicing(batches: Callable[[int, int], list[slice]]) -> Function:
    def averages_no_rows(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
        """The likeliest source of your `nan` is the mean of an empty batch. Print where each slice
        starts and stops: the second should run from `batch_size` to twice that, and none should
        start beyond the last row."""
        return walk(x, y, rate, batches(len(x), batch_size))

    return averages_no_rows


def takes_a_batch_too_many(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
    """When the rows divide evenly you take one more batch, which is empty, and its mean is `nan`.
    Let `range` count in steps of `batch_size`, up to `len(x)`."""
    return walk(x, y, rate, dealt(len(x) + 1, batch_size))


def overlapping(count: Callable[[int, int], int]) -> Function:
    def overlaps(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
        """Your batches overlap, because each starts one row after the last. It should start
        `batch_size` rows after."""
        starts = range(count(len(x), batch_size))
        return walk(x, y, rate, [slice(first, first + batch_size) for first in starts])

    return overlaps


def starting_from(start: Line) -> Function:
    def starts_elsewhere(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> Line:
        """You set out from `w = -1`, as the lesson's walks did. Start from `w = b = 0`."""
        return walk(x, y, rate, dealt(len(x), batch_size), start=start)

    return starts_elsewhere


ONE_EPOCH = Exercise(
    "02/one-epoch",
    one_epoch,
    cases=lambda: [
        (X, Y, 0.05, 2),
        (X, Y, 0.05, 3),
        (*points(23), 0.1, 5),
        (*points(6), 0.1, 1),
        (X, Y, 0.05, 6),
    ],
    mistakes=[
        drops_last,
        one_step,
        first_only,
        half_steps,
        pads_last,
        takes_turns,
        sums_each_batch,
        divides_by_every_row,
        last_only,
        never_slices,
        steps_uphill,
        shuffles,
        evens_the_batches,
        counts_batches,
        takes_a_batch_too_many,
        slicing(lambda n, size: [slice(first, size) for first in range(0, n, size)]),
        slicing(lambda n, size: dealt(n * size, size)[::size]),
        slicing(lambda n, size: dealt(n * size, size)),
        overlapping(lambda n, size: n),
        overlapping(lambda n, size: n // size),
        overlapping(lambda n, size: math.ceil(n / size)),
        starting_from((-1, 0)),
        starting_from((-1, 1)),
    ],
    hints=[
        "`range(0, len(x), batch_size)` gives the position at which each batch starts.",
        "`x[first : first + batch_size]` is one batch. Work out its errors once, then update both "
        "`w` and `b` from them.",
    ],
)


# The lab

CARBON = {"husks": 35, "wood": 50, "charcoal": 80}
PRICE = {"husks": 60, "wood": 75, "charcoal": 135}


def fuels(element: str = "carbon") -> tuple[np.ndarray, np.ndarray]:
    table = helpers.load("biomass")
    return table[element].to_numpy(), table["hhv"].to_numpy()


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def correlation(element: str) -> float:
    x, y = fuels(element)
    return fit_line(standardised(x), standardised(y), 0.5, 1)[0]


def ranked_elements() -> list[str]:
    elements = helpers.load("biomass").columns.drop("hhv")
    return sorted(elements, key=lambda element: -abs(correlation(element)))


def best_element() -> Iterator[str]:
    """Its correlation with the heating value is the furthest from 0, so its line has the smallest
    error. A scatter plot of each element says the same."""
    yield ranked_elements()[0]


def takes_the_runner_up() -> Iterator[str]:
    """That one does tell her something, but another tells her far more. Plot the heating value
    against each of the five."""
    yield ranked_elements()[1]


def trusts_a_raw_slope() -> Iterator[str]:
    """Its line is steep in raw units, but only because this element varies so little. A slope does
    not say how closely the points follow the line. Compare the five on standardised data."""
    yield from ranked_elements()[2:]


ELEMENT = Choice(
    "02/lab-element",
    best_element,
    [takes_the_runner_up, trusts_a_raw_slope],
    hints=[
        "Draw the heating value against each element in turn. Which band is the narrowest?",
        "To put a number on it, standardise both columns and descend. That slope is the "
        "correlation.",
    ],
    options=["carbon", "hydrogen", "oxygen", "nitrogen", "sulfur"],
)


def descended(x: np.ndarray, y: np.ndarray) -> Line:
    return original_units(*fit_line(standardised(x), standardised(y), 0.25, 30), x, y)


def sound_lines() -> Iterator[Line]:
    """From every fuel, without the strays, from the commoner fuels, from a split, and by SGD."""
    from sklearn.linear_model import SGDRegressor

    x, y = fuels()
    w, b = descended(x, y)
    for kept in [x < 60, x < 95, *(np.abs(y - b - w * x) < miss for miss in [np.inf, 9, 5, 3, 2])]:
        yield descended(x[kept], y[kept])
    for seed in range(30):
        rows = np.random.default_rng(seed).permutation(len(x))[: len(x) * 3 // 4]
        yield descended(x[rows], y[rows])
    for seed in range(5):
        model = SGDRegressor(penalty=None, random_state=seed)
        model.fit(standardised(x).reshape(-1, 1), standardised(y))
        yield original_units(model.coef_[0], model.intercept_[0], x, y)


def stalled_lines() -> Iterator[Line]:
    for rate, steps in [*product([1e-4, 4e-4], [100, 1000]), (1e-4, 10_000), (3e-4, 10_000)]:
        yield fit_line(*fuels(), rate, steps)


def slopes() -> Iterator[float]:
    """One fuel, with 97% carbon and little heat, pulls the line down. It is sound to keep it, or
    to leave it out and say so."""
    return (w for w, _ in sound_lines())


def stalls_in_the_canyon() -> Iterator[float]:
    """That is where a descent on the raw percentages stalls. Its loss looks level, but the
    intercept has hardly left its start. More patience is not the cure: change the bowl."""
    return (w for w, _ in stalled_lines())


def reports_the_correlation() -> Iterator[float]:
    """That is the slope between the standardised columns, in SDs per SD. She needs it in MJ per kg
    for each percentage point."""
    yield correlation("carbon")


def reports_it_per_sd() -> Iterator[float]:
    """That is the rise for one *standard deviation* of the element, which is what a regressor
    behind a scaler learns. She needs the rise for one percentage point."""
    yield correlation("carbon") * fuels()[1].std()


def converts_upside_down() -> Iterator[float]:
    """That is in percentage points per MJ. Either the two SDs are the wrong way up, or the
    predictor and the response have changed places."""
    x, y = fuels()
    yield descended(y, x)[0]


SLOPE = Number(
    "02/lab-slope",
    slopes,
    [stalls_in_the_canyon, reports_the_correlation, reports_it_per_sd, converts_upside_down],
    hints=[
        "If the slope is enormous or `nan`, the walk diverged. If it changes when you take ten "
        "times as many steps, it had not arrived.",
        "Standardise both columns, descend at a rate of 0.25, and convert back as in exercise 3.",
    ],
    slack=0.008,
)


def heats_of_husks() -> Iterator[float]:
    """The fuels in the table with about as much carbon as the husks agree with the line."""
    yield from (b + w * CARBON["husks"] for w, b in sound_lines())
    x, y = fuels()
    yield y[np.abs(x - CARBON["husks"]) <= 2].mean()


def predicts_from_a_stalled_line() -> Iterator[float]:
    """That comes from a line whose intercept is still near 0, as it is when a descent on raw units
    stalls. Draw your line over the fuels: does it run below those with little carbon?"""
    return (b + w * CARBON["husks"] for w, b in stalled_lines() if b < 0.5)


def drops_the_intercept() -> Iterator[float]:
    """That is the slope times the husks' percentage. The intercept is 0 only in standardised
    units; in hers, it has to be worked out."""
    yield descended(*fuels())[0] * CARBON["husks"]


def leaves_it_standardised() -> Iterator[float]:
    """That is in standard deviations from the average fuel. Turn it back into MJ per kg."""
    x, _ = fuels()
    yield correlation("carbon") * (CARBON["husks"] - x.mean()) / x.std()


def feeds_in_a_raw_percentage() -> Iterator[float]:
    """The line was fitted to a standardised predictor, and you gave it the husks' percentage
    without taking the mean away. Treat a new value just as you treated the table's."""
    x, y = fuels()
    for spread in [1, x.std()]:
        yield y.mean() + y.std() * correlation("carbon") * CARBON["husks"] / spread


def never_converts_the_slope() -> Iterator[float]:
    """That is the standardised slope times the husks' percentage. That slope is in SDs per SD, so
    convert the line back to her units before you use it."""
    yield correlation("carbon") * CARBON["husks"]


HUSKS = Number(
    "02/lab-husks",
    heats_of_husks,
    [
        predicts_from_a_stalled_line,
        drops_the_intercept,
        leaves_it_standardised,
        feeds_in_a_raw_percentage,
        never_converts_the_slope,
    ],
    hints=[
        "The husks' percentage of your element is in `offers`.",
        "Standardise it with the table's mean and SD, use the line, and undo the standardising of "
        "the heat. A pipeline does this for you.",
    ],
    slack=0.2,
)


def best_offers() -> Iterator[str]:
    """It is neither the cheapest by the tonne nor the hottest, but it gives the most heat for each
    dollar."""
    for w, b in sound_lines():
        yield max(PRICE, key=lambda fuel: (b + w * CARBON[fuel]) / PRICE[fuel])


def buys_the_cheapest() -> Iterator[str]:
    """That is the cheapest tonne. But she is buying heat: how much of it does a dollar get her?"""
    yield min(PRICE, key=lambda fuel: PRICE[fuel])


def buys_the_hottest() -> Iterator[str]:
    """That gives the most heat from a tonne, and it also costs the most. Compare the offers on the
    two together."""
    yield max(CARBON, key=lambda fuel: CARBON[fuel])


OFFER = Choice(
    "02/lab-offer",
    best_offers,
    [buys_the_cheapest, buys_the_hottest],
    hints=[
        "Predict the heating value of all three.",
        "A tonne gives 1,000 times the heating value, in MJ. Divide that by its price.",
    ],
    options=list(PRICE),
)


def choose_a_fuel() -> tuple[str, float, float, str]:
    """Check the carbon: its correlation with the heating value is 0.92, and the next best is
    oxygen's -0.54. Expect 2.77 MJ per kg plus 0.339 for each percentage point, give or take 1.5.
    Buy the wood, which gives about 263 MJ for a dollar, against 244 for the husks and 222 for the
    charcoal. But the husks would win if they gave 1.5 MJ per kg more than the rule says, so burn a
    sample before you sign a long contract. One fuel with 97% carbon lies far below the line; we
    kept it, but it deserves a second test. The descent had finished, because on standardised data,
    where there is no canyon, ten times as many steps gave the same slope."""
    fuels = helpers.load("biomass")
    y = fuels["hhv"].to_numpy()
    t = (y - y.mean()) / y.std()

    def standardised_slope(x: np.ndarray, steps: int) -> float:
        z = (x - x.mean()) / x.std()
        w, b = 0.0, 0.0
        for _ in range(steps):
            error = b + w * z - t
            w = w - 0.25 * 2 * np.mean(error * z)
            b = b - 0.25 * 2 * np.mean(error)
        return w  # b stays at 0, since z and t both average 0

    for element in ["carbon", "hydrogen", "oxygen", "nitrogen", "sulfur"]:
        x = fuels[element].to_numpy()
        short, long = standardised_slope(x, 30), standardised_slope(x, 300)
        print(f"{element}: correlation {short:.3f} after 30 steps, {long:.3f} after 300")

    x = fuels["carbon"].to_numpy()
    w = standardised_slope(x, 30) * y.std() / x.std()
    b = y.mean() - w * x.mean()
    print(f"hhv = {b:.2f} + {w:.3f} × carbon, RMSE {np.sqrt(np.mean((b + w * x - y) ** 2)):.2f}")

    carbon = pd.Series({"husks": 35, "wood": 50, "charcoal": 80})
    price = pd.Series({"husks": 60, "wood": 75, "charcoal": 135})
    heat = b + w * carbon
    value = 1000 * heat / price
    print(pd.DataFrame({"MJ per kg": heat, "MJ per dollar": value}).round(1))

    fig, ax = plt.subplots()
    ax.scatter(x, y, color="0.7", label="fuels that were burnt")  # "0.7" is a light grey
    ax.plot(x, b + w * x, color="black", label="the rule")
    ax.scatter(carbon, heat, color="C1", s=120, label="husks, wood and charcoal")  # s is the size
    ax.set(title="Heat rises steadily with carbon, apart from a few strays")
    ax.set(xlabel="Carbon (% by weight)", ylabel="Heating value (MJ per kg)")
    ax.legend()
    plt.show()
    return "carbon", w, heat["husks"], str(value.idxmax())


LAB = Lab(
    "02/lab",
    choose_a_fuel,
    [ELEMENT, SLOPE, HUSKS, OFFER],
    checklist=[
        "A rule in her units, with its typical miss, and the offers compared by heat for a dollar.",
        "A labelled plot of the line over the fuels, and a word about the ones far from it.",
        "A better reason to trust the descent than that its loss had levelled off.",
    ],
    hints=[
        "Look before you descend: one scatter plot for each element will narrow the choice.",
        "The lesson's `gradient` and `descend` work on any two arrays. Try a rate, watch the loss, "
        "and remember what became of the millimetres.",
    ],
)


# Exercise 5


def mae_gradient(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """Where the squared error has `2 * error`, the absolute error has only the error's sign. A
    point that is missed by a mile pulls no harder than one missed by an inch, which is why this
    loss is hardly moved by a wild value of `y`."""
    direction = np.sign(b + w * x - y)
    return np.mean(direction * x), np.mean(direction)


def uses_squared_error(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """That is the gradient of the mean *squared* error. For the absolute error, only the sign of
    each miss counts, not its size."""
    error = b + w * x - y
    return 2 * np.mean(error * x), 2 * np.mean(error)


def points_downhill(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """Both signs are reversed. The error is the prediction minus `y`, so that raising `b` raises
    it."""
    along_w, along_b = mae_gradient(x, y, w, b)
    return -along_w, -along_b


def keeps_the_two(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """Both are twice too large. The 2 came from the square, and there is no square here."""
    along_w, along_b = mae_gradient(x, y, w, b)
    return 2 * along_w, 2 * along_b


def keeps_the_sizes(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """You used the size of each error, `|d|`. A tilt is how fast that size *changes*: +1 where the
    error is positive, and -1 where it is negative."""
    size = np.abs(b + w * x - y)
    return np.mean(size * x), np.mean(size)


def only_drops_the_two(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """That is half the gradient of the *squared* error, so big misses still pull harder. Here only
    the sign of each miss counts."""
    along_w, along_b = uses_squared_error(x, y, w, b)
    return along_w / 2, along_b / 2


def signs_the_product(x: np.ndarray, y: np.ndarray, w: float, b: float) -> Line:
    """The tilt along `b` is right. Along `w` you took the sign of `error * x`, which loses the size
    of `x`. Take the sign of the error alone, then multiply."""
    return mae_gradient(np.sign(x), y - w * x, 0, b)


def leaves_out_x(x: np.ndarray, y: np.ndarray, w: float, b: float) -> Line:
    """The tilt along `b` is right, but `w` needs its own. Raising `w` by a little raises each error
    by `x` times as much."""
    _, along_b = mae_gradient(x, y, w, b)
    return along_b, along_b


def averages_before_multiplying(x: np.ndarray, y: np.ndarray, w: float, b: float) -> Line:
    """Along `w` you multiplied two means. Multiply each sign by its own `x` first, then average."""
    _, along_b = mae_gradient(x, y, w, b)
    return along_b * x.mean(), along_b


def signs_the_mean(x: np.ndarray, y: np.ndarray, w: float, b: float) -> Line:
    """You took the sign after averaging, so each tilt is +1 or -1. Take the sign of each error
    first."""
    along_w, along_b = uses_squared_error(x, y, w, b)
    return np.sign(along_w), np.sign(along_b)


def sizes_the_product(x: np.ndarray, y: np.ndarray, w: float, b: float) -> Line:
    """You averaged sizes, so your tilts can never be negative. A tilt is how fast the size
    *changes*: +1 where the error is positive, and -1 where it is negative."""
    error = b + w * x - y
    return np.mean(np.abs(error * x)), np.mean(np.abs(error))


def ignores_negative_errors(x: np.ndarray, y: np.ndarray, w: float, b: float) -> Line:
    """Your negative errors count as 0, as they do in `error > 0`. They should count as -1."""
    above = b + w * x > y
    return np.mean(above * x), np.mean(above)


MAE_GRADIENT = Exercise(
    "02/mae-gradient",
    mae_gradient,
    cases=lambda: [(X, Y, 0.5, 2.0), (*points(9), 1.0, 0.0), (*points(31), -2.0, 1.3)],
    mistakes=[
        uses_squared_error,
        points_downhill,
        keeps_the_two,
        keeps_the_sizes,
        only_drops_the_two,
        signs_the_product,
        leaves_out_x,
        averages_before_multiplying,
        signs_the_mean,
        sizes_the_product,
        ignores_negative_errors,
    ],
    hints=[
        "Raising `b` by a little raises every error by that much. What does that do to each `|d|`?",
        "`np.sign(error)` is +1 or -1. It takes the place of `2 * error` in the lesson's gradient.",
    ],
)


# Exercise 6


def steps_needed(x: np.ndarray, rate: float) -> int:
    """Only the size of the factor matters: a negative one means landing on the other side. Try
    doubling `x` at a small rate, and the count falls about fourfold; try a rate just under the
    limit, and it is as slow as a tiny one."""
    factor = abs(1 - 2 * rate * np.mean(x**2))
    distance, steps = 1.0, 0
    while distance > 0.01:
        distance, steps = distance * factor, steps + 1
    return steps


def steps_with(curvature: float, rate: float) -> int:
    return steps_needed(np.ones(1), rate * curvature)


def exact_steps(x: np.ndarray, rate: float) -> float:
    return np.log(0.01) / np.log(abs(1 - 2 * rate * np.mean(x**2)))


def stops_one_short(x: np.ndarray, rate: float) -> int:
    """One step short: the distance is still just above 1%. Count the step that crosses the line too
    or, if you used logs, round up."""
    return steps_needed(x, rate) - 1


def ignores_the_zig_zag(x: np.ndarray, rate: float) -> int:
    """Here the factor is negative, so the first step lands on the far side. That is not arriving:
    use the *size* of the distance."""
    return 1 if 2 * rate * np.mean(x**2) > 1 else steps_needed(x, rate)


def squares_the_mean(x: np.ndarray, rate: float) -> int:
    """The curvature is the mean of the squares, not the square of the mean."""
    return steps_needed(x.mean(keepdims=True), rate)


def rounds_to_the_nearest(x: np.ndarray, rate: float) -> int:
    """You rounded to the nearest step, which sometimes stops just above 1%. Always round up."""
    return round(exact_steps(x, rate))


def never_rounds(x: np.ndarray, rate: float) -> float:
    """The distance reaches 1% part of the way through a step. Round up to a whole number."""
    return exact_steps(x, rate)


def leaves_out_the_two(x: np.ndarray, rate: float) -> int:
    """Your factor is `1 - rate * c`. The gradient of a square brings a 2 with it."""
    return steps_needed(x, rate / 2)


def sums_the_squares(x: np.ndarray, rate: float) -> int:
    """Your curvature is the *sum* of the squares. The loss is a mean, and so is its curvature."""
    return steps_with(np.sum(x**2), rate)


def never_squares(x: np.ndarray, rate: float) -> int:
    """Your curvature is the mean of `x`. It should be the mean of its squares."""
    return steps_with(x.mean(), rate)


def keeps_the_intercept(x: np.ndarray, rate: float) -> int:
    """You used the steeper curvature of the bowl for `w` *and* `b`. With no intercept there is only
    one, the mean of `x**2`."""
    steep = np.linalg.eigvalsh([[np.mean(x**2), x.mean()], [x.mean(), 1]]).max()
    return steps_with(steep, rate)


def watches_the_loss(x: np.ndarray, rate: float) -> int:
    """After that many steps the distance is at 10%, and only its square is at 1%. The distance
    itself must get down to 0.01."""
    return math.ceil(exact_steps(x, rate) / 2)


def logs_a_negative_factor(x: np.ndarray, rate: float) -> int:
    """When the walk zig-zags the factor is negative, and has no log. Only its *size* matters."""
    return math.ceil(np.log(0.01) / np.log(1 - 2 * rate * np.mean(x**2)))


def leaves_the_domain(x: np.ndarray, rate: float) -> int:
    """`math.log` refuses a negative number, and the factor is negative when the walk zig-zags. Only
    its *size* matters."""
    return math.ceil(math.log(0.01, 1 - 2 * rate * np.mean(x**2)))


def bowls() -> list[Case]:
    # A learner's loop never ends if its factor is 1 or more in size. So the zig-zags have one row,
    # and the other rates are low enough to converge even with a sum in place of the mean.
    cases = [(np.array([1.0, 3]), 0.04), (X, 0.001), (np.array([3.0]), 0.08)]
    cases += [(np.array([5.0]), 0.038), (np.array([2.0]), 0.1245), (np.array([-1.0, 4]), 0.03)]
    rng = np.random.default_rng(2)
    for _ in range(25):
        x = rng.uniform(1, 4, rng.integers(2, 6)).round(1)
        cases.append((x, round(rng.uniform(0.1, 0.9) / np.sum(x**2), 4)))
    return [case for case in cases if 0.02 < exact_steps(*case) % 1 < 0.98]


STEPS_NEEDED = Exercise(
    "02/steps-needed",
    steps_needed,
    cases=bowls,
    mistakes=[
        stops_one_short,
        ignores_the_zig_zag,
        squares_the_mean,
        rounds_to_the_nearest,
        never_rounds,
        leaves_out_the_two,
        sums_the_squares,
        never_squares,
        keeps_the_intercept,
        watches_the_loss,
        logs_a_negative_factor,
        leaves_the_domain,
    ],
    hints=[
        "The factor is `1 - 2 * rate * np.mean(x**2)`. What does a negative one do?",
        "Start with a distance of 1. Multiply by the factor's size until you are at or below 0.01, "
        "and count.",
    ],
)

NOTES = Notes(
    cut="Check the gradient's formula against the nudges without deriving it, and leave exercises "
    "1 and 4 as homework.",
    explorers=[
        "Collect guesses for the best rate, then raise it slowly. Pause at 0.24, 0.275 and 0.28.",
        "Go from a batch of 1 up to 342 and watch the floor drop. Return to 1 and tick the box.",
    ],
    misconceptions=[
        "That more steps can rescue a run that diverges.",
        "That a smaller loss on standardised data means a better model.",
        "That the map's axes are `x` and `y`. They are the coefficients.",
        "That a level loss proves convergence. In the lab, raw percentages stall at a slope near "
        "0.39, with a line that looks plausible.",
    ],
    discussion=[
        "If a formula exists, why would anyone fit a line by gradient descent?",
        "A colleague's loss has stopped falling. How could you tell a canyon from a noise floor "
        "from the true bottom?",
    ],
)
