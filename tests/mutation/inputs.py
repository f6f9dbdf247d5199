"""Random inputs for each exercise, which show whether two functions really mean the same."""

import gc
import signal
from importlib import import_module
from pathlib import Path

import numpy as np

from helpers.checking.attempts import attempt
from helpers.values import not_finite

_MAKERS = {}


def inputs_for(id, count=100):
    """Declare `make(rng)`, which returns one input of the kind that the exercise describes."""

    def declare(make):
        _MAKERS[id] = make, count
        return make

    return declare


def shaken(value, rng):
    """The same kind of argument with other numbers. Signs, zeros, gaps and shapes stay."""
    if isinstance(value, tuple | list):
        return type(value)(shaken(item, rng) for item in value)
    if isinstance(value, float) or getattr(value, "dtype", None) == np.float64:
        return value * rng.lognormal(0, 0.2, np.shape(value) or None)
    return value


def limited(function, case, seconds):
    """An attempt that ends in an error once it has used this much of the processor's time."""

    def stop(*_):
        raise TimeoutError

    gc.disable()  # with PyTorch loaded, one collection can use up the time
    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return attempt(function, case)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
        gc.enable()


def random_inputs(exercise):
    """Inputs from the exercise's maker or, where it needs none, its own cases shaken."""
    for path in sorted(Path(__file__).parent.glob("inputs_*.py")):
        import_module(f"{__package__}.{path.stem}")
    cases, rng = exercise.cases(), np.random.default_rng(0)
    if exercise.id in _MAKERS:
        make, count = _MAKERS[exercise.id]
        inputs = [make(rng) for _ in range(count)]
    else:
        inputs = [shaken(case, rng) for case in cases for _ in range(4)]
    for case in inputs:
        right = limited(exercise.solution, case, 30)
        assert not (right.error or not_finite(right.value)), f"not a fair input: {case}"
    return inputs
