"""What `check`, `hint`, `solution`, `progress` and `quiz` say to a learner."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import helpers
from helpers.cards import Card
from helpers.checking import exercises
from helpers.values import fault


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch):
    monkeypatch.setattr(exercises, "statuses", {})
    monkeypatch.setattr(exercises, "_hints_taken", exercises.Counter())


@pytest.fixture
def centre(cell):
    """Check an answer to 00/centre, given the lines of its body."""

    def check(*lines):
        source = "def centre(x):\n" + "\n".join(f"    {line}" for line in lines)
        return helpers.check("00/centre", cell(source)["centre"])

    return check


@pytest.mark.parametrize("body", ["...", "pass", '"""To do."""', "raise NotImplementedError"])
def test_an_empty_function_is_todo(centre, body):
    assert centre(body).status == "todo"


@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        pd.Series,
        np.float32,
        torch.tensor,
        lambda a: torch.tensor(a, dtype=torch.float32, requires_grad=True),
        lambda a: [torch.tensor(value) for value in a],
    ],
)
def test_any_reasonable_type_passes(convert):
    assert helpers.check("00/centre", lambda x: convert(x - x.mean())).status == "right"


def test_a_pair_may_be_an_array_or_hold_arrays_of_one():
    def exact(w_z, b_z, x, y):
        return np.polyfit(x, y.mean() + y.std() * (b_z + w_z * (x - x.mean()) / x.std()), 1)

    assert helpers.check("02/original-units", exact).status == "right"
    assert helpers.check("02/original-units", lambda *a: exact(*a)[None]).status == "right"
    assert helpers.check("02/original-units", lambda *a: np.split(exact(*a), 2)).status == "right"


def test_a_table_is_not_taken_for_its_names():
    table = pd.DataFrame({"a": [1], "b": [2]})
    assert fault(table.columns, ["a", "b"], 1e-4) is None
    assert fault(table, ["a", "b"], 1e-4) == "Return a list of names."


def test_a_library_function_is_an_answer_too():
    from sklearn.metrics import root_mean_squared_error

    assert helpers.check("01/rmse", root_mean_squared_error).status == "right"


def test_a_wrong_answer_shows_a_small_input_and_names_the_misconception():
    verdict = helpers.check("01/rmse", lambda y, y_hat: np.mean((y - y_hat) ** 2))
    assert verdict.status == "wrong"
    for text in ["y = [1, 2, 3]", "y_hat = [2, 2, 5]", "1.66667", "1.29099", "mean *squared*"]:
        assert text in verdict.message


def test_a_mistake_is_not_named_on_one_coincidence():
    assert helpers.check("01/rmse", lambda y, y_hat: 5 / 3).mistake is None


@pytest.mark.parametrize(
    "lines, advice, line",
    [
        (["m = mean(x)", "return x - m"], "NameError", "line 2:  m = mean(x)"),
        (["m = x.mean()", "return np.reshape(x, 7)"], "ValueError", "line 3:  return np.reshape"),
        (["return x ^ 2"], "`**`", "line 2:  return x ^ 2"),
        (["return x - x.mean"], "missing its brackets", "line 2:  return x - x.mean"),
        (["raise SystemExit"], "SystemExit", "line 2:  raise SystemExit"),
        (["m = x.mean()", "print(x - m)"], "returned nothing", "line 3:  print(x - m)"),
        (["m = x.mean()", "x -= m", "return x"], "changed the `x`", "line 3:  x -= m"),
        (["a = 1", "b = np.log(-x)", "return a * b"], "`nan`", "line 3:  b = np.log(-x)"),
        (["c = x - x.mean()", "return c[:, None]"], "`.ravel()`", "line 3:  return c[:, None]"),
        (["return x - x[:, None]"], "every pair", "line 2:  return x - x[:, None]"),
        (["return 'done'"], "should be numbers", "line 2:  return 'done'"),
    ],
)
def test_a_fault_is_explained_at_the_learners_own_line(centre, lines, advice, line):
    verdict = centre(*lines)
    assert verdict.status == "wrong"
    assert advice in verdict.message
    assert line in verdict.message


def test_changing_an_input_does_not_spoil_the_next_check(centre):
    centre("x *= 0", "return x")
    assert centre("return x - x.mean()").status == "right"


def test_an_interruption_stops_the_check(centre):
    with pytest.raises(KeyboardInterrupt):
        centre("raise KeyboardInterrupt")


def test_the_wrong_arguments_or_a_called_function_are_explained():
    assert "def rmse(y, y_hat):" in helpers.check("01/rmse", lambda y: y).message
    assert "no brackets" in helpers.check("01/rmse", 1.29).message
    assert "id comes first" in helpers.check(np.mean, "01/rmse").message


@pytest.mark.parametrize(
    "typed", ["01/rsme", "1/rmse", "01-rmse", "rmse", "01/RMSE ", "../01/rmse"]
)
def test_a_mistyped_id_gets_a_suggestion(typed, capsys):
    assert helpers.check(typed, np.mean).status == "wrong"
    helpers.hint(typed)
    helpers.solution(typed)
    assert capsys.readouterr().out.count('`"01/rmse"`') == 3


def test_the_learners_text_is_never_html(centre):
    markup = "<img src=x onerror=alert(1)> **bold** `"
    verdicts = [
        centre(f"return {markup!r}"),
        centre(f"raise ValueError({markup!r})"),
        centre("import warnings", f"warnings.warn({markup!r})", "return x - x.mean()"),
        helpers.check(markup, np.mean),
    ]
    for verdict in verdicts:
        html = Card("wrong", verdict.parts)._repr_html_()
        assert "<img" not in html
        assert "&lt;img src=x onerror=alert(1)&gt; **bold**" in html


def test_hints_come_one_at_a_time_and_end_at_the_solution(capsys):
    helpers.hint("01/rmse")
    assert "Hint 2" not in capsys.readouterr().out
    for _ in range(2):
        helpers.hint("01/rmse")
        text = capsys.readouterr().out
        assert "Hint 1" in text and "Hint 2" in text and "helpers.solution" in text


def test_a_solution_shows_its_code_and_its_reasoning(capsys):
    helpers.solution("01/rmse")
    code, _, reasoning = capsys.readouterr().out.partition("Read the name backwards")
    assert "return np.sqrt" in code and reasoning


def test_progress_reflects_the_latest_checks(capsys):
    helpers.check("01/rmse", lambda y, y_hat: 0 * y[0])
    helpers.check("01/rmse", lambda y, y_hat: np.sqrt(np.mean((y - y_hat) ** 2)))
    helpers.check("01/r-squared", lambda y, y_hat: 0 * y[0])
    capsys.readouterr()
    helpers.progress()
    text = " ".join(capsys.readouterr().out.split())
    assert "1 of 10 right" in text and "01/rmse ✓" in text and "01/r-squared ✗" in text


def test_a_quiz_does_not_print_its_answer(capsys):
    helpers.quiz("01/slope")
    text = capsys.readouterr().out
    assert "C. Penguins" in text and "✓" not in text


results = arrays(float, array_shapes(min_dims=0, max_dims=2), elements=st.floats(-1e9, 1e9))
seeded = settings(derandomize=True, database=None, deadline=None)


@seeded
@given(results)
def test_type_and_float32_rounding_never_matter(expected):
    for got in [expected.tolist(), expected.astype("float32"), torch.tensor(expected).float()]:
        assert fault(got, expected, 1e-4) is None


@seeded
@given(results, st.data(), st.sampled_from([1e-3, -1e-3, np.nan, np.inf]))
def test_one_entry_a_thousandth_out_is_always_caught(expected, data, error):
    got = expected.copy()
    got.flat[data.draw(st.integers(0, got.size - 1))] += error * max(1, abs(expected).max())
    assert fault(got, expected, 1e-4) is not None


anything = st.recursive(
    st.none() | st.text() | st.floats() | st.integers() | st.complex_numbers() | results,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@seeded
@given(anything, st.sampled_from(["01/rmse", "02/original-units", "05/design-matrix"]))
def test_no_return_value_breaks_the_checker(value, id):
    assert helpers.check(id, lambda *_: value).status == "wrong"


@pytest.mark.parametrize(
    ("lines", "failure", "error"),
    [
        (["return x - x.mean()"], None, None),
        (["..."], None, None),
        (["return x"], "result", None),
        (["x.mean()"], "no return", None),
        (["x -= x.mean()", "return x"], "changed input", None),
        (["return x - middle"], "error", NameError),
    ],
)
def test_a_verdict_holds_its_kind_of_failure(centre, lines, failure, error):
    verdict = centre(*lines)
    assert (verdict.failure, verdict.error and type(verdict.error)) == (failure, error)
