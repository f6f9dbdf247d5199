"""A visit to Binder, from the build to the lessons."""

import os
import platform
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest

from course_tools.cli import main
from tests.binder import build
from tests.running import LESSONS

pytestmark = pytest.mark.slow


def test_binder_opens_the_first_lesson_and_gives_the_same_outputs(
    browser, require, capsys, tmp_path
):
    here = (sys.platform, platform.machine()) == ("linux", "x86_64")
    require(here and shutil.which("micromamba"), "needs x86-64 Linux and micromamba")
    image = build(tmp_path)

    python = image.variables["NB_PYTHON_PREFIX"] + "/bin/python"
    unmet = subprocess.run([python, "-m", "pip", "check"], capture_output=True, text=True).stdout
    assert unmet and "regression-course" not in unmet

    main(["links", "github.com/OWNER/course"])
    link = unquote(re.findall(r"urlpath=(\S+)", capsys.readouterr().out)[0])
    visit(image, browser, link)

    one_cpu = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    report = image.run(*one_cpu, "binder/start", "pytest", "-q", "notebooks")
    assert " passed" in report and "skipped" not in report
    shutil.rmtree(tmp_path / "conda")


def visit(image, browser, link):
    port = browser.free_port()
    with image.launch(port) as (server, address, token), browser.new_page() as page:
        browser.wait_for_port(port, server)
        for path in [link, ""]:
            page.goto(f"{address}/{path}?token={token}")
            page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
            opened = page.evaluate("jupyterapp.shell.currentWidget.context.path")
            assert opened == f"work/{LESSONS['00'].name}"
            page.evaluate("jupyterapp.commands.execute('application:close-all')")

        lab = browser.Lab(page, address, token, server.pid)
        lab.open(f"work/{LESSONS['01'].name}")
        lab.run_all()
        lab.cell("mass_at_200_mm=").get_by_role("slider").first.wait_for()

        # One of the course's defaults: a look-up page opens as a page, and not in the editor.
        lab.command("docmanager:open", path="work/reference/glossary.md")
        page.locator(".jp-MarkdownViewer h1").wait_for()
