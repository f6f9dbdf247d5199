"""A learner's visit to lesson 01, in real JupyterLab."""

import pytest

from tests.running import LESSONS

pytestmark = pytest.mark.slow

# Counts each frame in which the explorer has no picture on screen.
WATCH_FOR_FLICKER = """cell => { window.blanks = 0;
    const look = () => { window.blanks += !cell.querySelector('img.widget-image')?.offsetHeight;
        requestAnimationFrame(look) };
    look() }"""


def test_a_learner_runs_a_lesson_explores_answers_and_gets_it_right(browser, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with browser.jupyterlab(tmp_path) as lab:
        page = lab.page
        lab.open(LESSONS["01"].name)
        lab.run_all()
        expect(lab.cell("helpers.side_by_side(")).to_contain_text("They agree")

        explorer = lab.cell("mass_at_200_mm=")
        picture, handle = explorer.get_by_role("img"), explorer.get_by_role("slider").first
        handle.scroll_into_view_if_needed()
        first = picture.screenshot()
        explorer.evaluate(WATCH_FOR_FLICKER)
        box = handle.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 300, y, steps=60)
        page.mouse.up()
        expect(explorer.locator(".widget-readout").first).to_have_text("80.0")
        page.wait_for_function(
            "jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'idle'"
        )
        assert picture.screenshot() != first
        assert page.evaluate("window.blanks") == 0

        quiz = lab.cell('quiz("01/slope")')
        expect(quiz.get_by_text("Yes.")).to_be_hidden()
        quiz.locator("summary").nth(0).click()
        expect(quiz.get_by_text("We compared different")).to_be_visible()
        quiz.locator("summary").nth(2).click()
        expect(quiz.get_by_text("Yes.")).to_be_visible()

        for result, reply in [("mse", "mean squared error"), ("mse**0.5", "Right")]:
            exercise = lab.cell("def rmse(")
            exercise.locator(".cm-content").click()
            page.keyboard.press("ControlOrMeta+A")
            page.keyboard.insert_text(
                f"def rmse(y, y_hat):\n    mse = np.mean((y - y_hat) ** 2)\n    return {result}\n"
                'helpers.check("01/rmse", rmse)'
            )
            page.keyboard.press("ControlOrMeta+Enter")
            expect(exercise.locator(".course-card")).to_contain_text(reply)
