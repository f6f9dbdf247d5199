import sys
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from benchmarks.template import LESSON, run_cells


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the notebook on a table or a file, as far as the cell that holds ``until``."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(table, target="y", until=None, figures=False, path=LESSON, **settings):
        if not isinstance(table, Path):
            pd.DataFrame(table).to_csv("mine.csv", index=False)
            table = "mine.csv"
        notebook = ModuleType("notebook")
        monkeypatch.setitem(sys.modules, "notebook", notebook)
        settings = {"FILE": table, "TARGET": target} | settings
        for source in run_cells(vars(notebook), settings, figures, path):
            if until and until in source:
                break
        notebook.printed, errors = capsys.readouterr()
        notebook.closing = notebook.printed.partition("Predicting ")[2]
        assert errors == ""
        return notebook

    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        yield run


@pytest.fixture
def plain(rng):
    """y = 50 + 3x + 5 for kind b, with noise of standard deviation 1."""
    x, kind = rng.uniform(0, 10, 120), rng.choice(["a", "b"], 120)
    y = 50 + 3 * x + 5 * (kind == "b") + rng.normal(size=120)
    return pd.DataFrame({"x": x, "kind": kind, "y": y})


@pytest.fixture
def visits(rng):
    """30 people seen 6 times. They differ by 10, and a person's visits by 1."""
    who, x = np.repeat(np.arange(30), 6), rng.uniform(0, 10, 180).round(2)
    y = 70 + x + rng.normal(0, 10, 30)[who] + rng.normal(size=180)
    return pd.DataFrame({"who": [f"S{k:02}" for k in who], "x": x, "y": y.round(2)})


@pytest.fixture
def sales(rng):
    """Six years of months: a straight trend times a season, with 3% noise."""
    t = np.arange(72)
    y = (200 + 4 * t) * (1 + 0.2 * np.sin(t * np.pi / 6)) * rng.normal(1, 0.03, 72)
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=72, freq="MS"), "y": y})
