"""Binder's steps, replayed with micromamba: the environment, `postBuild`, then `start`."""

import os
import shutil
import sys

import pytest

from tests.environments import checkout, conda, run
from tests.running import LESSONS

pytestmark = pytest.mark.slow


def test_every_notebook_gives_the_same_outputs_on_one_cpu(require, tmp_path):
    require(sys.platform == "linux" and shutil.which("micromamba"), "needs Linux and micromamba")
    repository = checkout(tmp_path / "repository")
    prefix = conda(tmp_path / "environment", repository / "binder/environment.yml")
    inside = ["micromamba", "run", "--prefix", prefix]
    run(*inside, "binder/postBuild", cwd=repository)
    assert all((repository / "work" / path.name).exists() for path in LESSONS.values())

    one_cpu = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    report = run(*one_cpu, *inside, "binder/start", "pytest", "-q", "notebooks", cwd=repository)
    assert " passed" in report and "skipped" not in report
    shutil.rmtree(prefix)
