"""What is tested of every lesson once it has run. Each lesson's test class inherits this."""

import warnings

import ipywidgets as widgets
import pytest

from helpers import key
from tests.running import run_lesson


def solution(id):
    return key.find(id, key.Exercise).solution


def ends(control):
    if isinstance(control, widgets.Checkbox):
        return [False, True]
    if isinstance(control, widgets.ToggleButtons):
        return list(control.options)
    if isinstance(control, widgets.SelectionSlider):
        return [control.options[0], control.options[-1]]
    return [control.min, control.max]


def settings(controls):
    """Each control at each of its ends, then all of them low, all high, and alternating."""
    start = {name: control.value for name, control in controls.items()}
    for name, control in controls.items():
        yield from ({**start, name: end} for end in ends(control))
    for pattern in ([0, 0], [-1, -1], [0, -1], [-1, 0]):
        yield {n: ends(c)[pattern[i % 2]] for i, (n, c) in enumerate(controls.items())}


def move(explorer, setting):
    for name, value in setting.items():
        explorer.controls[name].value = value
        assert explorer.error.value == "", setting
    return explorer.picture.tobytes()  # not the caption, which may only echo the controls


def dead_controls(explorer):
    """The controls that change nothing in the figure, wherever the others stand."""
    others = list(settings(explorer.controls))
    start = {name: control.value for name, control in explorer.controls.items()}

    def is_alive(name):
        values = [start[name], *ends(explorer.controls[name])]
        return any(
            len({move(explorer, {**setting, name: value}) for value in values}) > 1
            for setting in [start, *others]
        )

    return [name for name in start if not is_alive(name)]


class Lesson:
    number: str
    explorers = 2
    agreements = [True]  # what each side_by_side should find, in order

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls):
        return run_lesson(cls.number)

    def test_the_frameworks_agree(self, run):
        assert [comparison.agree for comparison in run.comparisons] == self.agreements
        for comparison in run.comparisons:
            if comparison.agree:
                assert set(comparison.predictions) == {"sklearn", "keras", "torch"}

    def test_explorers_work_at_their_ends_after_the_whole_lesson_has_run(self, run):
        warnings.simplefilter("error")  # here and not as a mark, which could also cover the run
        assert len(run.explorers) == self.explorers
        for explorer in run.explorers:
            start = {name: control.value for name, control in explorer.controls.items()}
            caption = explorer.caption
            for setting in settings(explorer.controls):
                move(explorer, setting)
            move(explorer, start)
            assert dead_controls(explorer) == []
            move(explorer, start)
            assert explorer.caption == caption
