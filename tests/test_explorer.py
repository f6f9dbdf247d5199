import matplotlib.pyplot as plt
import numpy as np
import pytest

import helpers
from helpers.alt_text import describe
from helpers.frames import captioned
from tests.lessons.common import dead_controls


def figure():
    fig, ax = plt.subplots()
    ax.scatter([0, 1], [0, 1])
    (line,) = ax.plot([0, 1], [0, 0])
    return fig, ax, line


CHANGES = {
    "data": lambda ax, line, n: line.set_ydata([0, n / 4]),
    "limits": lambda ax, line, n: ax.set_ylim(0, 1 + n),
    "label": lambda ax, line, n: ax.set_xlabel(f"{n}"),
    "title": lambda ax, line, n: ax.set_title(f"{n}"),
    "heading": lambda ax, line, n: ax.figure.suptitle(f"{n}"),
    "late": lambda ax, line, n: n and line.set_color("red"),
    "new artist": lambda ax, line, n: n and ax.plot([0.2, 0.8], [0.5, 0.5]),
    "removed artist": lambda ax, line, n: n and line.remove(),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_frame_is_what_a_full_redraw_would_give(change):
    fig, ax, line = figure()
    explorer = helpers.explore(fig, lambda n=0: change(ax, line, n), n=(0, 3, 1))
    first = np.array(explorer.picture)
    explorer.controls["n"].value = 2
    second = np.array(explorer.picture)
    for artist in [*ax.get_children(), *fig.texts]:
        artist.set_animated(False)
    fig.canvas.draw()
    redrawn = np.asarray(fig.canvas.buffer_rgba())
    assert not np.array_equal(first, second)
    assert np.array_equal(redrawn, second)


def test_moving_data_does_not_redraw_the_background():
    fig, _, line = figure()
    explorer = helpers.explore(fig, lambda n=0: line.set_ydata([0, n]), n=(0, 3, 1))
    redraws = []
    fig.canvas.mpl_connect("draw_event", redraws.append)
    explorer.controls["n"].value = 1
    assert not redraws
    assert fig.number not in plt.get_fignums()


def test_a_figure_is_drawn_at_twice_its_size_however_often_it_is_explored():
    fig, _ = plt.subplots(figsize=(5, 3), dpi=80)
    for _ in range(2):
        explorer = helpers.explore(fig, lambda n=0: None, n=(0, 3, 1))
        assert (explorer.picture.size, explorer.image.width) == ((800, 480), "400")


def test_the_caption_is_text_in_the_widget_and_painted_above_the_stored_picture():
    explorer = helpers.explore(figure()[0], lambda n=0: f"{n} < 5", n=(0, 3, 1))
    explorer.controls["n"].value = 2
    assert ">2 &lt; 5<" in explorer.readout.value
    bare, stored = (np.array(captioned(explorer.picture, text)) for text in ["", "2 < 5"])
    assert bare.shape == (380, 700, 3)
    assert np.array_equal(stored[-380:], bare) and stored[:-380].min() < 50


def test_a_figure_without_alt_text_is_described_by_its_own_words():
    fig, ax, _ = figure()
    ax.set(title="Heavier birds", xlabel="Flipper", ylabel="Mass")
    assert describe(fig) == "A figure. Heavier birds. Mass against Flipper"


def test_an_error_is_shown_as_text_and_clears_again(cell):
    update = cell("def update(n=0):\n    return {0: 'fine'}[n and '<b>']")["update"]
    explorer = helpers.explore(figure()[0], update, n=(0, 3, 1))
    explorer.controls["n"].value = 1
    assert "KeyError: &#x27;&lt;b&gt;" in explorer.error.value and "line 2" in explorer.error.value
    assert explorer.error.layout.display is None
    explorer.controls["n"].value = 0
    assert explorer.error.value == ""


def test_later_cells_may_reuse_its_names(cell):
    variables = cell("x = 1\ndef f(): return x\ndef update(n=0): return f'{x + n} {f()}'")
    explorer = helpers.explore(figure()[0], variables["update"], n=(0, 3, 1))
    cell("x = f = None")
    explorer.controls["n"].value = 2
    assert explorer.caption == "3 1"


def test_each_kind_of_control_starts_at_its_default():
    def update(a=2, b=0.5, c=10, d="no", e=True):
        return repr([a, b, c, d, e])

    ranges = {"a": (0, 5, 1), "b": (0, 1, 0.1), "c": [1, 10], "d": ["yes", "no"], "e": True}
    assert helpers.explore(figure()[0], update, **ranges).caption == "[2, 0.5, 10, 'no', True]"


@pytest.mark.parametrize("ranges, named", [({"m": (0, 1, 1)}, "'m'"), ({"n": (0, 1)}, "step")])
def test_a_bad_control_is_named(ranges, named):
    with pytest.raises(TypeError, match=named):
        helpers.explore(figure()[0], lambda n=0: None, **ranges)


def test_the_lessons_tests_notice_one_dead_slider_among_live_ones():
    figure, axes = plt.subplots()
    (line,) = axes.plot([0, 1], [0, 1])

    def update(slope=1.0, height=0.0, unused=0):
        line.set_ydata([height, height + slope])
        return f"{slope} {height} {unused}"

    ranges = {"slope": (0.0, 1.0, 0.1), "height": (0.0, 0.5, 0.1), "unused": (0, 5, 1)}
    assert dead_controls(helpers.explore(figure, update, **ranges)) == ["unused"]
