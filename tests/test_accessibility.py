"""Lessons in real JupyterLab by keyboard and screen reader, on a small, dense screen."""

import re

import pytest

from course_tools import notebooks
from tests.running import LESSONS

pytestmark = pytest.mark.slow

# Between them: the tallest explorer, a side-by-side fit, and every kind of control.
NUMBERS = ["09", "16", "17"]
CONTROLS = ".noUi-handle, .widget-checkbox input, .widget-toggle-button"


def test_figures_are_described_and_explorers_work_by_keyboard(browser, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with browser.jupyterlab(tmp_path, height=720, density=2) as lab:
        for number in NUMBERS:
            lab.open(LESSONS[number].name)
            lab.run_all()
            for source in notebooks.code_cells(notebooks.read(LESSONS[number])):
                if "alt" not in source.metadata:
                    continue
                cell = lab.cell(source.source)
                picture = cell.locator(".jp-OutputArea").get_by_role("img")
                expect(picture).to_have_accessible_name(source.metadata.alt)
                assert picture.evaluate("image => image.naturalWidth / image.width") > 1.99
                if "helpers.explore(" in source.source:
                    use_by_keyboard(lab, cell, picture)
            lab.wait_until_saved()
            lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def use_by_keyboard(lab, cell, picture):
    from playwright.sync_api import expect

    keyboard, readout = lab.page.keyboard, cell.get_by_role("status")
    expect(readout).not_to_be_empty()
    unnamed = r"^\s*- (slider|textbox|button|checkbox|group)(?! \")"
    assert not re.search(unnamed, cell.locator(".course-explorer").aria_snapshot(), re.M)
    cell.evaluate("cell => { cell.focus(); cell.scrollIntoView({block: 'start'}) }")
    for control in cell.locator(CONTROLS).all():
        tab_to(keyboard, control)
        is_slider = control.get_attribute("role") == "slider"
        if control.get_attribute("aria-pressed") == "true":
            continue
        at_top = control.get_attribute("aria-valuenow") == control.get_attribute("aria-valuemax")
        before = readout.inner_html()
        keyboard.press("Space" if not is_slider else "ArrowDown" if at_top else "ArrowUp")
        expect(readout).not_to_have_js_property("innerHTML", before)
        for part in (picture, readout, control):
            expect(part).to_be_in_viewport(ratio=0.99)
        expect(control).to_be_focused()
        if is_slider:
            slider = cell.locator(".widget-slider:focus-within")
            expect(control).to_have_accessible_name(slider.locator("label").inner_text())
            value = slider.locator(".widget-readout").inner_text()
            expect(control).to_have_attribute("aria-valuetext", value)
        elif control.get_attribute("type") == "button":
            expect(control).to_have_attribute("aria-pressed", "true")


def tab_to(keyboard, control):
    for _ in range(20):
        keyboard.press("Tab")
        if control.evaluate("control => control === document.activeElement"):
            return
    pytest.fail("Tab does not reach the control")
