"""Run lesson 16's out-of-core code on a file that is larger than the memory it may use.

python -m benchmarks.streaming [--file-mb 2000] [--cap-mb 1000]

The functions come from the notebook itself. Each runs in a new process whose heap and other private
writable memory are capped (``RLIMIT_DATA``, so Linux only). Loading the file whole must fail under
that cap, and every streaming method must find the slopes that the file was made with. The file goes
in the temporary folder and is deleted afterwards.
"""

import argparse
import ast
import multiprocessing
import os
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from course_tools import notebooks
from helpers.paths import NOTEBOOKS

LESSON = NOTEBOOKS / "16_accuracy_and_scale.ipynb"
COLUMNS = 50
SLOPES = np.linspace(-1, 1, COLUMNS - 1)
MB = 10**6


def from_lesson(*names: str) -> dict[str, Any]:
    """The imports and definitions of the cells that define these names, without their examples."""
    variables: dict[str, Any] = {"__name__": "__main__", "np": np}
    definitions = ast.FunctionDef | ast.ClassDef
    for cell in notebooks.code_cells(notebooks.read(LESSON)):
        body = ast.parse(cell.source).body
        if any(isinstance(node, definitions) and node.name in names for node in body):
            kept: list[ast.stmt] = [
                node for node in body if isinstance(node, definitions | ast.Import | ast.ImportFrom)
            ]
            exec(compile(ast.Module(kept, []), LESSON.name, "exec"), variables)
    return variables


def write_file(path: Path, rows: int) -> None:
    """Write random predictors and a noisy response, a block at a time."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, 50_000):
            block = rng.normal(size=(min(50_000, rows - start), COLUMNS))
            block[:, -1] += 3 + block[:, :-1] @ SLOPES
            block.tofile(file)


def _in_file_units(weights: np.ndarray, chunks: Any) -> np.ndarray:
    return weights.ravel() * chunks.scaler.scale_[-1] / chunks.scaler.scale_[:-1]


def load_whole(path: Path) -> np.ndarray:
    table = np.fromfile(path).reshape(-1, COLUMNS)
    return np.linalg.lstsq(table[:, :-1], table[:, -1])[0]


def with_partial_fit(path: Path) -> np.ndarray:
    lesson = from_lesson("read_rows", "Chunks", "sgd_slopes")
    return deque(lesson["sgd_slopes"](lesson["Chunks"](path, COLUMNS)), maxlen=1).pop()


def with_keras(path: Path) -> np.ndarray:
    lesson = from_lesson("read_rows", "Chunks", "keras_fit")
    chunks = lesson["Chunks"](path, COLUMNS)
    return _in_file_units(lesson["keras_fit"](chunks).get_weights()[0], chunks)


def with_torch(path: Path) -> np.ndarray:
    lesson = from_lesson("read_rows", "Chunks", "torch_fit")
    chunks = lesson["Chunks"](path, COLUMNS)
    return _in_file_units(lesson["torch_fit"](chunks).weight.detach().numpy(), chunks)


def with_dask(path: Path) -> np.ndarray:
    lesson = from_lesson("by_qr", "read_rows", "dask_fit")
    # Every thread's stack and buffers count against the cap, so their number must not vary.
    with lesson["dask"].config.set(num_workers=2):
        return lesson["dask_fit"](path, COLUMNS)[1:]


Method = Callable[[Path], np.ndarray]
STREAMING: dict[str, Method] = {
    "`partial_fit`, 1 pass": with_partial_fit,
    "Keras, 8 passes": with_keras,
    "PyTorch, 8 passes": with_torch,
    "Dask, 1 pass": with_dask,
}


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_mb: float
    slope_error: float


def _measure(method: Method, path: Path, cap: int) -> Result:
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    started = perf_counter()
    error = np.abs(method(path) - SLOPES).max()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return Result(perf_counter() - started, peak / MB, error)


def under_cap(method: Method, path: Path, cap: int) -> Result | None:
    """Run a method in a new process that may allocate ``cap`` bytes. None if it needs more."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(_measure, method, path, cap).result()
        except MemoryError:
            return None


def _row(name: str, result: Result | None) -> str:
    if result is None:
        return f"| {name} | out of memory | | |"
    return f"| {name} | {result.seconds:.1f} | {result.peak_mb:,.0f} | {result.slope_error:.4f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit a file that is larger than a memory cap.")
    parser.add_argument("--file-mb", type=int, default=2000, help="the size of the file")
    parser.add_argument("--cap-mb", type=int, default=1000, help="the memory of each process")
    options = parser.parse_args()
    if not sys.platform.startswith("linux"):
        parser.error("this benchmark needs Linux, which enforces the memory cap")
    if not 0 < options.cap_mb < options.file_mb:
        parser.error("--cap-mb must be positive, and --file-mb must be larger")
    os.environ["OMP_NUM_THREADS"] = "1"

    rows, cap = options.file_mb * MB // (8 * COLUMNS), options.cap_mb * MB
    print(f"{rows:,} rows × {COLUMNS} columns: {options.file_mb:,} MB, cap {options.cap_mb:,} MB\n")
    print("| Method | Seconds | Peak resident (MB) | Largest slope error |\n|:-|-:|-:|-:|")
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.bin")
        write_file(path, rows)
        whole = under_cap(load_whole, path, cap)
        print(_row("load it whole", whole), flush=True)
        if whole:
            failures.append("Loading the whole file worked, so the cap was not enforced.")
        for name, method in STREAMING.items():
            result = under_cap(method, path, cap)
            print(_row(name, result), flush=True)
            if not (result and result.slope_error < 0.05):
                failures.append(f"{name} did not find the slopes under the cap.")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
