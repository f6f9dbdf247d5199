"""Answers to lessons 0 to 6 that are more than one small edit from the solution."""

import numpy as np
import pytest

import helpers
from helpers import key
from helpers.values import fault

# An exercise, some edits to its solution, and the mistake that the result should be told of.
WRONG = [
    (
        "01/rmse",
        {"np.sqrt(np.mean((y - y_hat) ** 2))": "np.mean((y - y_hat) ** 2) ** 1/2"},
        "halves_the_mse",
    ),
    ("01/rmse", {"np.sqrt(np.mean((y - y_hat) ** 2))": "np.std(y - y_hat)"}, "takes_the_sd"),
    ("01/r-squared", {"(y - y_hat)": "(y_hat - y.mean())", "1 - ": ""}, "explained_over_total"),
    ("01/leave-one-out", {"np.zeros(len(x))": "np.zeros_like(y)"}, "stores_integers"),
    ("02/repair-descent", {"np.mean": "np.sum", "rate * 2": "rate / 20 * 2"}, "shrinks_the_steps"),
    (
        "02/one-epoch",
        {"first, first + batch_size": "first * batch_size, (first + 1) * batch_size"},
        "averages_no_rows",
    ),
    ("03/activation", {"Dense(1)": "Dense(1, activation='relu')"}, "tries_relu"),
    ("03/activation", {"Dense(1)": "Dense(1, activation='sigmoid')"}, "tries_sigmoid"),
    ("03/activation", {'"mse"': '"mae"'}, "changes_the_loss"),
    (
        "03/stopped-early",
        {"keras.optimizers.SGD(0.25)": "'rmsprop'", "=25": "=30"},
        "keeps_a_default_rate",
    ),
    (
        "03/stopped-early",
        {"keras.optimizers.SGD(0.25)": "'adam'", "=25": "=20"},
        "keeps_a_default_rate",
    ),
    ("03/stopped-early", {"keras.optimizers.SGD(0.25)": "'sgd'"}, "keeps_a_default_rate"),
    (
        "03/stopped-early",
        {"((x - x.mean()) / x.std())": "x", "0.25": "0.01", "=25": "=30"},
        "leaves_x_raw",
    ),
    (
        "03/stopped-early",
        {
            "((x - x.mean()) / x.std())": "x",
            "Z, t,": "Z, y,",
            "y.mean() + y.std() * ": "",
            "=25": "=20",
        },
        "leaves_x_raw",
    ),
    ("03/stopped-early", {"=25, batch_size=len(Z)": "=30"}, "takes_small_batches"),
    ("03/three-errors", {"model.zero_grad()": "pass"}, "loses_the_wipe"),
    ("03/never-settles", {"optimizer.zero_grad()": "pass", "0.05": "0.005"}, "tunes_instead"),
    (
        "04/column-sizes",
        {"X.std(axis=0)": "np.r_[1e6, np.ones(X.shape[1] - 1)]"},
        "shrinks_the_first_column",
    ),
    ("05/design-matrix", {"x.astype(float)": "x", "range(": "range(1, "}, "has_no_ones"),
    (
        "06/out-of-fold",
        {"np.unique(fold)": "range(len(np.unique(fold)))"},
        "counts_folds_from_zero",
    ),
    ("06/out-of-fold", {"np.zeros(len(y))": "np.zeros_like(y)"}, "stores_integers"),
    ("06/one-standard-error", {"errors.shape[1]": "len(errors)"}, "counts_the_degrees"),
    ("06/nested", {"degrees}, cv=folds": "degrees}, cv=3"}, "leaves_the_inner_folds"),
    # These must fail, and resemble no known mistake closely enough to be taken for it.
    ("02/steps-needed", {"0.01": "0.011"}, None),
    (
        "06/three-sets",
        {"np.argmin([mse(degree, validation)": "np.argmin([mse(degree, validation) + degree / 2"},
        None,
    ),
    ("06/leave-one-out-r2", {"1 - mse / y.var()": "max(0, 1 - mse / y.var())"}, None),
    ("06/one-standard-error", {"errors.shape[1]": "errors.shape[1] + 1"}, None),
    ("06/one-standard-error", {"errors.shape[1]": "5"}, None),
    ("06/nested", {"scoring=scoring)\n": "scoring='neg_mean_absolute_error')\n"}, None),
]

RIGHT = [
    ("00/centre", {"return x - x.mean()": "c = x.copy(); c -= c.mean(); return c"}),
    (
        "02/steps-needed",
        {"return steps": "return np.ceil(np.log(0.01) / np.log(np.float32(factor)))"},
    ),
    ("03/stopped-early", {"y.mean() + y.std() * ": "", "Z, t,": "Z, y,"}),
    ("03/flat-line", {"0.25": "0.5"}),
    ("05/calendar-years", {"(values - years.mean()) / years.std()": "values - years[0]"}),
    (
        "06/one-standard-error",
        {"    means =": "    errors = np.float32(errors)\n    means =", "<=": "<"},
    ),
]


@pytest.fixture
def check_edited(cell):
    def check(id, edits):
        solution = key.find(id, key.Exercise).solution
        source = key.code(solution)
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        return helpers.check(id, cell(source)[solution.__name__])

    return check


@pytest.mark.parametrize("id, edits, mistake", WRONG)
def test_a_wrong_answer_fails_with_no_false_advice(check_edited, id, edits, mistake):
    verdict = check_edited(id, edits)
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize("id, edits", RIGHT)
def test_another_right_answer_passes(check_edited, id, edits):
    verdict = check_edited(id, edits)
    assert verdict.status == "right", verdict.message


@pytest.mark.parametrize("id", ["02/steps-needed", "06/three-sets", "06/one-standard-error"])
def test_no_choice_hangs_on_rounding(id):
    def jittered(value):
        if isinstance(value, tuple):
            return tuple(map(jittered, value))
        is_array = isinstance(value, np.ndarray)
        return value * rng.normal(1, 1e-6, value.shape) if is_array else value

    exercise, rng = key.find(id, key.Exercise), np.random.default_rng(0)
    for case in exercise.cases() * 3:
        assert fault(exercise.solution(*jittered(case)), exercise.solution(*case), 1e-3) is None
