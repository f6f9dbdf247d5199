"""Record what five models expect of each concrete test, in data/concrete_forecasts.csv.

Each forecast comes from a fit that saw neither the test's mix nor a near twin of it.
"""

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import BaggingRegressor, ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler

from helpers.capstone import concrete, families
from helpers.paths import DATA

net = MLPRegressor(hidden_layer_sizes=(32,), solver="lbfgs", alpha=1, max_iter=150)
MODELS = {
    "splines": make_pipeline(SplineTransformer(n_knots=4), Ridge(alpha=0.1)),
    "boosting": GradientBoostingRegressor(
        n_estimators=600,
        learning_rate=0.05,
        max_depth=4,
        subsample=0.7,
        max_features=3,
        random_state=0,
    ),
    "forest": ExtraTreesRegressor(max_features=0.5, random_state=0),
    "gaussian_process": GaussianProcessRegressor(
        3 * Matern(6) + WhiteKernel(0.05), normalize_y=True, optimizer=None
    ),
    "nets": TransformedTargetRegressor(
        BaggingRegressor(net, 5, bootstrap=False, random_state=0), transformer=StandardScaler()
    ),
}


def forecast(name):
    X, y = concrete()
    binder = X["cement"] + X["blast_furnace_slag"] + X["fly_ash"]
    features = X.assign(
        age=np.log(X["age"]),
        per_binder=np.log(X["water"] / binder),
        per_cement=X["water"] / X["cement"],
    )
    model = make_pipeline(StandardScaler(), MODELS[name])
    folds = GroupKFold(30, shuffle=True, random_state=0)
    return cross_val_predict(model, features, y, groups=families(), cv=folds)


if __name__ == "__main__":
    forecasts = pd.DataFrame({name: forecast(name) for name in MODELS})
    forecasts.to_csv(DATA / "concrete_forecasts.csv", index=False, float_format="%.2f")
