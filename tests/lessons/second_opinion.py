"""What a lesson's closing answer is held against: the nearest rows, and a more flexible model.

Agreeing with R shows only that a lesson fitted the model that it meant to.
"""

import re

import numpy as np
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

from course_tools import notebooks
from tests.running import LESSONS


def quoted(number):
    """The numbers in bold in a lesson's closing answer, so that the prose itself is tested."""
    cells = notebooks.read(LESSONS[number]).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    closing = prose.partition("\n## So ")[2].partition("### Key points")[0]
    bold = " ".join(re.findall(r"\*\*(.+?)\*\*", closing))
    return [float(found.replace(",", "")) for found in re.findall(r"\d+(?:[,.]\d+)*", bold)]


def mean_interval(values):
    """The 95% interval for the mean of some rows."""
    return stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))


def spline_at(at, x, y, knots, weights=None):
    """What a cubic spline of y on x predicts at some places."""
    basis = SplineTransformer(knots, knots="quantile", include_bias=False)
    model = make_pipeline(basis, LinearRegression())
    model.fit(np.reshape(x, (-1, 1)), y, linearregression__sample_weight=weights)
    return model.predict(np.reshape(at, (-1, 1)))
