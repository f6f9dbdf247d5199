"""Accuracy and scale."""

from collections.abc import Callable
from typing import Any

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


def digits(scaled: np.ndarray) -> float:
    return np.log10(np.linalg.cond(scaled))


def leaves_the_units_in(X: np.ndarray) -> float:
    """That is for the table as it came, which changes with its units. Dividing it all by one
    number, such as `len(X)`, changes nothing. Each column has a length of its own, the root of its
    sum of squares: `np.linalg.norm` needs `axis=0` for that."""
    return digits(X)


def scales_the_rows(X: np.ndarray) -> float:
    """You gave each *row* a length of 1. Lengths of columns are taken along `axis=0`."""
    return digits(X / np.linalg.norm(X, axis=1, keepdims=True))


def takes_the_natural_log(X: np.ndarray) -> float:
    """`np.log` is the natural logarithm. Digits are powers of ten, so use `np.log10`."""
    return digits_at_risk(X) * np.log(10)


def squares_the_condition(X: np.ndarray) -> float:
    """That is twice the answer: it is what the normal equations would lose. Take the singular
    values of the scaled table itself, not of `X.T @ X`."""
    return 2 * digits_at_risk(X)


def skips_the_log(X: np.ndarray) -> float:
    """That is the right condition number. The digits at risk are its base-10 logarithm."""
    return 10 ** digits_at_risk(X)


def keeps_units_and_natural_log(X: np.ndarray) -> float:
    """That is the natural logarithm, for the table as it came. Divide each column by its own length
    first, and use `np.log10`."""
    return np.log(np.linalg.cond(X))


def divides_by_the_sd(X: np.ndarray) -> float:
    """You divided by each column's SD, which is 0 for a column of ones. A column's length is
    measured from zero: it is the root of its sum of squares."""
    return digits(X / X.std(axis=0))


def centres_the_columns(X: np.ndarray) -> float:
    """You subtracted the means, which makes a different table with less overlap. Only divide each
    column by its length."""
    return digits_at_risk(X - X.mean(axis=0))


def divides_by_the_squared_length(X: np.ndarray) -> float:
    """You divided by each column's sum of squares. Its length is the root of that."""
    return digits(X / np.sum(X**2, axis=0))


def divides_by_the_sum(X: np.ndarray) -> float:
    """You divided by each column's sum or mean. Its length is the root of its sum of *squares*, as
    in Pythagoras."""
    return digits(X / X.sum(axis=0))


def divides_by_the_sizes(X: np.ndarray) -> float:
    """You added up the sizes of each column's entries. Its length is the root of its sum of
    *squares*, as in Pythagoras."""
    return digits(X / np.abs(X).sum(axis=0))


def divides_by_the_largest(X: np.ndarray) -> float:
    """You divided by each column's largest entry. Its length is the root of its sum of squares."""
    return digits(X / X.max(axis=0))


def overlapping_columns() -> list[Case]:
    # No column is constant, so that dividing by the SD gives a number that can be recognised.
    return [
        (np.array([[1.0, 100], [2, 210], [4, 390]]),),
        (np.array([[1.0, -30, 0.2], [-2, 10, 0.1], [4, 50, -0.1], [3, 20, 0.4]]),),
        (table(20, 3)[0][:, 1:],),
        (np.arange(1.0, 13)[:, None] ** np.arange(1, 6),),
    ]


DIGITS_AT_RISK = Exercise(
    "16/digits-at-risk",
    digits_at_risk,
    cases=overlapping_columns,
    mistakes=[
        leaves_the_units_in,
        scales_the_rows,
        takes_the_natural_log,
        squares_the_condition,
        skips_the_log,
        keeps_units_and_natural_log,
        divides_by_the_sd,
        centres_the_columns,
        divides_by_the_squared_length,
        divides_by_the_sum,
        divides_by_the_sizes,
        divides_by_the_largest,
    ],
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


def decompose(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, ...]:
    """`Vt`, each term's multiplier `U.T @ y / s`, the singular values, and which of them stay."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt, U.T @ y / s, s, s >= cutoff * s.max()


def keeps_everything(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """You kept every singular value. Those below `cutoff` times the *largest* must be left out,
    with their columns of `U` and their rows of `Vt`."""
    return by_svd(X, y, 0)


def cuts_at_a_fixed_size(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """You compared the singular values with `cutoff` itself. It is a fraction of the largest one,
    so that rescaling the whole table changes nothing."""
    return by_svd(X, y, cutoff / float(np.linalg.norm(X, 2)))


def counts_the_dropped(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """The coefficients are right. Count the singular values that you kept, not those left out."""
    w, kept = by_svd(X, y, cutoff)
    return w, X.shape[1] - kept


def divides_by_zero(*case: Any) -> Any:
    """You set the small singular values to zero and then divided by them. Leave those terms out,
    with their columns of `U` and their rows of `Vt`."""
    Vt, terms, _, keep = decompose(*case)
    return Vt.T @ (terms / keep), keep.sum()


def counts_them_all(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """The coefficients are right, but you counted all the singular values. `len` of a mask counts
    its `False` entries too: `.sum()` counts only the `True`."""
    return by_svd(X, y, cutoff)[0], X.shape[1]


def cuts_only_the_count(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """The count is right, but your coefficients still use every term. Leave the small ones out of
    the formula too."""
    return by_svd(X, y, 0)[0], by_svd(X, y, cutoff)[1]


def cuts_the_squares(X: np.ndarray, y: np.ndarray, cutoff: float) -> tuple[np.ndarray, int]:
    """You applied the cut-off to the *squares* of the singular values, which drops too many.
    Compare `s` itself."""
    return by_svd(X, y, cutoff**0.5)


def keeps_the_small(*case: Any) -> Any:
    """You kept the terms *below* the cut-off, which are the ones to leave out. Turn the comparison
    round."""
    Vt, terms, _, keep = decompose(*case)
    return Vt.T @ (terms * ~keep), np.sum(~keep)


def does_not_transpose(*case: Any) -> Any:
    """The count is right, but you combined the *columns* of `Vt`. Each singular value has a row of
    it: pick the rows, and then transpose."""
    Vt, terms, _, keep = decompose(*case)
    return Vt @ (terms * keep), keep.sum()


def zeroes_the_coefficients(*case: Any) -> Any:
    """You solved in full and then set some *coefficients* to zero. A singular value belongs to a
    mixture of the columns, so leave its term out before you multiply by `Vt.T`."""
    Vt, terms, _, keep = decompose(*case)
    return Vt.T @ terms * keep, keep.sum()


def drops_the_coefficients(*case: Any) -> Any:
    """You have cut down the coefficients as well as the terms. Every column of `X` still gets one,
    so pick rows of `Vt` and keep all its columns."""
    Vt, terms, _, keep = decompose(*case)
    return (Vt.T @ (terms * keep))[keep], keep.sum()


def multiplies_by_s(*case: Any) -> Any:
    """The count is right, but you multiplied by the singular values. Solving undoes their stretch,
    so divide."""
    Vt, terms, s, keep = decompose(*case)
    return Vt.T @ (terms * s**2 * keep), keep.sum()


def returns_the_kept_values(*case: Any) -> Any:
    """The coefficients are right. Your second result is the kept singular values themselves, and we
    want how many they are."""
    _, _, s, keep = decompose(*case)
    return by_svd(*case)[0], s[keep]


def cut_off_cases() -> list[Case]:
    cases: list[Case] = [
        (np.array([[1000.0, 0], [0, 2], [0, 0]]), np.array([3000.0, 4, 1]), 0.01),
        (np.array([[0.002, 0], [0, 0.001], [0, 0]]), np.array([2.0, 3, 1]), 0.01),
    ]
    rng = np.random.default_rng(0)
    # Singular values just either side of the cut-off, but never so near that rounding decides.
    sizes: list[list[float]] = [[10, 1.05, 0.95], [9, 7, 4], [0.5, 0.205, 0.195, 0.105, 0.095]]
    for s, cutoff in zip(sizes, [0.1, 0.8, 0.2], strict=True):
        U, V = (np.linalg.qr(rng.normal(size=(rows, len(s))))[0] for rows in (6, len(s)))
        cases.append((U * s @ V.T, rng.normal(0, 20, 6), cutoff))
    return [*cases, (*table(20, 3), 1e-9), (*table(30, 4), 1e-3)]


CUT_OFF = Exercise(
    "16/cut-off",
    by_svd,
    cases=cut_off_cases,
    mistakes=[
        keeps_everything,
        cuts_at_a_fixed_size,
        counts_the_dropped,
        divides_by_zero,
        counts_them_all,
        cuts_only_the_count,
        cuts_the_squares,
        keeps_the_small,
        does_not_transpose,
        zeroes_the_coefficients,
        drops_the_coefficients,
        multiplies_by_s,
        returns_the_kept_values,
    ],
    hints=[
        "`keep = s >= cutoff * s.max()` marks the terms that stay.",
        "Each singular value has a column of `U` and a row of `Vt`. Use `U[:, keep]`, `s[keep]` "
        "and `Vt[keep]` in the formula.",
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


# Exercise 3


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


def scale_of(pieces: list) -> Callable[[np.ndarray], np.ndarray]:
    seen = np.vstack([X for X, _ in pieces])
    return lambda X: (X - seen.mean(axis=0)) / seen.std(axis=0)


def sgd(**changes: Any) -> Any:
    from sklearn.linear_model import SGDRegressor

    return SGDRegressor(penalty=None, shuffle=False).set_params(**changes)


def trained(pieces: list, learn_from: Callable[[int], list], **changes: Any) -> Any:
    """A model after one pass, with chunk `i` put on the scale of the chunks `learn_from(i)`."""
    model = sgd(**changes)
    for i, (X, y) in enumerate(pieces):
        model.partial_fit(scale_of(learn_from(i))(X), y)
    return model


def rescales_each_chunk(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The model remembers now, but the scaler's `fit` or `fit_transform` still gives each chunk a
    scale of its own. Learn one scaler from all of them first, and then only `transform`."""
    return trained(pieces, lambda i: [pieces[i]]).predict(scale_of(pieces[-1:])(X_new))


def moves_the_scale(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """Your scaler is still changing while the model trains, so early chunks are in different units
    from late ones. Use two loops: the scaler's, then the model's."""
    return trained(pieces, lambda i: pieces[: i + 1]).predict(scale_of(pieces)(X_new))


def scales_by_the_last_chunk(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The model remembers now, but the scaler knows only the last chunk. Its `fit` starts afresh
    too, so give it every chunk with `partial_fit`."""
    return trained(pieces, lambda _: pieces[-1:]).predict(scale_of(pieces[-1:])(X_new))


def scales_by_the_first_chunk(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """Your scaler knows only the first chunk, which in a sorted file is unlike the rest. Let it
    learn from all of them."""
    return trained(pieces, lambda _: pieces[:1]).predict(scale_of(pieces[:1])(X_new))


def leaves_the_new_rows_raw(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The training is right, but `X_new` reaches the model unscaled. Pass it through the same
    scaler."""
    return trained(pieces, lambda _: pieces).predict(X_new)


def rescales_the_new_rows(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The training is right, but you fitted the scaler again on `X_new`. New rows only need
    `transform`."""
    return trained(pieces, lambda _: pieces).predict(scale_of([(X_new, None)])(X_new))


def restores_the_penalty(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """Very close, but your model has the default penalty, which shrinks its weights a little. Keep
    `penalty=None`."""
    return trained(pieces, lambda _: pieces, penalty="l2").predict(scale_of(pieces)(X_new))


def refits_the_model(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The scaler ends up right, but the model's `fit` still starts afresh on each chunk. Use its
    `partial_fit`, once the scaler has seen them all."""
    scale, (X, y) = scale_of(pieces), pieces[-1]
    return sgd().fit(scale(X), y).predict(scale(X_new))


def trains_on_the_last_chunk(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The scaler is right, but the model has seen only the last chunk. Make the model once, before
    its loop, and call `partial_fit` inside the loop."""
    return trained(pieces[-1:], lambda _: pieces).predict(scale_of(pieces)(X_new))


def trains_on_the_first_chunk(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """The scaler is right, but the model has seen only the first chunk. Is `return` inside the
    loop?"""
    return trained(pieces[:1], lambda _: pieces).predict(scale_of(pieces)(X_new))


def makes_many_passes(pieces: list, X_new: np.ndarray) -> np.ndarray:
    """You joined the chunks and called `fit`, which needs them all in memory and makes many passes.
    Give the model one chunk at a time, with `partial_fit`."""
    X, y = map(np.concatenate, zip(*pieces, strict=True))
    return refits_the_model([(X, y)], X_new)


def chunked() -> list[Case]:
    X, y = table(150, 2)
    tiny = [(np.array([[x], [x + 1]]), np.array([2 * x, 2 * x + 2])) for x in (1.0, 5.0)]
    pieces = list(zip(np.split(X[:, 1:], [40, 120]), np.split(y, [40, 120]), strict=True))
    return [(tiny, np.array([[3.0], [8]])), (pieces, X[:4, 1:])]


ONE_PASS = Exercise(
    "16/one-pass",
    one_pass,
    starter=starts_afresh,
    cases=chunked,
    mistakes=[
        starts_afresh,
        rescales_each_chunk,
        moves_the_scale,
        scales_by_the_last_chunk,
        scales_by_the_first_chunk,
        leaves_the_new_rows_raw,
        rescales_the_new_rows,
        restores_the_penalty,
        refits_the_model,
        trains_on_the_last_chunk,
        trains_on_the_first_chunk,
        makes_many_passes,
    ],
    hints=[
        "Two things start afresh on every chunk: the model and the scaler.",
        "Loop once with `scaler.partial_fit(X)`. Loop again with `model.partial_fit`, on "
        "`scaler.transform(X)`.",
    ],
    tolerance=1e-6,  # the default penalty changes one pass by less than the usual tolerance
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


# Exercise 4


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


def keeps_the_corners_sign(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The last corner of `R` does hold the root of the sum of squared residuals, but QR may give it
    either sign. Take its `abs`."""
    _, R = np.linalg.qr(np.vstack(triangles))
    return combine(triangles, n)[0], R[-1, -1] / np.sqrt(n)


def divides_outside_the_root(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right. You divided the *root* of the sum of squares by `n`, and the mean
    belongs inside the root."""
    return combine(triangles, n**2)


def never_divides(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right. Your second number is the root of the *sum* of the squared
    residuals, and the RMSE is the root of their mean over `n` rows."""
    return combine(triangles, 1)


def returns_the_sum(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right, and your second number is the sum of the squared residuals.
    Divide by `n`, and take the root."""
    return forgets_the_root(triangles, 1)


def roots_the_corner(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right. The last corner of `R` is already the *root* of the sum of
    squared residuals, so square it before you divide by `n`."""
    w, corner = combine(triangles, 1)
    return w, np.sqrt(corner / n)


def allows_for_the_coefficients(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right. You took their number from `n`, which estimates the noise. The
    training RMSE divides by `n` itself."""
    return combine(triangles, n - (triangles[0].shape[1] - 1))


def adds_the_workers_errors(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The coefficients are right. But each worker's corner is the error of its *own* line, and the
    shared line fits worse. Measure the error on the stack."""
    return combine(triangles, n)[0], np.sqrt(sum(R[-1, -1] ** 2 for R in triangles) / n)


def averages_the_workers_fits(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """You averaged the workers' own fits, which loses what the differences between their rows show.
    Stack the triangles, and solve once."""
    fits = [combine([R], n)[0] for R in triangles]
    return np.mean(fits, axis=0), adds_the_workers_errors(triangles, n)[1]


def averages_the_triangles(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """You averaged the triangles. They stand in for rows, so put them one above another."""
    return combine([np.mean(triangles, axis=0)], n)


def hears_the_first_worker(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """That is the fit to the first worker's rows alone. Stack all the triangles, and solve the
    whole stack: it is not itself a triangle."""
    return combine(triangles[:1], n)


def hears_the_last_worker(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """That is the fit to the last worker's rows alone. Does each triangle replace the one before?
    Stack them all."""
    return combine(triangles[-1:], n)


def puts_the_intercept_last(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """The fit is right, but the coefficients are reversed. The columns are `[1, X, y]`, so the
    intercept comes out first already."""
    w, rmse = combine(triangles, n)
    return w[::-1], rmse


def adds_another_intercept(triangles: list[np.ndarray], n: int) -> tuple[np.ndarray, float]:
    """You fitted an intercept to the stack, as `LinearRegression` does by default. The triangles'
    first column already stands for the ones, so add no other."""
    return combine([np.column_stack([np.ones(len(R)), R]) for R in triangles], n)


def workers() -> list[Case]:
    tiny = np.array([[1.0, 0, 1], [1, 1, 0], [1, 2, 2], [1, 5, 9], [1, 6, 8]])
    tiny = np.vstack([tiny, [[1, 7, 9], [1, 8, 12]]])
    larger = np.column_stack(table(200, 3))
    return [
        ([np.linalg.qr(part, mode="r") for part in np.split(rows, cuts)], len(rows))
        for rows, cuts in [(tiny, [3]), (larger, [20, 150])]
    ]


COMBINE = Exercise(
    "16/combine",
    combine,
    cases=workers,
    mistakes=[
        averages_over_the_stack,
        adds_the_triangles,
        forgets_the_root,
        keeps_the_corners_sign,
        divides_outside_the_root,
        never_divides,
        returns_the_sum,
        roots_the_corner,
        allows_for_the_coefficients,
        adds_the_workers_errors,
        averages_the_workers_fits,
        averages_the_triangles,
        hears_the_first_worker,
        hears_the_last_worker,
        puts_the_intercept_last,
        adds_another_intercept,
    ],
    hints=[
        "Treat the rows of the triangles as if they were data. `np.vstack` joins them.",
        "The stack's last column is the response and the rest are the design matrix. Add no "
        "column of ones: the first column already plays that part.",
        "Sum the stack's squared residuals, divide by `n`, and take the root.",
    ],
)

# Exercise 5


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


def meeting(u: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    slope, intercept = np.polyfit(u, first - second, deg=1)
    return -intercept / slope


def fits_raw_times(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """You fitted lines to the raw times, which curve. Take logs of the times and the columns."""
    return meeting(columns, exact_ms, sgd_ms)


def loses_a_sign(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """That is one over the answer, so a sign is reversed. From `b1 + w1 u = b2 + w2 u` it follows
    that `u = (b2 - b1) / (w1 - w2)`."""
    return 1 / crossover(columns, exact_ms, sgd_ms)


def stays_in_base_ten(*case: Any) -> Any:
    """That is the base-10 logarithm of the number of columns. Undo it with `10 **`."""
    return np.log10(crossover(*case))


def undoes_base_ten_with_exp(*case: Any) -> Any:
    """You took base-10 logs, and `np.exp` undoes natural ones. Either base will do, if you go back
    the way that you came."""
    return np.exp(stays_in_base_ten(*case))


def undoes_natural_logs_with_ten(*case: Any) -> Any:
    """You took natural logs, and `10 **` undoes base-10 ones. Either base will do, if you go back
    the way that you came."""
    return 10 ** stays_in_logs(*case)


def loses_a_sign_in_logs(*case: Any) -> Any:
    """That is minus the logarithm of the answer. Check the order of each subtraction, and then undo
    the log with `np.exp`."""
    return -stays_in_logs(*case)


def turns_the_fraction_over(*case: Any) -> Any:
    """You divided the gap in slopes by the gap in intercepts. Either the fraction is upside down,
    or the two have changed places: `np.polyfit` returns the slope first."""
    return np.exp(1 / stays_in_logs(*case))


def logs_only_the_times(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """You took logs of the times alone. A power law is straight only when the columns are in logs
    too."""
    return meeting(columns, np.log(exact_ms), np.log(sgd_ms))


def logs_only_the_columns(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """You took logs of the columns alone. A power law is straight only when the times are in logs
    too."""
    return np.exp(meeting(np.log(columns), exact_ms, sgd_ms))


def returns_the_time(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """That is the *time* at which the lines cross. Return the number of columns."""
    line = np.polyfit(np.log(columns), np.log(exact_ms), deg=1)
    return np.exp(np.polyval(line, stays_in_logs(columns, exact_ms, sgd_ms)))


def swaps_the_axes(columns: np.ndarray, exact_ms: np.ndarray, sgd_ms: np.ndarray) -> float:
    """Your lines predict the columns from the time, so their crossing is a time. `np.polyfit` takes
    the predictor first, and here that is log columns."""
    exact, sgd = (np.polyfit(np.log(ms), np.log(columns), deg=1) for ms in (exact_ms, sgd_ms))
    slope, intercept = exact - sgd
    return np.exp(-intercept / slope)


def joins_the_ends(*case: Any) -> Any:
    """Your lines pass through the first and last timings, and ignore the rest. Timings are noisy,
    so fit each line to all of them."""
    return crossover(*(values[[0, -1]] for values in case))


def timings() -> list[Case]:
    columns = 2.0 ** np.arange(4, 10)
    wobble = np.random.default_rng(0).lognormal(0, 0.1, (2, 6))
    return [
        (np.array([1.0, 2, 4]), np.array([1.0, 4, 16]), np.array([10.0, 20, 40])),
        (columns, 0.01 * columns**1.7 * wobble[0], 0.3 * columns**0.9 * wobble[1]),
        (columns, 8 * columns**0.6 * wobble[1], 0.05 * columns**1.3 * wobble[0]),
        (columns, 3 * columns**2 * wobble[0], columns * wobble[1]),  # they cross below one column
    ]


CROSSOVER = Exercise(
    "16/crossover",
    crossover,
    cases=timings,
    mistakes=[
        stays_in_logs,
        fits_raw_times,
        loses_a_sign,
        stays_in_base_ten,
        undoes_base_ten_with_exp,
        undoes_natural_logs_with_ten,
        loses_a_sign_in_logs,
        turns_the_fraction_over,
        logs_only_the_times,
        logs_only_the_columns,
        returns_the_time,
        swaps_the_axes,
        joins_the_ends,
    ],
    hints=[
        "`np.polyfit(np.log(columns), np.log(exact_ms), deg=1)` gives a slope and an intercept.",
        "Set the two lines equal and solve for log columns. Then take `np.exp`.",
    ],
)

NOTES = Notes(
    cut="Run the polish and the Keras cell without reading "
    "them. The lesson also divides well into two sittings, after the exam.",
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
