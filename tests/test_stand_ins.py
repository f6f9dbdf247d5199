"""An explorer in real JupyterLab, as its kernel comes and goes."""

import os
import signal

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_tools import notebooks

pytestmark = pytest.mark.slow

NAME = "sleepy.ipynb"
ALT = 'A "line" <b>that</b> tilts.'
SET_UP = """import os
import matplotlib.pyplot as plt
from tqdm.auto import tqdm
import helpers
print(os.getpid())"""
EXPLORER = """fig, ax = plt.subplots()
(line,) = ax.plot([0, 1], [0, 1])
def update(slope=0.2):
    line.set_ydata([0, slope])
    return f"From $1 to <b>$2: {slope:.1f}"
helpers.explore(fig, update, slope=(0.0, 1.0, 0.1))"""


@pytest.fixture
def folder(tmp_path):
    cells = [new_code_cell(SET_UP), new_code_cell("for _ in tqdm(range(3)): pass")]
    cells.append(new_code_cell(EXPLORER, metadata={"alt": ALT}))
    notebooks.write(new_notebook(cells=cells, metadata=notebooks.METADATA), tmp_path / NAME)
    return tmp_path


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(locator)


def shows(lab, *, note, sliders):
    """The explorer's cell, once it has one picture, one caption, and what else is asked for."""
    cell = lab.cell("helpers.explore").locator(".jp-OutputArea")
    expect(cell.get_by_role("slider")).to_have_count(sliders)
    expect(cell.get_by_text("This explorer is asleep")).to_be_visible(visible=note)
    expect(cell.get_by_role("img")).to_have_accessible_name(ALT)
    expect(cell.get_by_text("From $1 to <b>$2").filter(visible=True)).to_have_count(1)
    assert cell.get_by_role("img").evaluate("image => image.naturalWidth") == 1400
    assert "model not found" not in lab.page.locator(".jp-Notebook").inner_text()
    return cell


def is_asleep(lab):
    shows(lab, note=True, sliders=0)


def is_awake(lab):
    cell = shows(lab, note=False, sliders=1)
    for key, value in [("ArrowRight", "0.3"), ("ArrowLeft", "0.2")]:
        cell.get_by_role("slider").press(key)
        expect(cell.get_by_role("status")).to_contain_text(value)


def follow_the_advice(lab, confirm=True):
    lab.cell("helpers.explore").get_by_role("img").click()
    lab.page.get_by_role("menuitem", name="Kernel", exact=True).click()
    lab.page.get_by_role("menuitem", name="Restart Kernel and Run up to Selected Cell").click()
    if confirm:
        lab.page.get_by_role("dialog").get_by_role("button", name="Confirm").click()


def test_it_sleeps_whenever_its_kernel_goes_and_the_advice_wakes_it(browser, folder):
    with browser.jupyterlab(folder) as lab:
        lab.open(NAME)
        lab.run_all()
        is_awake(lab)
        lab.wait_until_saved()
        lab.open(NAME)  # the page is loaded again, and the kernel lives
        is_awake(lab)

        kernel = int(lab.cell("getpid").locator(".jp-OutputArea").inner_text())
        os.kill(kernel, signal.SIGSTOP)
        try:
            lab.page.get_by_role("slider").press("ArrowRight")
            shows(lab, note=True, sliders=1)
        finally:
            os.kill(kernel, signal.SIGCONT)
        shows(lab, note=False, sliders=1)

        for end in ["restartKernel", "shutdown"]:
            lab.page.evaluate(f"jupyterapp.shell.currentWidget.sessionContext.{end}()")
            is_asleep(lab)
            follow_the_advice(lab, confirm=end != "shutdown")
            is_awake(lab)
        lab.wait_until_saved()

    with browser.jupyterlab(folder) as lab:  # with new settings, which trust nothing yet
        lab.open(NAME)
        is_asleep(lab)
        lab.page.evaluate("() => { jupyterapp.commands.execute('notebook:trust') }")
        lab.page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
        expect(lab.page.get_by_text("model not found")).to_have_count(2)  # there, and hidden
        is_asleep(lab)
        spoken = lab.page.context.new_cdp_session(lab.page).send("Accessibility.getFullAXTree")
        assert "A progress bar or control was here" in str(spoken)
        follow_the_advice(lab)
        is_awake(lab)
