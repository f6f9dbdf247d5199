"""Time and peak memory of lesson 19 on 10,000 and 100,000 rows by 30 columns.

python -m benchmarks.own_data

Each table is written to a CSV file, and every cell of the notebook runs on it in a new process.
The figures include starting Python, importing, reading, drawing and saving. The exit status is 1
if the large table takes a minute or 1.5 GB, or if either cost grows faster than the data.
"""

import contextlib
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.template import run_cells
from helpers.paths import COURSE

SIZES = (10_000, 100_000)
TEXT_COLUMNS = {"numbers": 0, "mixed": 10}
MOST_SECONDS, MOST_MEGABYTES = 60, 1500


def make_table(rows: int, text_columns: int) -> pd.DataFrame:
    """29 predictors with 1% gaps, and a positive target, so that every kind of model competes."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(rows, 29 - text_columns))
    logs = 5 + 0.3 * np.sin(2 * numbers[:, 0]) + 0.05 * numbers.sum(axis=1)
    table = pd.DataFrame((10 + numbers).round(5)).add_prefix("x")
    for k in range(text_columns):
        levels = [3, 5, 12, 40, 300][k % 5]
        codes = rng.integers(levels, size=rows)
        logs += rng.normal(0, 0.1, levels)[codes]
        table[f"kind{k}"] = pd.Series(codes).map("level {}".format)
    table = table.mask(rng.random(table.shape) < 0.01)
    return table.assign(y=np.exp(logs + rng.normal(0, 0.1, rows)).round(2))


def run_notebook(file: Path) -> dict[str, Any]:
    """Run every cell on a file, in this process, and say what that cost."""
    import matplotlib.pyplot as plt

    def draw_and_close() -> None:
        plt.gcf().savefig(io.BytesIO())
        plt.close("all")

    plt.switch_backend("agg")
    plt.show = draw_and_close  # type: ignore[assignment]
    variables: dict[str, Any] = {"__name__": "__main__"}
    with contextlib.chdir(file.parent), contextlib.redirect_stdout(io.StringIO()):
        list(run_cells(variables, {"FILE": file, "TARGET": "y"}))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    return {"cpu": time.process_time(), "megabytes": megabytes, "choice": variables["choice"]}


def measure(rows: int, text_columns: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        make_table(rows, text_columns).to_csv(file, index=False)
        command = [sys.executable, "-m", "benchmarks.own_data", str(file)]
        start = time.perf_counter()
        output = subprocess.run(command, cwd=COURSE, check=True, stdout=subprocess.PIPE).stdout
        return json.loads(output) | {"seconds": time.perf_counter() - start}


def main() -> int:
    print("| Table | Rows | Wall (s) | CPU (s) | Peak (MB) | Chosen |\n|:-|-:|-:|-:|-:|:-|")
    passed = True
    for kind, text_columns in TEXT_COLUMNS.items():
        small, large = results = [measure(rows, text_columns) for rows in SIZES]
        for rows, result in zip(SIZES, results, strict=True):
            figures = "{seconds:.1f} | {cpu:.1f} | {megabytes:.0f} | {choice}".format(**result)
            print(f"| {kind} | {rows:,} | {figures} |")
        growth = [large[cost] / small[cost] for cost in ("seconds", "cpu", "megabytes")]
        print(f"| {kind} | growth | {' | '.join(f'{g:.1f}x' for g in growth)} | |", flush=True)
        passed &= large["seconds"] < MOST_SECONDS and large["megabytes"] < MOST_MEGABYTES
        passed &= max(growth) <= SIZES[1] / SIZES[0]
    return 0 if passed else 1


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(run_notebook(Path(sys.argv[1]))))
    else:
        sys.exit(main())
