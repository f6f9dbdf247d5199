"""Learners rerun cells, interrupt them and restart, and must be able to go on."""

import time

import pytest
from jupyter_client.manager import start_new_kernel

from helpers.cli import notebooks
from tests.running import LESSONS, run_lesson

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("number", LESSONS)
def test_every_cell_can_be_run_twice(number):
    run = run_lesson(number, repeats=2)
    assert len(run.history) == len(notebooks.code_cells(notebooks.read(LESSONS[number])))
    assert all(comparison.agree for comparison in run.comparisons)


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
        client.execute(endless, stop_on_error=False)  # or the next request may be dropped too
        time.sleep(2)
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
