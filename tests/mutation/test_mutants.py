"""No wrong answer passes, and no mistake is named for an answer that only resembles it.

Each solution is changed by one small edit at a time. A mutant that the cases cannot tell from the
solution, or from a known mistake, must behave like it on random inputs too.
"""

import signal
from difflib import ndiff
from functools import cache

import pytest

from helpers import key
from helpers.checking.attempts import attempt
from helpers.checking.diagnosis import alike
from tests.mutation.inputs import limited, random_inputs
from tests.mutation.mutants import IMPORTS, mutants

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer to end loops"),
]

# The capstone's milestones have no one right result, so tests/lessons/ tries those.
EXERCISES = [e for n in key.lessons() for e in key.entries(n, key.Exercise) if not e.assess]


def wrong_answers(exercise):
    """Pairs of a description and a function: the mutants, and each argument held fixed."""
    name, source = exercise.solution.__name__, key.code(exercise.solution)
    original, *edited = mutants(source)
    for mutant in edited:
        variables = {}
        try:
            exec(IMPORTS + mutant, variables)
        except SyntaxError:
            continue
        lines = ndiff(original.splitlines(), mutant.splitlines())
        yield " ".join(" ".join(s.split()) for s in lines if s[0] in "+-"), variables[name]
    for at, fixed in enumerate(exercise.cases()[0]):

        def ignoring(*case, at=at, fixed=fixed):
            return exercise.solution(*case[:at], fixed, *case[at + 1 :])

        yield f"{exercise.parameters[at]} is always that of the first case", ignoring


def lookalikes(exercise):
    """Each wrong answer that the cases take for a function of the key, and whether it is one."""
    cases = exercise.cases()
    inputs, own = [*cases, *random_inputs(exercise)], range(len(cases))
    attempt(exercise.solution, cases[0])  # for its imports
    seconds = 0.2 + 20 * max(attempt(exercise.solution, case).seconds for case in cases)
    tried = cache(lambda function, index: limited(function, inputs[index], seconds))

    def same(one, other, indices, tolerance=exercise.tolerance):
        return all(alike(tried(one, i), tried(other, i), tolerance) for i in indices)

    for description, answer in wrong_answers(exercise):
        for known in [exercise.solution, *exercise.mistakes]:
            if same(answer, known, own):
                # Only a clear difference counts: what just passes here may just fail there.
                truly = same(answer, known, range(len(inputs)), 10 * exercise.tolerance)
                yield description, known, truly
                break


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.id)
def test_the_cases_tell_every_mutant_from_the_solution_and_from_the_known_mistakes(exercise):
    faults = [
        f"{'passes' if function is exercise.solution else function.__name__}: {description}"
        for description, function, truly in lookalikes(exercise)
        if not truly
    ]
    assert not faults, "\n".join(faults)
