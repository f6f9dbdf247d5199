"""Time each explorer against ``interact`` with pyplot, from key press to new picture in Chromium.

python -m benchmarks.explorers [LESSON NUMBER ...]

The rival is made from the explorer's own cell: on every move it reruns the lines from
the making of ``fig`` on, calls the same ``update`` and shows the figure. Work above that line is
done once for both. The screen has two pixels to each of the page's, and both draw for it.
"""

import ast
import sys
import tempfile
from pathlib import Path
from statistics import median

from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from course_tools import notebooks
from course_tools.content import lesson_of
from tests.browser import Lab, jupyterlab

PRESSES = 16
WARM_UP = 2

RIVAL = """
# rival {number}
import inspect, ipywidgets
from helpers.explorer import _control

def rival(variables=_before[{number}]):
    exec({everything!r}, variables)
    plt.close("all")
    drawing = compile({drawing!r}, "drawing", "exec")
    defaults = inspect.signature(variables["update"]).parameters
    def redraw(**values):
        exec(drawing, variables)
        caption = variables["update"](**values)
        variables["fig"].suptitle(caption, x=0.01, ha="left", parse_math=False)
        plt.show()
    ranges = eval({ranges!r}, variables)
    controls = {{k: _control(k, v, defaults[k].default) for k, v in ranges.items()}}
    ipywidgets.interact(redraw, **controls)
rival()
"""

# Resolves once the browser has decoded the first picture to arrive after a key press.
STOPWATCH = """cell => { window.lap = new Promise(resolve => {
    let start;
    const once = {capture: true, once: true};
    document.addEventListener('keydown', () => start = performance.now(), once);
    cell.addEventListener('load', () => resolve(performance.now() - start), once);
}) }"""

DENSITY = "async image => (await image.decode(), image.naturalWidth / image.width)"

DRAG_CLOCK = """cell => {
    document.addEventListener('mousemove', () => window.moved = performance.now(), true);
    cell.addEventListener('load', () => window.loaded = performance.now(), true);
}"""


def contest(lesson: Path, path: Path) -> int:
    """Write a notebook with each of a lesson's explorers and its rival. Returns how many."""
    quiet = ["%config InlineBackend.figure_formats = ['retina']", "_before = []"]
    shown: list[str] = []
    for cell in notebooks.code_cells(notebooks.read(lesson)):
        if "helpers.explore(" in cell.source:
            body = ast.parse(cell.source).body
            at = next(i for i, step in enumerate(body) if "helpers.explore(" in ast.unparse(step))
            call = next(node for node in ast.walk(body[at]) if isinstance(node, ast.Call))
            lines = [ast.unparse(statement) for statement in body[:at]]
            first = next(i for i, line in enumerate(lines) if line.startswith("fig,"))
            number = len(shown) // 2
            rival = RIVAL.format(
                number=number,
                everything="\n".join(lines),
                drawing="\n".join(lines[first:]),
                ranges=f"dict({', '.join(map(ast.unparse, call.keywords))})",
            )
            shown += [f"# ours {number}\nexec({cell.source!r}, dict(_before[{number}]))", rival]
            quiet.append("_before.append(dict(globals()))")
        quiet.append(cell.source)
    sources = ["%%capture\n" + "\n".join(quiet), *shown]
    notebooks.write(
        new_notebook(cells=list(map(new_code_cell, sources)), metadata=notebooks.METADATA), path
    )
    return len(shown) // 2


def latency(lab: Lab, label: str) -> float:
    """The median milliseconds for the first slider or tick box to step back and forth."""
    cell = lab.cell(label)
    handle = cell.locator(".noUi-handle, .widget-checkbox input").first
    expect(cell.locator("img:visible")).to_have_count(1, timeout=60_000)
    assert cell.locator("img:visible").evaluate(DENSITY) > 1.95, f"{label} is not sharp"
    at_top = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    keys = ["ArrowLeft", "ArrowRight"] if at_top else ["ArrowRight", "ArrowLeft"]
    if handle.get_attribute("type") == "checkbox":
        keys = ["Space", "Space"]
    laps = []
    for press in range(WARM_UP + PRESSES):
        handle.focus()
        lab.page.wait_for_timeout(120)
        cell.evaluate(STOPWATCH)
        lab.page.keyboard.press(keys[press % 2])
        laps.append(lab.page.evaluate("window.lap"))
    return median(laps[WARM_UP:])


def drag_lag(lab: Lab, label: str) -> float:
    """Milliseconds from the last move of a fast drag along the first slider to the last picture."""
    cell = lab.cell(label)
    track = cell.locator(".noUi-base").first.bounding_box()
    assert track
    cell.locator(".noUi-handle").first.hover()
    cell.evaluate(DRAG_CLOCK)
    lab.page.mouse.down()
    for share in [0.95, 0.05, 0.9]:
        lab.page.mouse.move(track["x"] + share * track["width"], track["y"], steps=40)
    lab.page.wait_for_timeout(3000)
    lag = lab.page.evaluate("window.loaded - window.moved")
    lab.page.mouse.up()
    return lag


def main(numbers: list[str]) -> None:
    print("| Lesson | Explorer | `explore` (ms) | `interact` (ms) | Ratio |\n|:-|-:|-:|-:|-:|")
    with tempfile.TemporaryDirectory() as name, jupyterlab(Path(name), density=2) as lab:
        for lesson in notebooks.lesson_paths():
            path = Path(name, f"contest_{lesson.name}")
            number = lesson_of(lesson.name)
            if (numbers and number not in numbers) or not (count := contest(lesson, path)):
                continue
            lab.open(path.name)
            lab.run_all()
            for n in range(count):
                ours, theirs = latency(lab, f"# ours {n}"), latency(lab, f"# rival {n}")
                row = f"{number} | {n + 1} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.1f}"
                print(f"| {row} |", flush=True)
            if lesson.name.startswith("01"):
                lags = drag_lag(lab, "# ours 0"), drag_lag(lab, "# rival 0")
                print("| 01 | 1, after a fast drag | {:.0f} | {:.0f} | |".format(*lags))
            lab.wait_until_saved()
            lab.command("kernelmenu:shutdown")


if __name__ == "__main__":
    main(sys.argv[1:])
