"""Two learners on a class server."""

import shutil

import pytest

from tests.running import LESSONS

pytestmark = pytest.mark.slow


def test_two_learners_get_their_own_copies_and_run_a_lesson_at_once(browser, require, tmp_path):
    require(shutil.which("micromamba"), "needs micromamba")
    from tests.hub import jupyterhub

    lesson = f"regression/{LESSONS['01'].name}"
    with jupyterhub(tmp_path) as hub, browser.new_page() as page:
        labs = [hub.log_in(page.context.browser, name) for name in ["first", "second"]]
        for lab in labs:
            lab.open(lesson)
        for lab in labs:
            lab.begin_run_all()
        for lab in labs:
            lab.finish_run_all()
            lab.cell("helpers.side_by_side").get_by_text("They agree").wait_for()
        labs[0].command("docmanager:save")
        assert "They agree" in (hub.homes / "first" / lesson).read_text(encoding="utf-8")
        assert "They agree" not in (hub.homes / "second" / lesson).read_text(encoding="utf-8")
    shutil.rmtree(tmp_path / "environment")
