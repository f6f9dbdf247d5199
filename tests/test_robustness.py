"""Learners rerun cells, interrupt them and restart, and must be able to go on."""

import re

import pytest
from jupyter_client.manager import start_new_kernel

from course_tools import notebooks
from tests.running import LESSONS, run_lesson

pytestmark = pytest.mark.slow

TIMING = re.compile(r"took +[\d,.]+ m?s|\r.*")  # and progress bars


@pytest.mark.parametrize("number", LESSONS)
def test_running_every_cell_twice_changes_nothing_that_it_prints(number):
    once, twice = run_lesson(number), run_lesson(number, repeats=2)
    cells = notebooks.code_cells(notebooks.read(LESSONS[number]))
    assert any(once.printed)
    for cell, first, second in zip(cells, once.printed, twice.printed, strict=True):
        if "helpers.hint(" not in cell.source:  # each call adds one
            assert TIMING.sub("", second) == TIMING.sub("", first), cell.source


def test_a_lesson_survives_an_interrupted_fit_and_a_restart(tmp_path):
    sources = [cell.source for cell in notebooks.code_cells(notebooks.read(LESSONS["03"]))]
    long_fit = next(i for i, source in enumerate(sources) if "epochs=1000" in source)
    manager, client = start_new_kernel(cwd=tmp_path)

    def run(sources):
        said = []
        for source in sources:
            reply = client.execute_interactive(source, output_hook=said.append, timeout=300)
            assert reply["content"]["status"] == "ok", source
        return str([message["content"] for message in said])

    try:
        run(sources[:long_fit])
        endless = sources[long_fit].replace("epochs=1000", "epochs=10**6")
        announce = "keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: print('go', flush=True))"
        endless = endless.replace("callbacks=[note]", f"callbacks=[note, {announce}]")
        client.execute(endless, stop_on_error=False)  # or the next request may be dropped too
        while "go" not in client.get_iopub_msg(timeout=120)["content"].get("text", ""):
            pass
        manager.interrupt_kernel()
        assert client.get_shell_msg(timeout=60)["content"]["ename"] == "KeyboardInterrupt"
        assert "**They agree**" in run(sources[long_fit:])

        manager.restart_kernel()
        client.wait_for_ready()
        exercise = next(source for source in sources if '"03/never-settles"' in source)
        repaired = exercise.replace("loss.backward()", "optimizer.zero_grad(); loss.backward()")
        assert "**Right**" in run([sources[0], repaired])
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
