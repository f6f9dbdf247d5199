"""Record real ML.NET's predictions for the salary ladder in data/mlnet_predictions.csv.

This does not run in the course's environment. It needs Python 3.7 with nimbusml 1.8.0, which is
Microsoft's binding of ML.NET 1.5, and Ols needs libiomp5.so on the library path.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from nimbusml.ensemble import FastTreesRegressor
from nimbusml.linear_model import FastLinearRegressor, OrdinaryLeastSquaresRegressor

DATA = Path(__file__).resolve().parents[2] / "data"

ladder = pd.read_csv(DATA / "salary_ladder.csv")
salary, n = ladder["salary"].to_numpy(float), len(ladder)
levels = np.append(ladder["level"], [6.5, 12])
powers = levels[:, None] ** np.arange(5)
standardised = (powers[:, 1:] - powers[:n, 1:].mean(axis=0)) / powers[:n, 1:].std(axis=0)


def predict(trainer, features=powers, response=salary):
    table = pd.DataFrame(features.astype("float32")).add_prefix("x")
    trainer.fit(table[:n], pd.Series(response.astype("float32"), name="y"), verbose=0)
    return np.asarray(trainer.predict(table), dtype=float)


def sdca(**options):
    return FastLinearRegressor(maximum_number_of_iterations=1000, **options)


mended = sdca(
    bias_learning_rate=0,
    normalize="No",
    l1_threshold=0,
    l2_regularization=0.01,
    convergence_tolerance=1e-7,
)
t = (salary - salary.mean()) / salary.std()
predictions = {
    "Ols": predict(OrdinaryLeastSquaresRegressor()),
    "Sdca": predict(sdca()),
    "FastTree": predict(FastTreesRegressor()),
    "Sdca, no shortcut": predict(sdca(bias_learning_rate=0)),
    "Sdca, mended": salary.mean() + salary.std() * predict(mended, standardised, t),
    "FastTree, mended": predict(FastTreesRegressor(minimum_example_count_per_leaf=1)),
}
table = pd.DataFrame(predictions, pd.Index(levels, name="level"))
table.round(1).to_csv(DATA / "mlnet_predictions.csv")
