import numpy as np
from pytest import approx

from tests.lessons.common import Lesson


class TestKerasAndPyTorch(Lesson):
    number = "03"

    def test_the_slow_run_stops_where_the_text_says(self, run):
        assert run["keras_path"][-1] == approx([1.09, 9.41], abs=0.005)

    def test_numpy_keras_and_pytorch_take_the_same_steps(self, run):
        assert np.ptp(list(run["paths"].values()), axis=0).max() < 1e-4

    def test_momentum_gets_further_in_a_fifth_of_the_steps(self, run):
        path = run["descend"](run["x_train"], run["y_train"], run["start"], 0.01, 0.9, 200)
        assert abs(path[-1, 1] - 10) < abs(run["keras_path"][-1, 1] - 10)
