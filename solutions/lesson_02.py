"""Gradient descent."""

from collections.abc import Callable

import numpy as np

from helpers.key import Exercise, Notes, Quiz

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


TILT = Exercise(
    "02/tilt",
    tilt,
    cases=lambda: [(np.square, 3.0, 0.5), (np.exp, 1.0, 0.1), (np.cos, 2.0, 0.25)],
    mistakes=[halves_the_run, nudges_one_side, multiplies_by_h, subtracts_backwards],
    hints=[
        "You can call `f` like any function: `f(w + h)` is the height on the right.",
        "Divide the difference between the two heights by the distance between the two points.",
    ],
)


# Exercise 2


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
    ],
    hints=[
        "Raising `b` by a little raises every error by that much. What does that do to each `|d|`?",
        "`np.sign(error)` is +1 or -1. It takes the place of `2 * error` in the lesson's gradient.",
    ],
)

DIVERGING = Quiz(
    "02/diverging",
    "Your loss reads 12, 30, 95, 410 and 2200 over the first five steps. What do you try first?",
    {
        "More steps.": "Each step is making things worse, so more of them end in `nan`.",
        "A smaller learning rate.": "A loss that grows faster and faster means that each step "
        "overshoots by more than the last. Divide the rate by ten and look again.",
        "A start nearer the answer.": "Each step multiplies the distance from the answer by the "
        "same factor, wherever you start. A nearer start only delays the explosion.",
    },
    right="B",
)


# Exercise 3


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


def mends_the_slope(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> tuple[float, float]:
    """The slope's step is right now. The intercept's has the same fault."""
    w, b = 0.0, 0.0
    for _ in range(steps):
        error = b + w * x - y
        w, b = w - rate * 2 * np.mean(error * x), b - rate * 2 * np.sum(error)
    return w, b


def drops_the_two(x: np.ndarray, y: np.ndarray, rate: float, steps: int) -> tuple[float, float]:
    """Your steps are half as long as they should be. The 2 belongs in the gradient."""
    return fit_line(x, y, rate / 2, steps)


REPAIR_DESCENT = Exercise(
    "02/repair-descent",
    fit_line,
    starter=sums_the_loss,
    cases=lambda: [(X, Y, 0.05, 1), (X, Y, 0.05, 10), (*points(20), 0.05, 15)],
    mistakes=[sums_the_loss, mends_the_slope, drops_the_two],
    hints=[
        "If you listed every point twice, should the steps change? Do they?",
        "Compare the two updates with the formulas for the gradient. One word is wrong in each.",
    ],
)


# Exercise 4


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


ORIGINAL_UNITS = Exercise(
    "02/original-units",
    original_units,
    cases=lambda: [
        (1.0, 0.0, np.array([10.0, 20, 30]), np.array([25.0, 45, 65])),
        (0.5, 1.0, np.array([1.0, 3]), np.array([10.0, 30])),
        (-0.8, 0.2, *points(15)),
    ],
    mistakes=[inverts_the_ratio, stays_centred, ignores_b_z, adds_b_z_as_is],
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


# Exercise 5


def one_epoch(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """`range` with a step gives the first row of each batch. A slice that runs past the end just
    stops there, and `np.mean` divides by the rows that it really has, so the short last batch
    needs no special care."""
    w, b = 0.0, 0.0
    for first in range(0, len(x), batch_size):
        rows = slice(first, first + batch_size)
        error = b + w * x[rows] - y[rows]
        w = w - rate * 2 * np.mean(error * x[rows])
        b = b - rate * 2 * np.mean(error)
    return w, b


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


def pads_last(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """The last batch is short, and you still divided by `batch_size`. Average over the rows that
    it really has."""
    w, b = 0.0, 0.0
    for first in range(0, len(x), batch_size):
        rows = slice(first, first + batch_size)
        error = b + w * x[rows] - y[rows]
        w = w - rate * 2 * np.sum(error * x[rows]) / batch_size
        b = b - rate * 2 * np.sum(error) / batch_size
    return w, b


def takes_turns(x: np.ndarray, y: np.ndarray, rate: float, batch_size: int) -> tuple[float, float]:
    """You moved `w`, then used the new `w` to find the tilt along `b`. Work out both tilts at the
    same place, before you change either."""
    w, b = 0.0, 0.0
    for first in range(0, len(x), batch_size):
        rows = slice(first, first + batch_size)
        w = w - rate * 2 * np.mean((b + w * x[rows] - y[rows]) * x[rows])
        b = b - rate * 2 * np.mean(b + w * x[rows] - y[rows])
    return w, b


ONE_EPOCH = Exercise(
    "02/one-epoch",
    one_epoch,
    cases=lambda: [(X, Y, 0.05, 2), (X, Y, 0.05, 3), (*points(23), 0.1, 5), (*points(6), 0.1, 1)],
    mistakes=[drops_last, one_step, first_only, half_steps, pads_last, takes_turns],
    hints=[
        "`range(0, len(x), batch_size)` gives the position at which each batch starts.",
        "`x[first : first + batch_size]` is one batch. Work out its errors once, then update both "
        "`w` and `b` from them.",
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


def stops_one_short(x: np.ndarray, rate: float) -> int:
    """One step short: the distance is still just above 1%. Round up, not down."""
    return steps_needed(x, rate) - 1


def ignores_the_zig_zag(x: np.ndarray, rate: float) -> int:
    """Here the factor is negative, so the first step lands on the far side. That is not arriving:
    use the *size* of the distance."""
    return 1 if 2 * rate * np.mean(x**2) > 1 else steps_needed(x, rate)


def squares_the_mean(x: np.ndarray, rate: float) -> int:
    """The curvature is the mean of the squares, not the square of the mean."""
    return steps_needed(x.mean(keepdims=True), rate)


STEPS_NEEDED = Exercise(
    "02/steps-needed",
    steps_needed,
    cases=lambda: [(np.array([1.0, 3]), 0.05), (X, 0.001), (X, 0.12), (points(12)[0], 0.02)],
    mistakes=[stops_one_short, ignores_the_zig_zag, squares_the_mean],
    hints=[
        "The factor is `1 - 2 * rate * np.mean(x**2)`. What does a negative one do?",
        "Start with a distance of 1. Multiply by the factor's size until you are at or below 0.01, "
        "and count.",
    ],
)

NOTES = Notes(
    cut="Show the limit on the rate with the slider alone, and skip exercises 2 and 6.",
    explorers=[
        "Collect guesses for the best rate, then raise it slowly. Pause at 0.24, 0.275 and 0.28.",
        "Go from a batch of 1 up to 342 and watch the floor drop. Return to 1 and tick the box.",
    ],
    misconceptions=[
        "That more steps can rescue a run that diverges.",
        "That a smaller loss on standardised data means a better model.",
        "That the map's axes are `x` and `y`. They are the coefficients.",
    ],
    discussion=[
        "If a formula exists, why would anyone fit a line by gradient descent?",
        "A colleague's loss has stopped falling. How could you tell a canyon from a noise floor "
        "from the true bottom?",
    ],
)
