"""Time `helpers.check` on every exercise and every lab's findings, once the libraries are imported.

python -m benchmarks.checks

Each time is that of a first check, which also works out the expected values. The wrong answer is
the exercise's last known mistake, which takes longest to recognise.
"""

import contextlib
import io
import time
from dataclasses import replace
from statistics import median

import helpers
from helpers import key
from helpers.checking import judge
from helpers.findings import Finding


def seconds(exercise: key.Exercise, answer: key.Function) -> float:
    times = []
    for _ in range(4):  # the first pays for the imports
        judge._worked.cache_clear()
        with contextlib.redirect_stdout(io.StringIO()):
            started = time.perf_counter()
            helpers.check(exercise.id, lambda *case: answer(*case))
            times.append(time.perf_counter() - started)
    return median(times[1:])


def seconds_for_value(finding: Finding, analysis: key.Function) -> float:
    value, fresh = next(iter(analysis())), replace(finding)
    started = time.perf_counter()
    judge.judge(fresh, value)
    return time.perf_counter() - started


def main() -> None:
    exercises = {
        e.id: (seconds(e, e.solution), seconds(e, e.mistakes[-1]))
        for lesson in key.lessons()
        for e in key.entries(lesson, key.Exercise)
    }
    report("exercises", exercises)
    findings = {
        f.id: (seconds_for_value(f, f.sound), seconds_for_value(f, f.mistakes[-1]))
        for lesson in key.lessons()
        for f in key.entries(lesson, key.Task)
        if isinstance(f, Finding)
    }
    report("findings", findings)


def report(kind: str, times: dict[str, tuple[float, float]]) -> None:
    right, wrong = (1000 * median(pair[side] for pair in times.values()) for side in (0, 1))
    print(f"\n{len(times)} {kind}. Median: {right:.1f} ms if right, {wrong:.1f} ms if wrong.\n")
    print("| Over 50 ms | Right (ms) | Wrong (ms) |\n|:-|-:|-:|")
    for id, pair in times.items():
        if max(pair) > 0.05:
            print(f"| {id} | {1000 * pair[0]:.0f} | {1000 * pair[1]:.0f} |")


if __name__ == "__main__":
    main()
