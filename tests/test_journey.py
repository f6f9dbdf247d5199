"""Two sittings in real JupyterLab: solve, stop the server, start again and carry on."""

import json
import sys
import time

import pytest

from tests.running import LESSONS

pytestmark = pytest.mark.slow

LESSON = LESSONS["01"].name
SHOWING = "name => window.jupyterapp?.shell.currentWidget?.context?.path === name"
MAE = 'helpers.check("01/mae", lambda x, y, w, b: np.mean(np.abs(y - w * x - b)))'
RMSE = 'helpers.check("01/rmse", lambda y, y_hat: np.mean((y - y_hat) ** 2) ** 0.5)'


def run(lab, text, instead=None):
    cell = lab.cell(text)
    cell.locator(".cm-content").click()
    if instead:
        lab.page.keyboard.press("ControlOrMeta+A")
        lab.page.keyboard.insert_text(instead)
    lab.page.keyboard.press("ControlOrMeta+Enter")
    return cell


def arrive(lab, name):
    """Follow the server's own address, and expect it to open a notebook."""
    lab.page.goto(f"{lab.address}/?token={lab.token}")
    wait_for(lab, name)


def wait_for(lab, name):
    """A notebook has its tab before it has its cells, and its kernel comes last."""
    lab.page.wait_for_function(SHOWING, arg=name)
    lab.page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status === 'idle'"
    )


def test_a_learner_comes_back_tomorrow(browser, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    work, own = (
        tmp_path / "work",
        {"JUPYTER_CONFIG_DIR": str(tmp_path)},
    )  # which holds the open tabs
    with browser.jupyterlab(work, **own) as lab:
        arrive(lab, LESSONS["00"].name)
        lab.open(LESSON)
        run(lab, "import helpers")
        expect(run(lab, '"01/mae"', MAE)).to_contain_text("Right")
        deadline = time.monotonic() + 60  # JupyterLab by itself would wait two minutes
        while "✓ **Right" not in (work / LESSON).read_text(encoding="utf-8"):
            assert time.monotonic() < deadline, "the answer was not saved"
            time.sleep(0.2)

    with browser.jupyterlab(work, **own) as lab:
        arrive(lab, LESSON)
        run(lab, "import helpers")
        expect(run(lab, "helpers.progress()")).to_contain_text("Lesson 01: 1 of 10 right")
        expect(run(lab, '"01/rmse"', RMSE)).to_contain_text("Right")
        view = run(lab, "helpers.progress()", 'helpers.progress("course")')
        expect(view.get_by_role("row", name="Simple regression")).to_contain_text("2 of 10")
        view.get_by_role("link", name="Start here").click()
        wait_for(lab, LESSONS["00"].name)

        lab.cell("To look up").get_by_role("link", name="the glossary").click()
        lab.page.wait_for_function(SHOWING, arg="reference/glossary.md")
        expect(lab.page.locator(".jp-MarkdownViewer h1")).to_contain_text("Glossary")
        lab.command("application:close")
        expect(lab.page.locator(".jp-MarkdownViewer, .jp-Dialog")).to_have_count(0)
        sessions = lab.page.request.get(f"{lab.address}/api/sessions?token={lab.token}").json()
        assert {session["path"] for session in sessions} == {LESSON, LESSONS["00"].name}


def test_personal_jupyter_settings_and_stray_modules_do_no_harm(browser, tmp_path):
    home, work = tmp_path / "home", tmp_path / "work"
    (kernel := home / "kernels/python3").mkdir(parents=True)
    other = {"argv": ["no-such-python"], "display_name": "Old", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(other))
    folders = dict.fromkeys(["root_dir", "notebook_dir", "preferred_dir"], str(home))
    (home / "jupyter_server_config.json").write_text(
        json.dumps({"ServerApp": folders | {"default_url": "/tree"}})
    )
    (home / "jupyter_lab_config.json").write_text(
        json.dumps(
            {"LabApp": {"default_url": "/lab"}, "FileContentsManager": {"preferred_dir": "x"}}
        )
    )
    work.mkdir()
    (work / "random.py").write_text("raise SystemExit")
    personal = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_PATH"], str(home))
    with browser.jupyterlab(work, **personal) as lab:
        arrive(lab, LESSONS["00"].name)
        cell = run(lab, "import helpers", "import sys, helpers; print('in', sys.prefix)")
        cell.get_by_text(f"in {sys.prefix}").wait_for()
