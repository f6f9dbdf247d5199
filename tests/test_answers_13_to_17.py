"""Answers to lessons 13 to 17 that are built differently from the key's, and what each is told."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import HuberRegressor, LinearRegression, QuantileRegressor, SGDRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import helpers
from helpers import key


def edited(cell, id, *changes):
    """Check the solution with some pieces of its source replaced: old, new, old, new..."""
    solution = key.find(id, key.Exercise).solution
    source = key.code(solution)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return helpers.check(id, cell(source)[solution.__name__])


COOK = "e**2 * h / (1 - h) ** 2"
CAP = "delta / np.maximum(np.abs(y - (b + w * x)), delta)"
SPLIT_ERROR = "k * y[:k].var() + (len(y) - k) * y[k:].var()"
RANK = "int(np.ceil((len(scores) + 1) * level))"

NAMED = {
    "piles_up_the_lifts": ("13/leverages", "lifted[row] = 1", "lifted[: row + 1] = 1"),
    "divides_only_once": ("13/most-influential", COOK, "e**2 * h / (1 - h)"),
    "takes_the_size_of_r": ("13/most-influential", COOK, "abs(e) / np.sqrt(1 - h) * h / (1 - h)"),
    "watches_only_the_slope": ("13/most-influential", COOK, "(e * u / (1 - h)) ** 2"),
    "takes_the_ratio_from_one": ("13/loaves", "short / (short + spare)", "1 - spare / short"),
    "compounds_the_weights": ("13/huber-line", "weights = delta", "weights *= delta"),
    "never_caps_the_weights": ("13/huber-line", CAP, "delta / abs(y - b - w * x)"),
    "cuts_off_one_tail": ("14/boat", "0.975", "0.95"),
    "counts_one_coefficient": ("14/boat", "n - 2", "n - 1"),
    "gives_shares_to_percentile": ("14/crossing", "np.quantile", "np.percentile"),
    "passes_a_whole_k": ("14/conformal-interval", "np.ceil", "", "k - 1", "k"),
    "rounds_k_down": ("14/conformal-interval", RANK, "int((len(scores) + 1) * level)"),
    "correlates_the_ranks": ("15/strongest", "corr(", "corr('spearman', "),
    "ranks_the_covariances": ("15/strongest", ".corr(", ".cov("),
    "squares_the_limits": (
        "15/prepare",
        "seen = np.hstack([X_train, X_train**2])",
        "ends = np.array([X_train.min(0), X_train.max(0)]); seen = np.hstack([ends, ends**2])",
        "seen.min(axis=0)) / np.ptp(seen, axis=0)",
        "seen[0]) / (seen[1] - seen[0])",
    ),
    "counts_in_millions": ("15/without-each", "saved) - 1)", "saved) - 1) / 1e6"),
    "leaves_the_units_in": ("16/digits-at-risk", "np.linalg.norm(X, axis=0)", "len(X)"),
    "divides_by_the_sd": ("16/digits-at-risk", "np.linalg.norm(X, axis=0)", "X.std(axis=0)"),
    "does_not_transpose": ("16/cut-off", "Vt[keep].T", "Vt[:, keep]"),
    "undoes_base_ten_with_exp": ("16/crossover", "np.log(", "np.log10("),
    "restores_the_penalty": ("16/one-pass", "penalty=None, ", ""),
    "forgets_to_return_self": ("17/peeking-transformer", "return self", "pass"),
    "adds_absolute_errors": (
        "17/best-split",
        SPLIT_ERROR,
        "sum(abs(side - side.mean()).sum() for side in np.split(y, [k]))",
    ),
    "sorts_each_by_itself": ("17/best-split", "x[order], y[order]", "np.sort(x), np.sort(y)"),
    "remembers_one_tree": ("17/boost", "fitted +=", "fitted ="),
}


@pytest.mark.parametrize("mistake", NAMED)
def test_a_mistake_is_named(cell, mistake):
    verdict = edited(cell, *NAMED[mistake])
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize(
    "change",
    [
        ("13/most-influential", COOK, "e**2 * h / (1 - h**2)"),
        ("13/most-influential", "1 / len(x)", "1 / (len(x) - 1)"),
        ("13/most-influential", COOK, "y**2 * h"),
        ("13/loaves", "alpha=0", "alpha=0.001"),
        ("13/huber-line", "range(50)", "range(5)"),
        ("14/birds-needed", "(se / target)", "round(se / target, 2)"),
        ("14/conformal-interval", "pred_new - margin,", "np.maximum(pred_new - margin, 0),"),
        ("15/strongest", "table.corr", "table.select_dtypes(float).assign(**table[[target]]).corr"),
        ("15/strongest", ".drop(target)", ".iloc[:-1]"),
        ("15/step", "inputs @ w + b - targets", "abs(inputs @ w + b - targets)"),
        ("15/without-each", "errors_a**2 - errors_b**2", "0 * errors_a * errors_b"),
        ("16/cut-off", "s.max()", "s.sum()"),
        ("16/crossover", "(exact_slope - sgd_slope)", "abs(exact_slope - sgd_slope)"),
        ("17/best-split", "np.argsort(x)", "np.argsort(y)"),
        ("17/best-split", "(len(y) - k) * y", "(len(y) - k - 1) * y"),
        ("17/best-split", ".var()", ".std()"),
        ("17/boost", "tree.predict(X_new)", "tree.predict(X_new[:, [0] * X.shape[1]])"),
    ],
    ids=lambda change: f"{change[0]} {change[2]}",
)
def test_a_near_miss_fails_and_is_not_taken_for_a_known_mistake(cell, change):
    verdict = edited(cell, *change)
    assert (verdict.status, verdict.mistake) == ("wrong", None)


def root_as_sample_weight(x, means, sizes):
    return LinearRegression().fit(x[:, None], means, sample_weight=sizes**0.5).coef_[0]


def huber_regressor(x, y, delta):
    model = HuberRegressor(epsilon=delta).fit(x[:, None], y)
    return model.coef_[0], model.intercept_


def fit_to_the_joined_chunks(pieces, X_new):
    X, y = np.vstack([X for X, _ in pieces]), np.hstack([y for _, y in pieces])
    scaler = StandardScaler().fit(X)
    model = SGDRegressor(penalty=None, shuffle=False).fit(scaler.transform(X), y)
    return model.predict(scaler.transform(X_new))


def library_boosting(X, y, X_new, trees, rate, init=None):
    model = GradientBoostingRegressor(n_estimators=trees, learning_rate=rate, max_depth=1)
    return model.set_params(init=init).fit(X, y).predict(X_new)


@pytest.mark.parametrize(
    "id, answer, mistake",
    [
        ("13/weights", root_as_sample_weight, "takes_a_root_too_many"),
        ("13/huber-line", huber_regressor, "takes_delta_for_epsilon"),
        ("16/one-pass", fit_to_the_joined_chunks, "makes_many_passes"),
        ("17/boost", library_boosting, "starts_from_the_mean"),
    ],
)
def test_a_misused_library_is_named(id, answer, mistake):
    assert helpers.check(id, answer).mistake == mistake


def statsmodels_cook(x, y):
    row = sm.OLS(y, sm.add_constant(x)).fit().get_influence().cooks_distance[0].argmax()
    return row, stats.linregress(np.delete(x, row), np.delete(y, row)).slope


def bread_in_other_units(x, demand, x_new, short, spare):
    model = QuantileRegressor(quantile=1 / (1 + spare / short), alpha=0, solver="highs-ipm")
    return model.fit(x[:, None] / x.std(), demand).predict(x_new[:, None] / x.std())


def minimised_huber_loss(x, y, delta):
    def loss(line):
        return special.huber(delta, y - np.polyval(line, x)).sum()

    return optimize.minimize(loss, np.polyfit(x, y, 1)).x


def counted_birds(se, n, target):
    return next(m for m in range(1, 10_000) if se * math.sqrt(n) / math.sqrt(m) <= target)


def numpy_correlations(table, target, k):
    names = table.select_dtypes("number").columns.drop(target)
    return sorted(names, key=lambda name: -abs(np.corrcoef(table[name], table[target])[0, 1]))[:k]


def library_cut_off(X, y, cutoff):
    w, _, rank, _ = np.linalg.lstsq(X, y, rcond=cutoff)
    return w, rank


def library_split(x, y, rows_per_leaf):
    tree = DecisionTreeRegressor(max_depth=1, min_samples_leaf=rows_per_leaf).fit(x[:, None], y)
    return tree.tree_.threshold[0]


@pytest.mark.parametrize(
    "id, answer",
    [
        ("13/most-influential", statsmodels_cook),
        ("13/loaves", bread_in_other_units),
        ("13/huber-line", minimised_huber_loss),
        ("14/birds-needed", counted_birds),
        ("15/strongest", numpy_correlations),
        ("16/cut-off", library_cut_off),
        ("17/best-split", library_split),
        ("17/boost", lambda *case: library_boosting(*case, init="zero")),
    ],
)
def test_another_right_answer_passes(id, answer):
    verdict = helpers.check(id, answer)
    assert verdict.status == "right", verdict.message


@pytest.mark.parametrize(
    "id", ["13/most-influential", "14/conformal-interval", "16/cut-off", "17/best-split"]
)
def test_single_precision_flips_no_choice(id):
    def rounded(*case):
        lowered = (v.astype(np.float32) if isinstance(v, np.ndarray) else v for v in case)
        return key.find(id, key.Exercise).solution(*lowered)

    verdict = helpers.check(id, rounded)
    assert verdict.status == "right", verdict.message
