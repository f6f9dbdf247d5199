"""The memory of a whole server in use. Needs Linux.

python -m benchmarks.servers lab         JupyterLab on one CPU, with the three largest lessons run
python -m benchmarks.servers hub [N]     JupyterHub, with N learners (10) running lesson 01 at once

PSS counts a page that several processes share once in all; RSS counts it in each.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import psutil

from course_tools import notebooks
from course_tools.content import lesson_of
from tests.browser import jupyterlab, new_page
from tests.hub import jupyterhub

NAMES = {lesson_of(path.name): path.name for path in notebooks.lesson_paths()}
LARGEST = ["11", "12", "16"]


def memory(pid: int) -> tuple[float, float]:
    """PSS and RSS, in megabytes, of a process and everything under it."""
    root = psutil.Process(pid)
    usage = [process.memory_full_info() for process in [root, *root.children(recursive=True)]]
    return sum(u.pss for u in usage) / 1e6, sum(u.rss for u in usage) / 1e6


def lab(folder: Path) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with jupyterlab(folder) as lab:
        for number in LARGEST:
            lab.open(NAMES[number])
            lab.run_all()
            lab.wait_until_saved()
            print("after lesson {}: PSS {:.0f} MB, RSS {:.0f} MB".format(number, *memory(lab.pid)))


def hub(folder: Path, learners: int) -> None:
    with jupyterhub(folder) as hub, new_page() as page:
        browser = page.context.browser
        assert browser
        idle = memory(hub.pid)
        labs = [hub.log_in(browser, f"learner{number}") for number in range(learners)]
        for lab in labs:
            lab.open(f"regression/{NAMES['01']}")
        started = time.perf_counter()
        for lab in labs:
            lab.begin_run_all()
        for lab in labs:
            lab.finish_run_all()
        seconds, busy = time.perf_counter() - started, memory(hub.pid)
        for lab in labs:
            lab.cell("helpers.side_by_side(").get_by_text("They agree").wait_for()
        pss, rss = ((after - before) / learners for before, after in zip(idle, busy, strict=True))
        print(
            f"The hub alone: PSS {idle[0]:.0f} MB. Each learner: PSS {pss:.0f}, RSS {rss:.0f} MB."
        )
        print(f"All {learners} had run the lesson after {seconds:.0f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        match sys.argv[1:]:
            case ["lab"]:
                lab(Path(name))
            case ["hub", *learners]:
                hub(Path(name), int(learners[0]) if learners else 10)
            case _:
                sys.exit(__doc__)
