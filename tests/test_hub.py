"""A term on a class server. It is one test because every step needs the same costly hub."""

import re
import shutil

import pytest

from tests.marking.common import RIGHT, rmse
from tests.running import LESSONS

pytestmark = pytest.mark.slow

LESSON = LESSONS["01"].name
FIX = "A sentence added in week two."


def test_a_class_follows_a_link_works_gets_a_fix_and_is_marked(browser, require, tmp_path):
    require(shutil.which("micromamba"), "needs micromamba")
    from tests.hub import jupyterhub

    with jupyterhub(tmp_path) as hub, browser.new_page() as page:
        chromium = page.context.browser
        first = follow_a_link(hub, chromium)
        second = hub.log_in(chromium, "second")
        wait_for_tab(second, LESSONS["00"].name)
        work_side_by_side(hub, first, second)
        get_a_fix(hub, first)
        start_despite_a_failed_update(hub, chromium)
        shutil.copytree(hub.lessons("first"), tmp_path / "class/first")
        marks = hub.follow("cd .. && regression-course grade class --lessons 1")
        assert "first: 1 of 10" in marks
    shutil.rmtree(tmp_path / "opt")


def follow_a_link(hub, chromium):
    from tests.hub import documented

    command = documented("Link to a lesson", hub.folder).replace("https://YOUR-HUB", hub.address)
    (link,) = re.findall(f"{hub.address}.*", hub.follow(command))
    lab = hub.log_in(chromium, "first", link.replace(LESSONS["00"].name, LESSON))
    wait_for_tab(lab, LESSON)
    assert "output_type" not in saved(hub, "first")
    return lab


def work_side_by_side(hub, first, second):
    for lab in [first, second]:
        lab.open(f"regression/{LESSON}")
    first.page.evaluate(
        """source => jupyterapp.shell.currentWidget.content.widgets
            .map(cell => cell.model.sharedModel)
            .find(cell => cell.getSource().includes("def rmse(")).setSource(source)""",
        rmse(RIGHT),
    )
    for lab in [first, second]:
        lab.begin_run_all()
    for lab in [first, second]:
        lab.finish_run_all()
        lab.cell("helpers.side_by_side(").get_by_text("They agree").wait_for()
        lab.wait_until_saved()
    assert RIGHT in saved(hub, "first") and RIGHT not in saved(hub, "second")


def get_a_fix(hub, lab):
    from tests.hub import documented

    lesson = hub.folder / "course/notebooks" / LESSON
    lesson.write_bytes(lesson.read_bytes().replace(b'"# ', f'"{FIX}\\n\\n# '.encode(), 1))
    hub.follow(documented("Update the course", hub.folder))
    hub.restart(lab)
    wait_for_tab(lab, LESSON)
    assert LESSON in lab.page.evaluate("performance.getEntriesByType('navigation')[0].name")
    assert all(text in saved(hub, "first") for text in [FIX, RIGHT, "They agree"])


def start_despite_a_failed_update(hub, chromium):
    hub.lessons("third").parent.mkdir()
    hub.lessons("third").write_text("a file where the folder should be")
    hub.log_in(chromium, "third").page.wait_for_function("window.jupyterapp")
    assert "regression-course: " in (hub.folder / "hub.log").read_text(encoding="utf-8")


def wait_for_tab(lab, name):
    lab.page.get_by_role("tab", name=name, selected=True).wait_for()


def saved(hub, name):
    return (hub.lessons(name) / LESSON).read_text(encoding="utf-8")
