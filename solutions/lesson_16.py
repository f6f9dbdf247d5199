"""Accuracy and scale."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def table(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """A design matrix with its column of ones, and a response."""
    rng = np.random.default_rng(n)
    X = np.column_stack([np.ones(n), rng.normal(5, 2, (n, p)) * 10.0 ** np.arange(p)])
    return X, X @ 0.2 ** np.arange(p + 1) + rng.normal(size=n)


DIGITS = Quiz(
    "16/digits",
    "A design matrix has a condition number of 100,000, and the model fits closely. Working with "
    "16 digits, about how many correct digits can you expect from the normal equations?",
    {
        "16, because the formula is exact.": "It is exact on paper. In a computer every product "
        "is rounded, and nearly collinear columns magnify that rounding.",
        "11": "That is what QR would keep: 16 less 5. The normal equations work with the matrix "
        "multiplied by itself, which has a worse condition number.",
        "6": "Multiplying the matrix by itself squares the condition number, to ten powers of "
        "ten. That leaves about 16 less 10.",
        "None": "That takes a condition number near 100 million, whose square uses up all 16.",
    },
    right="C",
)


# Exercise 1


def digits_at_risk(X: np.ndarray) -> float:
    """With every column of length 1, what is left of the condition number comes from overlap
    between the columns. `np.linalg.cond` gives the same ratio in one call. Filip scores nearly 10,
    which is why QR keeps only about half of its 16 digits."""
    scaled = X / np.linalg.norm(X, axis=0)
    singular_values = np.linalg.svd(scaled, compute_uv=False)
    return np.log10(singular_values.max() / singular_values.min())


def leaves_the_units_in(X: np.ndarray) -> float:
    """That is the condition number of the table as it came, which changes with its units. Divide
    each column by its own length first. `np.linalg.norm` needs `axis=0` for that."""
    return np.log10(np.linalg.cond(X))


def scales_the_rows(X: np.ndarray) -> float:
    """You gave each *row* a length of 1. Lengths of columns are taken along `axis=0`."""
    return np.log10(np.linalg.cond(X / np.linalg.norm(X, axis=1, keepdims=True)))


def takes_the_natural_log(X: np.ndarray) -> float:
    """`np.log` is the natural logarithm. Digits are powers of ten, so use `np.log10`."""
    return digits_at_risk(X) * np.log(10)


def squares_the_condition(X: np.ndarray) -> float:
    """That is twice the answer: it is what the normal equations would lose. Take the singular
    values of the scaled table itself, not of `X.T @ X`."""
    return 2 * digits_at_risk(X)


DIGITS_AT_RISK = Exercise(
    "16/digits-at-risk",
    digits_at_risk,
    cases=lambda: [
        (np.array([[1.0, 100], [1, 101], [1, 103]]),),
        (table(20, 3)[0],),
        (np.vander(np.arange(1.0, 13), 5, increasing=True),),
    ],
    mistakes=[leaves_the_units_in, scales_the_rows, takes_the_natural_log, squares_the_condition],
    hints=[
        "`np.linalg.norm(X, axis=0)` gives the length of every column.",
        "`np.linalg.svd(scaled, compute_uv=False)` gives the singular values. Divide the largest "
        "by the smallest, and take `np.log10`.",
    ],
)


# Exercise 2


def by_svd(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """Dividing by a tiny singular value magnifies whatever is in that direction, rounding error
    included. Leaving it out is right for a redundant column and wrong for a faint but real pattern,
    and the solver cannot tell which it has. The count is scikit-learn's `rank_`."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s >= cutoff * s.max()
    return Vt[keep].T @ (U[:, keep].T @ y / s[keep]), int(keep.sum())


def keeps_everything(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """You kept every singular value. Those below the cut-off must be left out, with their columns
    of `U` and their rows of `Vt`."""
    return by_svd(X, y, 0)


def cuts_at_a_fixed_size(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """You compared the singular values with `cutoff` itself. It is a fraction of the largest one,
    so that rescaling the whole table changes nothing."""
    return by_svd(X, y, cutoff / float(np.linalg.norm(X, 2)))


def counts_the_dropped(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """The coefficients are right. Count the singular values that you kept, not those left out."""
    w, kept = by_svd(X, y, cutoff)
    return w, X.shape[1] - kept


def divides_by_zero(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """You set the small singular values to zero and then divided by them. Leave those terms out,
    with their columns of `U` and their rows of `Vt`."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s >= cutoff * s.max()
    return Vt.T @ (U.T @ y / (s * keep)), int(keep.sum())


CUT_OFF = Exercise(
    "16/cut-off",
    by_svd,
    cases=lambda: [
        (np.array([[1000.0, 0], [0, 2], [0, 0]]), np.array([3000.0, 4, 1]), 0.01),
        (np.array([[0.002, 0], [0, 0.001], [0, 0]]), np.array([2.0, 3, 1]), 0.01),
        (*table(20, 3), 1e-9),
        (*table(30, 4), 1e-3),
    ],
    mistakes=[keeps_everything, cuts_at_a_fixed_size, counts_the_dropped, divides_by_zero],
    hints=[
        "`keep = s >= cutoff * s.max()` marks the terms that stay.",
        "Each singular value has a column of `U` and a row of `Vt`. Use `U[:, keep]`, `s[keep]` "
        "and `Vt[keep]` in the formula.",
    ],
)


# Exercise 3


def crossover(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """The lines cross where their difference is zero, and that difference is itself a line. Try it
    on the timings in `wider`. Small fits are mostly overhead, which flattens both lines, so the
    widest few give the best forecast."""
    exact_slope, exact_intercept = np.polyfit(np.log(columns), np.log(exact_ms), deg=1)
    sgd_slope, sgd_intercept = np.polyfit(np.log(columns), np.log(sgd_ms), deg=1)
    return np.exp((sgd_intercept - exact_intercept) / (exact_slope - sgd_slope))


def stays_in_logs(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """That is the logarithm of the number of columns. Undo it with `np.exp`."""
    return np.log(crossover(columns, exact_ms, sgd_ms))


def fits_raw_times(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """You fitted lines to the raw times, which curve. Take logs of the times and the columns."""
    slope, intercept = np.polyfit(columns, exact_ms - sgd_ms, deg=1)
    return -intercept / slope


def loses_a_sign(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """That is one over the answer, so a sign is reversed. From `b1 + w1 u = b2 + w2 u` it follows
    that `u = (b2 - b1) / (w1 - w2)`."""
    return 1 / crossover(columns, exact_ms, sgd_ms)


def timings() -> list[Case]:
    columns = 2.0 ** np.arange(4, 10)
    wobble = np.random.default_rng(0).lognormal(0, 0.1, (2, 6))
    return [
        (np.array([1.0, 2, 4]), np.array([1.0, 4, 16]), np.array([10.0, 20, 40])),
        (columns, 0.01 * columns**1.7 * wobble[0], 0.3 * columns**0.9 * wobble[1]),
    ]


CROSSOVER = Exercise(
    "16/crossover",
    crossover,
    cases=timings,
    mistakes=[stays_in_logs, fits_raw_times, loses_a_sign],
    hints=[
        "`np.polyfit(np.log(columns), np.log(exact_ms), deg=1)` gives a slope and an intercept.",
        "Set the two lines equal and solve for log columns. Then take `np.exp`.",
    ],
)

SORTED_FILE = Quiz(
    "16/sorted-file",
    "A huge file is sorted by price, and one pass of `partial_fit` gives a poor line. Which "
    "change is most likely to mend it?",
    {
        "Rewrite the file with its rows in random order.": "Then every chunk is a fair sample, "
        "and it no longer matters that SGD favours the last rows that it saw.",
        "Shuffle the rows inside each chunk as it is read.": "`partial_fit` does that already. "
        "The last chunk still holds only the dearest rows, in whatever order.",
        "Raise the learning rate, so that it learns more from each chunk.": "Longer steps make it "
        "forget the earlier chunks sooner, so the last one counts for even more.",
    },
    right="A",
)


# Exercise 4


def one_pass(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """`fit` starts afresh, in a scaler as in a model, and `partial_fit` carries on. The scaler
    needs a pass of its own: if it changed during training, a weight learned on one chunk would mean
    something else on the next."""
    from sklearn.linear_model import SGDRegressor
    from sklearn.preprocessing import StandardScaler

    scaler, model = StandardScaler(), SGDRegressor(penalty=None, shuffle=False)
    for X, _ in pieces:
        scaler.partial_fit(X)
    for X, y in pieces:
        model.partial_fit(scaler.transform(X), y)
    return model.predict(scaler.transform(X_new))


def starts_afresh(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """`fit` and `fit_transform` throw away what was learned before. Both the scaler and the model
    have a `partial_fit`."""
    from sklearn.linear_model import SGDRegressor
    from sklearn.preprocessing import StandardScaler

    scaler, model = StandardScaler(), SGDRegressor(penalty=None, shuffle=False)
    for X, y in pieces:
        model.fit(scaler.fit_transform(X), y)
    return model.predict(scaler.transform(X_new))


def rescales_each_chunk(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The model remembers now, but `fit_transform` still gives each chunk a scale of its own.
    Learn one scaler from all of them first."""
    from sklearn.linear_model import SGDRegressor
    from sklearn.preprocessing import StandardScaler

    scaler, model = StandardScaler(), SGDRegressor(penalty=None, shuffle=False)
    for X, y in pieces:
        model.partial_fit(scaler.fit_transform(X), y)
    return model.predict(scaler.transform(X_new))


def moves_the_scale(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """Your scaler is still changing while the model trains, so early chunks are in different units
    from late ones. Use two loops: the scaler's, then the model's."""
    from sklearn.linear_model import SGDRegressor
    from sklearn.preprocessing import StandardScaler

    scaler, model = StandardScaler(), SGDRegressor(penalty=None, shuffle=False)
    for X, y in pieces:
        model.partial_fit(scaler.partial_fit(X).transform(X), y)
    return model.predict(scaler.transform(X_new))


def chunked() -> list[Case]:
    X, y = table(150, 2)
    tiny = [(np.array([[x], [x + 1]]), np.array([2 * x, 2 * x + 2])) for x in (1.0, 5.0)]
    pieces = list(zip(np.split(X[:, 1:], [40, 120]), np.split(y, [40, 120]), strict=True))
    return [(tiny, np.array([[3.0], [8]])), (pieces, X[:4, 1:])]


def refits_the_model(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The scaler is right now, but the model's `fit` still starts afresh on each chunk. Use its
    `partial_fit`."""
    from sklearn.linear_model import SGDRegressor
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(np.vstack([X for X, _ in pieces]))
    X, y = pieces[-1]
    model = SGDRegressor(penalty=None, shuffle=False).fit(scaler.transform(X), y)
    return model.predict(scaler.transform(X_new))


ONE_PASS = Exercise(
    "16/one-pass",
    one_pass,
    starter=starts_afresh,
    cases=chunked,
    mistakes=[starts_afresh, rescales_each_chunk, moves_the_scale, refits_the_model],
    hints=[
        "Two things start afresh on every chunk: the model and the scaler.",
        "Loop once with `scaler.partial_fit(X)`. Loop again with `model.partial_fit`, on "
        "`scaler.transform(X)`.",
    ],
)

WHICH_METHOD = Quiz(
    "16/which-method",
    "You want the least-squares coefficients for two billion rows of 20 columns, sorted by date. "
    "Reading the file takes an hour. What do you use?",
    {
        "SGD, because an exact solve is too slow for so many rows.": "Both grow in step with the "
        "rows, and 20 columns are few. SGD would also favour the latest dates.",
        "QR on each chunk, then on the stacked triangles.": "One reading gives the exact answer, "
        "in any order, and each chunk shrinks to a triangle of 22 rows.",
        "A fit to each chunk, then the average of their coefficients.": "Each chunk sees a narrow "
        "range of dates. The average loses everything that the differences between chunks show.",
        "Gradient accumulation.": "It would get there, but each step reads the whole file. It "
        "earns its keep on losses that have no exact solution.",
    },
    right="B",
)


# Exercise 5


def combine(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """For any coefficients, a triangle has the same sum of squared residuals as the rows that it
    replaces. So the stack is a small regression with the same answer and the same total error. Only
    the number of rows has been lost, which is why you need `n`."""
    stack = np.vstack(triangles)
    X, y = stack[:, :-1], stack[:, -1]
    w = np.linalg.lstsq(X, y)[0]
    return w, np.sqrt(np.sum((y - X @ w) ** 2) / n)


def averages_over_the_stack(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right. The stack's squared residuals have the right *sum*, but they
    stand for `n` rows, so divide by `n`."""
    return combine(triangles, sum(map(len, triangles)))


def adds_the_triangles(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """You added the triangles together. They stand in for rows, so put them one above another."""
    return combine([np.sum(triangles, axis=0)], n)


def forgets_the_root(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right, and your second number is the MSE. Take its square root."""
    w, rmse = combine(triangles, n)
    return w, rmse**2


def workers() -> list[Case]:
    tiny = np.array([[1.0, 0, 1], [1, 1, 0], [1, 2, 2], [1, 5, 9], [1, 6, 8]])
    tiny = np.vstack([tiny, [[1, 7, 9], [1, 8, 12]]])
    larger = np.column_stack(table(200, 3))
    return [
        ([np.linalg.qr(part, mode="r") for part in np.split(rows, cuts)], len(rows))
        for rows, cuts in [(tiny, [3]), (larger, [20, 150])]
    ]


def keeps_the_corners_sign(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The last corner of `R` does hold the root of the sum of squared residuals, but QR may give it
    either sign. Take its `abs`."""
    _, R = np.linalg.qr(np.vstack(triangles))
    return combine(triangles, n)[0], R[-1, -1] / np.sqrt(n)


COMBINE = Exercise(
    "16/combine",
    combine,
    cases=workers,
    mistakes=[
        averages_over_the_stack,
        adds_the_triangles,
        forgets_the_root,
        keeps_the_corners_sign,
    ],
    hints=[
        "Treat the rows of the triangles as if they were data. `np.vstack` joins them.",
        "The stack's last column is the response and the rest are the design matrix. Add no "
        "column of ones: the first column already plays that part.",
        "Sum the stack's squared residuals, divide by `n`, and take the root.",
    ],
)

NOTES = Notes(
    cut="Skip the section on time and memory, and run the polish and the Keras cell without "
    "reading them. The lesson also divides well into two sittings, after the exam.",
    explorers=[
        "Stop at 4 and have the room extend both lines: where does each reach zero? Then tick the "
        "box, and come back to it when Wampler5 appears in the exam.",
        "Play each order through to chunk 11, shuffled last. Ask what the published file must "
        "look like, then plot its prices against the row number.",
    ],
    misconceptions=[
        "That an exact method gives an exact answer.",
        "That many rows call for SGD. Many columns do.",
        "That the order of a file's rows cannot matter.",
    ],
    discussion=[
        "Your measurements have three digits. When could six correct digits in a coefficient "
        "matter, and when are good predictions all that you need?",
        "Would a random sample of a million rows serve as well as all two billion? Which "
        "coefficients would suffer first?",
    ],
)
