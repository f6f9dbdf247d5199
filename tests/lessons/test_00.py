import ast

from course_tools import notebooks
from tests.lessons.common import Lesson
from tests.running import LESSONS


class TestStartHere(Lesson):
    number = "00"
    explorers = 1
    agreements = []

    def test_later_lessons_use_every_function_behind_the_five_models(self, run):
        def calls(sources):
            nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
            called = (node.func for node in nodes if isinstance(node, ast.Call))
            return {ast.unparse(function).rpartition(".")[2] for function in called}

        later = [
            cell.source
            for number in sorted(LESSONS)[1:]
            for cell in notebooks.code_cells(notebooks.read(LESSONS[number]))
            if "helpers.explore(" not in cell.source  # which learners are told not to read
        ]
        promised = [source for source, _ in run.history if "draw(" in source]
        assert len(promised) == 2
        borrowed = calls(promised) - {"draw"}  # which the lesson defines for itself
        assert "SplineTransformer" in borrowed and borrowed <= calls(later)
