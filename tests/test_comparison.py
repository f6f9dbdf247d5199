import numpy as np
import pytest
import torch

import helpers
from helpers import comparison

Y = np.array([100.0, 300, 200, 400])


@pytest.fixture(autouse=True)
def draws_as_in_a_notebook(monkeypatch):
    monkeypatch.setattr(comparison, "get_ipython", lambda: True)
    monkeypatch.setattr(comparison.plt, "show", comparison.plt.close)


@pytest.mark.parametrize("gap, agree", [(0.9e-4, True), (1.1e-4, False)])
def test_one_row_decides_against_the_limit(gap, agree):
    other = Y + [0, 0, gap * Y.std(), 0]
    assert helpers.side_by_side(Y, sklearn=Y, keras=other).agree is agree


def test_every_pair_must_agree():
    gap = 0.7e-4 * Y.std()
    assert not helpers.side_by_side(Y, sklearn=Y, keras=Y + gap, torch=Y - gap).agree


def test_columns_and_tensors_are_accepted():
    tensor = torch.tensor(Y, requires_grad=True)
    assert helpers.side_by_side(Y, sklearn=list(Y), keras=Y[:, None], torch=tensor, x=Y).agree


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "keras, advice",
    [
        (Y * np.nan, "diverged"),
        (Y * np.inf, "diverged"),
        (Y * 1e200, "diverged"),
        ((Y - Y.mean()) / Y.std(), "turned back"),
        (Y * 1.01, "whiten"),
    ],
)
def test_disagreement_is_explained_and_not_raised(keras, advice, capsys):
    assert not helpers.side_by_side(Y, sklearn=Y, keras=keras, x=Y).agree
    assert advice in capsys.readouterr().out


@pytest.mark.parametrize("reached, agree", [(5.004, True), (5.006, False), (np.nan, False)])
def test_objectives_agree_to_a_thousandth(reached, agree):
    objectives = {"sklearn": 5.0, "torch": reached}
    assert helpers.side_by_side(Y, sklearn=Y, torch=Y + 1, objectives=objectives).agree is agree


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match=r"keras has shape \(3,\)"):
        helpers.side_by_side(Y, sklearn=Y, keras=Y[:3])
    with pytest.raises(TypeError, match="torch="):
        helpers.side_by_side(Y, sklearn=Y, pytorch=Y)
    with pytest.raises(ValueError, match="missing"):
        helpers.side_by_side(Y * np.nan, sklearn=Y, torch=Y)
