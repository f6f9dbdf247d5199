"""Every exercise and quiz, tried as a learner would meet it."""

import ast
import inspect
from string import ascii_uppercase

import pytest

import helpers
from course_tools import notebooks
from helpers import key
from helpers.paths import lesson_of
from tests.running import LESSONS, run_cell


def every(kind):
    return [pytest.param(e, id=e.id) for n in key.lessons() for e in key.entries(n, kind)]


def exercise_cell(exercise):
    """The source of the lesson's first cell, and of the exercise's own."""
    notebook = notebooks.read(LESSONS[lesson_of(exercise.id)])
    cells = notebooks.code_cells(notebook, "exercise")
    (source,) = [cell.source for cell in cells if f'helpers.check("{exercise.id}"' in cell.source]
    return notebooks.code_cells(notebook)[0].source, source


def fresh_kernel(exercise):
    variables = {"__name__": "__main__"}
    for source in exercise_cell(exercise):
        run_cell(source, variables)
    return variables


@pytest.mark.parametrize("exercise", every(key.Exercise))
class TestExercise:
    def test_the_untouched_cell_is_todo(self, exercise):
        stub = fresh_kernel(exercise)[exercise.solution.__name__]
        assert helpers.check(exercise.id, stub).status == "todo"
        assert list(inspect.signature(stub).parameters) == list(
            inspect.signature(exercise.solution).parameters
        )

    def test_the_cell_ends_with_its_check(self, exercise):
        last = ast.parse(exercise_cell(exercise)[1]).body[-1]
        assert ast.unparse(last) == f"helpers.check('{exercise.id}', {exercise.solution.__name__})"

    def test_the_solution_as_shown_passes_after_the_first_cell_alone(self, exercise):
        variables = run_cell(key.code(exercise.solution), fresh_kernel(exercise))
        verdict = helpers.check(exercise.id, variables[exercise.solution.__name__])
        assert verdict.status == "right", verdict.message
        assert "raised a warning" not in verdict.message

    def test_a_memorised_output_fails(self, exercise):
        memorised = exercise.solution(*exercise.cases()[0])
        assert helpers.check(exercise.id, lambda *_: memorised).status == "wrong"

    def test_each_known_mistake_gets_its_own_message(self, exercise):
        assert len({key.prose(mistake) for mistake in exercise.mistakes} - {""}) >= 2
        for mistake in exercise.mistakes:
            # The wrapper keeps a repair exercise's starter from counting as untouched.
            verdict = helpers.check(exercise.id, lambda *case, f=mistake: f(*case))
            assert (verdict.status, verdict.mistake) == ("wrong", mistake.__name__)
            assert key.prose(mistake) in verdict.message

    def test_it_has_staged_hints_and_reasoning(self, exercise):
        assert len(exercise.hints) >= 2
        assert key.prose(exercise.solution)


@pytest.mark.parametrize("quiz", every(key.Quiz))
def test_a_quiz_has_a_right_answer_and_explains_every_option(quiz):
    assert len(quiz.options) >= 3
    assert quiz.right in list(ascii_uppercase[: len(quiz.options)])
    assert all(quiz.options.values())
