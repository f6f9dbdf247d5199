"""What stopped an answer is read from its error, whatever the feedback happens to quote."""

from urllib.error import URLError

import pytest

from course_tools.marking.jobs import _problem
from helpers.checking.judge import Verdict


@pytest.mark.parametrize(
    ("error", "before", "problem"),
    [
        (None, [], ""),
        (ValueError("MemoryError: URLError"), [], ""),
        (UnboundLocalError("x"), [], ""),
        (URLError("unreachable"), [], "needs the network"),
        (
            FileNotFoundError(2, "No such file", "a.csv"),
            [],
            "needs a file that is not here (a.csv)",
        ),
        (NameError(name="x"), [MemoryError()], "memory limit"),
        (None, [KeyError("k")], "code that it depends on failed (KeyError: 'k')"),
    ],
)
def test_problems(error, before, problem):
    verdict = Verdict(
        "wrong", ["    return x  # avoids a MemoryError"], failure="error", error=error
    )
    assert _problem(verdict, before) == problem
