"""How often lesson 19's 90% intervals cover really new rows, with only FILE and TARGET set.

python -m benchmarks.coverage [TABLES [FIRST_SEED [WORD]]]

Runs the notebook on TABLES seeded tables of each kind whose name holds WORD. The exit status is 1
if a kind is covered less than 85% of the time.
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.template import run_cells
from benchmarks.worlds import WORLDS, World
from helpers.own_data.cases import case_of

LEAST_COVERED = 0.85


def predictions(world: World) -> pd.DataFrame:
    """What the notebook says of the new rows. To save time, it skips the other cases."""
    new = world.new.drop(columns=["y", "oracle"])
    made: dict[str, Any] = {"__name__": "__main__"}
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        file = Path(folder, "table.csv")
        world.table.to_csv(file, index=False)
        for source in run_cells(made, {"FILE": file, "TARGET": "y"}, figures=False):
            if "= make_cases(" in source:
                needed = set(case_of(made["ties"].tidy(new), made["data"], made["ties"]))
                cases = {name: case for name, case in made["cases"].items() if name in needed}
                if cases:
                    made |= {"cases": cases, "main": next(iter(cases.values()))}
            if "def predict(rows" in source:
                break
    return made["predict"](new)


def trial(world: World) -> dict[str, float]:
    """The shares of new rows covered and withheld, and the width as a multiple of the oracle's."""
    answer = predictions(world)
    given = answer["high"].notna()
    return {
        "covered": world.new["y"].between(answer["low"], answer["high"])[given].mean(),
        "withheld": 1 - given.mean(),
        "width": ((answer["high"] - answer["low"]) / world.new["oracle"])[given].median(),
    }


def trials(make: Callable[[np.random.Generator], World], seeds: Iterable[int]) -> pd.DataFrame:
    return pd.DataFrame(trial(make(np.random.default_rng(seed))) for seed in seeds)


def main(tables: str = "30", first: str = "2000", word: str = "") -> int:
    print("| Kind of table | Covered | Standard error | Withheld | Width |\n|:-|-:|-:|-:|-:|")
    passed = True
    for kind in [kind for kind in WORLDS if word in kind]:
        results = trials(WORLDS[kind], range(int(first), int(first) + int(tables)))
        covered, withheld = results["covered"], results["withheld"].mean()
        figures = f"{covered.mean():.0%} | {covered.sem():.1%} | {withheld:.0%}"
        print(f"| {kind} | {figures} | {results['width'].median():.2f} |", flush=True)
        passed &= covered.mean() >= LEAST_COVERED
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
