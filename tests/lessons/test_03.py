import numpy as np
from pytest import approx

from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted


class TestKerasAndPyTorch(Lesson):
    number = "03"

    def test_the_slow_run_stops_where_the_text_says(self, run):
        assert run["keras_path"][-1] == approx([1.09, 9.41], abs=0.005)

    def test_numpy_keras_and_pytorch_take_the_same_steps(self, run):
        assert np.ptp(list(run["paths"].values()), axis=0).max() < 1e-4

    def test_momentum_gets_further_in_a_fifth_of_the_steps(self, run):
        path = run["descend"](run["x_train"], run["y_train"], run["start"], 0.01, 0.9, 200)
        assert abs(path[-1, 1] - 10) < abs(run["keras_path"][-1, 1] - 10)

    def test_the_stated_steps_reach_every_point_from_any_start(self, run):
        (steps,), y, z = quoted("03"), run["y"], run["Z"].ravel()
        for start in np.random.default_rng(0).uniform(-2, 2, (10, 2)):
            w, b = run["descend"](z, run["t"], start, 0.25, 0, int(steps))[-1]
            assert y.mean() + y.std() * (b + w * z) == approx(y, abs=1e-6)
        for fit in run.comparisons[0].predictions.values():
            assert fit == approx(y, abs=1e-5)
