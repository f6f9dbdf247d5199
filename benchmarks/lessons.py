"""Time "restart and run all" for each lesson, against a notebook that only imports the frameworks.

python -m benchmarks.lessons [LESSON NUMBER ...]

The slowest cell comes from a second pass in the same kernel, when imports cost nothing. Cells
tagged ``timing`` are left out of it. Peak memory needs Linux.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from jupyter_client.manager import KernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_tools import notebooks
from course_tools.content import lesson_of

REPEATS = 2
os.environ.setdefault("KERAS_BACKEND", "torch")  # as `helpers` does for the lessons
IMPORTS = [new_code_cell("import sklearn.linear_model\nimport keras\nimport torch")]


def measure(cells: list[NotebookNode], again: bool = False) -> tuple[float, float, float]:
    """Seconds from starting a kernel to the last cell, the slowest cell, and peak megabytes."""
    started = time.perf_counter()
    manager = KernelManager(kernel_name="python3", transport_encryption="auto")
    with tempfile.TemporaryDirectory() as folder:
        manager.start_kernel(cwd=folder)
        client = manager.blocking_client()
        client.start_channels()
        client.wait_for_ready()

        def seconds(cell: NotebookNode) -> float:
            before = time.perf_counter()
            reply = client.execute_interactive(cell.source, output_hook=lambda message: None)
            assert reply["content"]["status"] == "ok", cell.source
            return time.perf_counter() - before

        for cell in cells:
            seconds(cell)
        total = time.perf_counter() - started
        status = Path(f"/proc/{vars(manager.provisioner)['pid']}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        second = [(seconds(c), c.metadata.get("tags", [])) for c in cells] if again else []
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    return total, max((s for s, tags in second if "timing" not in tags), default=0), peak


def main(numbers: list[str]) -> None:
    print(
        "| Lesson | Run all (s) | Imports only (s) | Ratio | Slowest cell (s) | Peak memory (MB) |"
    )
    print("|:-|-:|-:|-:|-:|-:|")
    ratios = []
    for path in notebooks.lesson_paths():
        if numbers and lesson_of(path.name) not in numbers:
            continue
        cells = notebooks.code_cells(notebooks.read(path))
        pairs = [(measure(cells, again=n == 0), measure(IMPORTS)) for n in range(REPEATS)]
        ours, theirs = (median(pair[side][0] for pair in pairs) for side in (0, 1))
        _, slowest, peak = pairs[0][0]
        ratios.append(ours / theirs)
        row = f"{ours:.1f} | {theirs:.1f} | {ratios[-1]:.2f} | {slowest:.1f} | {peak:.0f}"
        print(f"| {lesson_of(path.name)} | {row} |", flush=True)
    print(f"\nMedian ratio: {median(ratios):.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
