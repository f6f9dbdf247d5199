"""Locating a notebook's answers, and the code that each one needs. Nothing is run here.

A notebook does not record the order in which its cells were run. So an answer comes in versions,
one for each order that the student may have used, the likeliest first.
"""

import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from course_tools import notebooks
from course_tools.marking.dependencies import ONLY_SHOWS, needed
from course_tools.statements import Statement, parse
from helpers import key
from helpers.checking.stored import EXERCISE_ID, Cell, read_cells
from helpers.paths import lesson_of

FIRST_CELL = (
    "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\nimport helpers"
)


@dataclass(frozen=True)
class Answer:
    """Statements, each with its line in its cell, after which ``expression`` is the answer."""

    id: str
    statements: tuple[tuple[int, str], ...] = ()
    expression: str = ""
    modules: tuple[str, ...] = ()
    syntax_error: str = ""
    thorough: bool = field(default=False, compare=False)  # with code that it may not need


@dataclass(frozen=True)
class Check:
    """A call of `check`, which comes after so many statements of a cell."""

    id: str
    expression: str
    cell: int
    after: int


@cache
def exercises() -> dict[str, key.Task]:
    """All that earns a mark, the labs' findings included."""
    return {e.id: e for lesson in key.lessons() for e in key.entries(lesson, key.Task)}


@cache
def _signatures() -> dict[str, tuple[str, ...]]:
    solutions = {id: e.solution for id, e in exercises().items() if isinstance(e, key.Exercise)}
    return {id: (f.__name__, *inspect.signature(f).parameters) for id, f in solutions.items()}


@cache
def _handed_out(lesson: str) -> set[str]:
    """The statements that the lesson came with."""
    paths = [path for path in notebooks.lesson_paths() if lesson_of(path.name) == lesson]
    found = [Notebook(read_cells(path.read_bytes())) for path in paths]
    return {s.source for notebook in found for cell in notebook.code for s in cell}


class Notebook:
    """Answers are found by their `check` call or, where that has gone, by the function's name."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        lessons = {lesson_of(id) for cell in cells for id in EXERCISE_ID.findall(cell.source)}
        self.cells: list[Cell] = []
        self.code: list[tuple[Statement, ...]] = []
        self.broken: dict[str, str] = {}
        # Prose is left out, but an answer whose cell was turned into Markdown still counts.
        for cell in (c for c in cells if c.is_code or re.search(r"(?m)^def \w+\(", c.source)):
            parsed = parse(cell.source)
            self.cells.append(cell)
            self.code.append(parsed if isinstance(parsed, tuple) else ())
            if isinstance(parsed, str) and cell.is_code:
                self.broken |= dict.fromkeys(_mentioned(cell.source, lessons), parsed)
        self.text = "\n".join(cell.source for cell in self.cells)
        self.checks = list(self._checks())
        self.checks += self._unchecked(lessons)
        self.ids = {check.id for check in self.checks} | set(self.broken)
        self.lessons = {lesson_of(id) for id in self.ids}

    def _checks(self) -> Iterator[Check]:
        variables = {}
        for at, statements in enumerate(self.code):
            for after, statement in enumerate(statements):
                if named := re.fullmatch(r"(\w+) = '(.+)'", statement.source):
                    variables[named[1]] = named[2]
                for given, expression in statement.checks:
                    if (id := variables.get(given, given)) in exercises():
                        yield Check(id, expression, at, after)

    def _unchecked(self, lessons: set[str]) -> list[Check]:
        checked = {check.id for check in self.checks}
        defined = {statement.function for cell in self.code for statement in cell}
        names = {function[0] for function in defined if function}
        return [
            Check(id, signature[0], len(self.code), 0)
            for id, signature in _signatures().items()
            if id not in checked
            and signature[0] in names
            and (lesson_of(id) in lessons if lessons else signature in defined)
        ]

    def told(self, id: str) -> set[str]:
        """The verdicts on an exercise that are stored in the notebook."""
        return {cell.told(id) for cell in self.cells if cell.cards} - {""}

    def versions(self, id: str) -> Iterator[Answer]:
        """What `check` may have been given. Some versions come more than once."""
        if id in self.broken:
            yield Answer(id, syntax_error=self.broken[id])
        checks = [check for check in reversed(self.checks) if check.id == id]
        for check in checks:
            yield self._answer(check, self._by_count(check))
        for check in checks:
            cell = self.cells[check.cell] if check.cell < len(self.cells) else Cell("")
            if cell.count is not None and cell.told(id) == "wrong":
                continue  # the counts give the order, and the student was told that it fails
            top_down = range(check.cell)
            yield self._answer(check, top_down)
            yield self._answer(check, [at for at in top_down if not self.cells[at].failed])
            yield self._answer(check, self._by_count(check), thorough=True)
            yield self._answer(check, top_down, thorough=True)
            for end in range(len(self.cells), check.cell + 1, -1):  # they went on, and came back
                yield self._answer(check, range(end))
            named = [s for cell in self.code for s in cell if check.expression in s.binds]
            if named and named[-1].source not in _handed_out(lesson_of(id)):  # or rewrote it
                at_the_end = Check(id, check.expression, len(self.code), 0)
                yield self._answer(at_the_end, range(len(self.code)))

    def _by_count(self, check: Check) -> Sequence[int]:
        """The cells that ran before a check, by their execution counts or else from the top."""
        counts = {at: cell.count for at, cell in enumerate(self.cells) if cell.count is not None}
        if check.cell not in counts:
            return range(check.cell)
        return sorted(
            (at for at in counts if counts[at] < counts[check.cell]), key=counts.__getitem__
        )

    def _answer(self, check: Check, earlier: Sequence[int], thorough: bool = False) -> Answer:
        """The answer as it stood after these cells. If ``thorough``, with all that they did."""
        own = self.code[check.cell] if check.cell < len(self.code) else ()
        before = [s for at in earlier for s in self.code[at]] + list(own[: check.after])
        others = sorted(set(range(len(self.code))) - {check.cell, *earlier})
        history = [*before, *own[check.after :], *(s for at in others for s in self.code[at])]
        imported = {name for s in history if s.modules and not s.function for name in s.binds}
        imported = (imported | {"np", "pd", "__import__"}) - ONLY_SHOWS
        acted = [
            at
            for at, s in enumerate(before)
            if s.source not in _handed_out(lesson_of(check.id))
            and (s.sets & imported or (thorough and _may_matter(s)))
        ]
        statements = needed(history, len(before), check.expression, acted)
        code = ((1, FIRST_CELL), *((s.line, s.source) for s in statements))
        modules = tuple(dict.fromkeys(module for s in statements for module in s.modules))
        return Answer(check.id, code, check.expression, modules, thorough=thorough)


def _mentioned(source: str, lessons: set[str]) -> list[str]:
    defined = [id for id, (name, *_) in _signatures().items() if f"def {name}(" in source]
    named = [id for id in EXERCISE_ID.findall(source) if id in exercises()]
    return [id for id in [*named, *defined] if not lessons or lesson_of(id) in lessons]


def _may_matter(statement: Statement) -> bool:
    only_shows = statement.changes and statement.changes <= ONLY_SHOWS
    return statement.is_import or (statement.acts and not statement.checks and not only_shows)
