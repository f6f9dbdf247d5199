"""The diagnoses that serve every exercise, and a key that a learner's settings cannot break."""

import time
import warnings
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
import torch

import helpers
from helpers import key
from helpers.checking import judge
from helpers.key import Exercise


def gaps(a, b):
    return (a - b) / (3 + b) + 0.25


def both(a, b):
    return gaps(a, b).sum(), (a / b).mean()


def some_arrays():
    rng = np.random.default_rng(0)
    return [tuple(rng.uniform(1, 9, (2, n))) for n in (3, 5, 8)]


GAPS = Exercise("00/gaps", gaps, some_arrays, mistakes=[], hints=[])
BOTH = replace(GAPS, solution=both)


def advice(verdict):
    assert verdict.status == "wrong"
    return " ".join(part for part in verdict.parts if part.startswith("➜"))


@pytest.mark.parametrize(
    "answer, said",
    [
        (lambda a, b: -gaps(a, b), "opposite sign"),
        (lambda a, b: abs(gaps(a, b)), "lost its sign"),
        (lambda a, b: gaps(a, b) / 100, "0.01 times"),
        (lambda a, b: gaps(a, b) - 1, "too low by 1"),
        (lambda a, b: gaps(a, b) ** 2, "the square of"),
        (lambda a, b: 1 / gaps(a, b), "upside down?"),
        (lambda a, b: gaps(a, b) * len(a), "rows) times too large"),
        (lambda a, b: gaps(a, b) * np.sqrt(len(a) / (len(a) - 1)), "`ddof`"),
        (lambda a, b: gaps(a, b).round(2), "rounded"),
        (lambda a, b: gaps(a, b)[::-1], "opposite order"),
        (lambda a, b: gaps(b, a), "`a` and `b` changing places"),
        (lambda a, b: gaps(a, b) + np.random.default_rng().normal(size=len(a)), "each time"),
        (lambda a, b: gaps(a, a.mean()), "never uses `b`"),
    ],
)
def test_a_slip_is_named_with_no_help_from_the_key(answer, said):
    assert said in advice(judge.judge(GAPS, answer))


@pytest.mark.parametrize("result", [pd.Series(["a"]), np.array(["a"]), {1, 2}, object])
def test_a_result_that_cannot_be_compared_is_not_called_random(result):
    verdict = judge.judge(GAPS, lambda a, b: result)
    assert verdict.status == "wrong" and "each time" not in verdict.message


def test_each_part_of_a_result_is_diagnosed():
    assert "opposite order" in advice(judge.judge(BOTH, lambda a, b: both(a, b)[::-1]))
    said = advice(judge.judge(BOTH, lambda a, b: (both(a, b)[0], 2 * both(a, b)[1])))
    assert "first result is right" in said and "second result is 2 times" in said


@pytest.mark.parametrize(
    "answer",
    [
        lambda a, b: gaps(a, b) * (2 if len(a) == 3 else 7),
        lambda a, b: -gaps(a, b) if len(a) < 8 else gaps(a, b),
        lambda a, b: 0 * a * b,
    ],
)
def test_a_rule_that_fits_only_some_cases_is_not_offered(answer):
    assert advice(judge.judge(GAPS, answer)) == ""


def test_right_values_get_no_advice_beside_a_changed_argument():
    def spoils(a, b):
        result = both(a, b)
        a *= 0
        return result

    assert advice(judge.judge(BOTH, spoils)) == ""


def test_tiny_results_are_held_to_the_rule_too():
    sizes = replace(GAPS, solution=lambda a, b: 1.0 if len(a) == 3 else 1e-6 * len(a) + 0 * b[0])
    assert advice(judge.judge(sizes, lambda a, b: 2.0 if len(a) == len(b) == 3 else 1e-6)) == ""


def test_one_number_shows_no_rule():
    one = replace(GAPS, solution=lambda a, b: a[0] + b[0], cases=lambda: some_arrays()[:1])
    assert advice(judge.judge(one, lambda a, b: a[0] * b[0])) == ""


@pytest.mark.parametrize(
    "body, name",
    [
        ("np.mean(np.abs(y - y_hat))", "y_hat"),
        ("np.mean(np.abs(residuals))", "residuals"),
        ("sum(abs(v - b - w * u) for u, v in zip(x, y)) / n", "n"),
    ],
)
def test_reading_a_variable_of_the_notebook_is_named(cell, body, name):
    cell("n = 342\ny_hat = residuals = np.arange(n)")
    answer = cell(f"def mae(x, y, w, b):\n    return {body}")["mae"]
    said = advice(helpers.check("01/mae", answer))
    assert f"reads `{name}`. That is not one of your arguments" in said


def test_a_learners_own_constants_and_tools_are_not_blamed(cell):
    cell("from numpy import sqrt\nfrom scipy.stats import t\nPOWER = 4\ndef miss(e): return e")
    source = "def rmse(y, y_hat):\n    return sqrt(np.mean(miss(y - y_hat) ** POWER)) + t.mean(5)"
    assert "reads" not in advice(helpers.check("01/rmse", cell(source)["rmse"]))


def test_a_slow_answer_is_told_the_limit_that_marking_applies(monkeypatch):
    clock = iter(range(0, 1000, 3))
    assert "marking" not in judge.judge(replace(GAPS, seconds=3600), gaps).message
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    verdict = judge.judge(GAPS, gaps)
    assert verdict.status == "right" and "9 s. If you hand this in, marking gives it 20 s" in (
        verdict.message
    )


@contextmanager
def unusual_settings():
    import keras

    torch.set_default_dtype(torch.float64)
    keras.config.set_dtype_policy("mixed_float16")
    judge._worked.cache_clear()
    try:
        with (
            sklearn.config_context(transform_output="pandas", enable_metadata_routing=True),
            np.errstate(all="raise"),
            torch.no_grad(),
            warnings.catch_warnings(action="error"),
        ):
            yield
            assert torch.get_default_dtype() == torch.float64
            assert sklearn.get_config()["transform_output"] == "pandas"
            assert keras.config.dtype_policy().name == "mixed_float16"
    finally:
        torch.set_default_dtype(torch.float32)
        keras.config.set_dtype_policy("float32")
        judge._worked.cache_clear()


@pytest.mark.parametrize("lesson", key.lessons())
def test_a_learners_settings_neither_reach_the_key_nor_are_lost(lesson):
    for exercise in (e for e in key.entries(lesson, Exercise) if not e.assess):
        results = [exercise.solution(*case) for case in exercise.cases()]
        with unusual_settings():
            assert judge.judge(exercise, lambda *_, left=results: left.pop(0)).status == "right"


def test_a_mistake_is_recognised_under_unusual_settings():
    exercise = key.find("03/flat-line", Exercise)
    with unusual_settings():
        verdict = judge.judge(exercise, lambda x, y: np.full(len(y), y.mean()))
    assert verdict.mistake == "compares_every_pair"


def test_an_answer_may_rely_on_a_setting(cell):
    source = key.code(key.find("03/three-errors", Exercise).solution)
    mended = source.replace(", dtype=torch.float32", "")
    assert mended != source
    mended = mended.replace("import torch", "import torch; torch.set_default_dtype(torch.float64)")
    try:
        for _ in range(2):  # the second time, the setting is already in force
            judge._worked.cache_clear()
            assert helpers.check("03/three-errors", cell(mended)["by_hand"]).status == "right"
    finally:
        torch.set_default_dtype(torch.float32)
