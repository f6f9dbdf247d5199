"""Answers to lessons 07 to 12 that are easy to misjudge, each written as edits to the solution."""

import pytest

from helpers import key
from helpers.checking.judge import judge

SELECTED = "-cross_val_score(model, X, y, cv=folds, scoring=scoring).mean()"
SCALED = "StandardScaler().fit_transform(table)"
STANDARDISED = "(x - x.mean()) / x.std()"
EXACT = ', solver="newton-cholesky", tol=1e-8'

# The exercise, the edits, and the mistake to name: None where no advice would be true.
WRONG = [
    ("07/fill-and-flag", {"(train)": "(np.append(train, new))"}, "learns_from_both"),
    ("07/fill-and-flag", {"(train)": "(train[train > 0])"}, None),
    ("07/fill-and-flag", {"(train)": "(np.unique(train))"}, None),
    ("07/rare-levels", {"sorted(": "list("}, "trusts_a_set"),
    ("07/rare-levels", {">= min_count": "> len(train) * 9"}, None),
    ("07/useful-columns", {"std()": "var()"}, "tests_the_variance"),
    ("07/useful-columns", {"std() >= 1e-9": "std() > 0"}, "wants_exactly_zero"),
    ("07/useful-columns", {"std() >= 1e-9": "nunique() > 1"}, "wants_exactly_zero"),
    ("07/useful-columns", {">= 1e-9": "> 1e-8"}, "calls_a_small_sd_zero"),
    ("07/useful-columns", {"in kept": "in kept[-1:]"}, "looks_one_column_back"),
    ("07/useful-columns", {"1 - 1e-9": "1e-9"}, "keeps_one_column"),
    ("07/useful-columns", {"1 - 1e-9": "1 - 1e-6"}, "is_too_tolerant"),
    ("07/useful-columns", {"< 1 - 1e-9": "!= 1"}, "wants_exactly_one"),
    (
        "07/useful-columns",
        {"column.corr(table[k])": "table.corr()[name][k]", "< 1 - 1e-9": "!= 1"},
        "wants_exactly_one",
    ),
    ("07/useful-columns", {"1 - 1e-9": "0.99"}, "drops_close_relatives"),
    (
        "07/leaky-selection",
        {
            "KFold, cross_val_score": "KFold, cross_val_predict",
            SELECTED: "np.mean((y - cross_val_predict(model, X, y, cv=folds)) ** 2)",
        },
        "pools_the_folds",
    ),
    ("07/leaky-selection", {"(f_regression, ": "("}, "takes_the_last_columns"),
    ("07/forecast-errors", {"filled =": "x = filled ="}, "keeps_the_first_median"),
    ("07/forecast-errors", {"year < now": "year == now - 1"}, "counts_back_by_one"),
    (
        "07/forecast-errors",
        {"np.unique(year)[1:]": "range(min(year) + 1, max(year) + 1)"},
        "assumes_no_gaps",
    ),
    ("08/ridge", {"y.mean() - X.mean(axis=0) @ w": "abs(y.mean() - X.mean(axis=0) @ w)"}, None),
    ("08/shortlist", {"StandardScaler": "MinMaxScaler"}, "uses_min_max_scaling"),
    ("08/shortlist", {"sorted(alphas)": "sorted(alphas)[::-1]"}, "keeps_no_columns"),
    (
        "08/weight-decay",
        {', "weight_decay": 0': "", "0.1": "0.1, weight_decay=alpha"},
        "leaves_the_old_decay",
    ),
    ("08/weight-decay", {"2 * alpha / len(y)": "0"}, "has_no_penalty"),
    ("08/elastic-net", {"    w = np.sign": "w = np.sign"}, "thresholds_once"),
    ("09/own-knots", {"x.max()": "10"}, None),
    ("09/own-knots", {"x.min()": "0"}, "starts_at_zero"),
    ("09/best-knot", {"residuals**2": "np.abs(residuals)"}, "judges_by_absolute_error"),
    ("09/best-knot", {"np.ones(len(x)), ": ""}, "fits_no_intercept"),
    ("10/strength-for", {"len(B) * s": "(len(B) - 1) * s"}, None),
    ("10/strength-for", {"np.array(df) - target": "np.log(np.array(df) / target)"}, None),
    ("10/period", {"(1, 13, 5)": "(month.min(), month.max() + 1, 5)"}, "trusts_the_months_seen"),
    ("10/period", {"(1, 13, 5)": "(1, 13, 13)"}, "follows_every_month"),
    ("11/doubling-time", {"days, np.log(cases)": "np.sort(days), np.log(cases)"}, None),
    (
        "12/deviance",
        {"y * np.log(ratio)": "(y * np.log(ratio)).astype(y.dtype)"},
        "stores_whole_numbers",
    ),
    ("12/percent-growth", {"model.coef_[0]": "abs(model.coef_[0])"}, None),
    ("12/percent-growth", {"alpha=0" + EXACT: ""}, "keeps_the_penalty"),
    ("12/large-x", {"[0] / x.std()": "[0] / x.std() * 1.02"}, None),
    ("12/large-x", {"[0] / x.std()": "[0] / x.var()"}, "converts_twice"),
    (
        "12/large-x",
        {STANDARDISED: "x / 1000", ", tol=1e-8": "", " / x.std()": ""},
        "stays_per_thousand",
    ),
    (
        "12/large-x",
        {STANDARDISED: "x / x.max()", ", tol=1e-8": "", " / x.std()": ""},
        "stays_per_largest",
    ),
    ("12/exposure", {"alpha=0" + EXACT: ""}, "leaves_the_penalty_on"),
]

# Where a case is decided by a narrow margin, these would be the first to fail.
RIGHT = [
    ("07/useful-columns", {"std()": "std(ddof=0)"}),
    ("07/useful-columns", {"column.corr(table[k])": "table.corr().loc[name, k]"}),
    ("08/shortlist", {SCALED: "(table - table.mean()) / table.std()"}),
    ("08/shortlist", {SCALED: SCALED + ".astype('float32')"}),
    ("08/shortlist", {".coef_ != 0": ".coef_ ** 2 > 0.01 ** 2"}),
    ("08/shortlist", {"alpha=alpha": "alpha=alpha, selection='random', random_state=1"}),
    ("09/best-knot", {"np.linalg.lstsq(design, y)[0]": "np.float32(np.linalg.pinv(design) @ y)"}),
    ("10/strength-for", {"np.linalg.inv(": "np.linalg.inv(np.float32(", "@ D)": "@ D))"}),
    ("12/deviance", {"np.where(y > 0, y / y_hat, 1)": "(y + 1e-10) / y_hat"}),
    ("12/percent-growth", {EXACT: ""}),
    ("12/exposure", {EXACT: ""}),
    *(
        ("12/large-x", {STANDARDISED: f"x / {scale}", "x.std()": scale, ", tol=1e-8": settings})
        for scale, settings in [
            ("1000", ""),
            ("x.max()", ""),
            ("x.mean()", ""),
            ("x.std()", ""),
            ("100", ""),
            ("10000", ""),
            ("1", EXACT),
        ]
    ),
]


@pytest.fixture
def verdict_on(cell):
    def verdict_on(id, edits):
        exercise = key.find(id, key.Exercise)
        source = key.code(exercise.solution)
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        return judge(exercise, cell(source)[exercise.solution.__name__])

    return verdict_on


@pytest.mark.parametrize("id, edits, mistake", WRONG)
def test_a_wrong_answer_fails_and_gets_no_false_advice(verdict_on, id, edits, mistake):
    verdict = verdict_on(id, edits)
    assert (verdict.status, verdict.mistake) == ("wrong", mistake), verdict.message


@pytest.mark.parametrize("id, edits", RIGHT)
def test_a_right_answer_written_another_way_passes(verdict_on, id, edits):
    verdict = verdict_on(id, edits)
    assert verdict.status == "right", verdict.message
