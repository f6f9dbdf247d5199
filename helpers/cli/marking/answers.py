"""Finding a notebook's answers, and only the code that each one needs. Nothing is run here."""

import ast
import inspect
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from IPython.core.inputtransformer2 import TransformerManager

from helpers import key

MAX_CELL_CHARACTERS = 100_000
FIRST_CELL = (
    "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\nimport helpers"
)


@dataclass(frozen=True)
class Answer:
    """Statements, each with its line in its cell, after which ``expression`` is the function."""

    id: str
    statements: tuple[tuple[int, str], ...]
    expression: str
    syntax_error: str = ""


@dataclass(frozen=True)
class Statement:
    line: int
    source: str
    binds: frozenset[str]
    changes: frozenset[str]  # as in `table["a"] = 1` or `model.fit(X, y)`
    uses: frozenset[str]
    is_import: bool
    checks: tuple[tuple[str, str], ...]  # the id and the answer of each `check` call in it
    function: tuple[str, ...] = ()  # of a def: its name, then its parameters


@cache
def exercises() -> dict[str, key.Exercise]:
    return {e.id: e for lesson in key.lessons() for e in key.entries(lesson, key.Exercise)}


def find_answers(cells: list[tuple[bool, str]]) -> list[Answer]:
    """Answers are found by their `check` call or, where that has gone, by the function's name."""
    statements: list[Statement] = []
    broken: list[Answer] = []
    for is_code, source in cells:
        if not is_code and not re.search(r"^def \w+\(", source, re.MULTILINE):
            continue  # prose; but an answer whose cell was turned into Markdown still counts
        parsed = _parse(source)
        if isinstance(parsed, tuple):
            statements += parsed
        elif is_code:
            broken += [Answer(id, (), "", parsed) for id in _mentioned(source)]

    found = [
        _answer(id, expression, statements, at)
        for at, statement in enumerate(statements)
        for id, expression in statement.checks
        if id in exercises()
    ]
    checked = {answer.id for answer in found}
    lessons = set(re.findall(r"""["'](\d\d)/[a-z]""", "\n".join(source for _, source in cells)))
    for id, signature in _signatures().items():
        named = [s.function for s in statements if s.function[:1] == signature[:1]]
        if id not in checked and named and (id[:2] in lessons if lessons else signature in named):
            found.append(_answer(id, signature[0], statements, len(statements)))
    return [a for a in broken if not lessons or a.id[:2] in lessons] + found


@cache
def _signatures() -> dict[str, tuple[str, ...]]:
    solutions = {id: exercise.solution for id, exercise in exercises().items()}
    return {id: (f.__name__, *inspect.signature(f).parameters) for id, f in solutions.items()}


def _mentioned(source: str) -> list[str]:
    return [
        id for id, (name, *_) in _signatures().items() if id in source or f"def {name}(" in source
    ]


def _answer(id: str, expression: str, statements: list[Statement], at: int) -> Answer:
    """Follow the names in an answer back to the statements that give them their values."""
    needed = {i for i, statement in enumerate(statements) if "*" in statement.binds}
    wanted = [(name, at) for name in _names(ast.parse(expression), ast.Load)]
    seen = set()
    while wanted:
        name, before = want = wanted.pop()
        binders = [i for i, statement in enumerate(statements) if name in statement.binds]
        if want in seen or not binders:
            continue
        seen.add(want)
        # A cell that was moved below its user was presumably run first all the same.
        first = max((i for i in binders if i < before), default=binders[0])
        changers = [] if statements[first].is_import else range(first + 1, before)
        for i in [first, *(i for i in changers if name in statements[i].changes)]:
            needed.add(i)
            # A function looks names up when it is called, and other statements do so at once.
            wanted += [(used, at if statements[i].function else i) for used in statements[i].uses]
    ordered = sorted(needed, key=lambda i: (not statements[i].is_import, i))
    code = [(statements[i].line, statements[i].source) for i in ordered]
    return Answer(id, ((1, FIRST_CELL), *code), expression)


@lru_cache(maxsize=4096)  # most cells are the same in everyone's copy
def _parse(source: str) -> tuple[Statement, ...] | str:
    """A cell's statements, or its syntax error."""
    if len(source) > MAX_CELL_CHARACTERS:
        return f"the cell is longer than {MAX_CELL_CHARACTERS:,} characters"
    try:
        with warnings.catch_warnings(action="ignore"):  # about their code, not for the marker
            source = re.sub(r"\A\s*%%(time|capture)\b.*", "#", source)
            python = TransformerManager().transform_cell(source)
            lines = python.split("\n")
            return tuple(_statement(node, lines) for node in ast.parse(python).body)
    except SyntaxError as error:
        return f"line {error.lineno}:  {(error.text or '').strip()}\nSyntaxError: {error.msg}"
    except (ValueError, RuntimeError, MemoryError):
        return "the cell cannot be read as Python"


def _statement(node: ast.stmt, lines: list[str]) -> Statement:
    first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))])
    uses, binds = _names(node, ast.Load), _names(node, ast.Store)
    changes = {name for target in _changed(node) for name in _names(target, ast.Load)}
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        uses -= binds | {arg.arg for arg in ast.walk(node) if isinstance(arg, ast.arg)}
        binds, changes = {node.name}, set()
        source = "\n".join(lines[first - 1 : node.end_lineno])
    else:
        for inner in ast.walk(node):
            if isinstance(inner, ast.alias):
                binds.add((inner.asname or inner.name).partition(".")[0])
            elif isinstance(inner, ast.AugAssign):
                uses |= _names(inner.target, ast.Store)
        source = ast.unparse(node)
    return Statement(
        first,
        source,
        frozenset(binds),
        frozenset(changes),
        frozenset(uses),
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        checks=tuple(_checks(node)),
        function=(node.name, *(a.arg for a in node.args.args))
        if isinstance(node, ast.FunctionDef)
        else (),
    )


def _names(node: ast.AST, context: type) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def _changed(node: ast.AST) -> Iterator[ast.expr]:
    for inner in ast.walk(node):
        match inner:
            case (
                ast.Subscript(value=target, ctx=ast.Store())
                | ast.Attribute(value=target, ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=target)))
            ):
                yield target


def _checks(node: ast.AST) -> Iterator[tuple[str, str]]:
    for inner in ast.walk(node):
        match inner:
            case ast.Call(
                func=ast.Name(id="check") | ast.Attribute(attr="check"),
                args=[ast.Constant(value=str(id)), answer],
            ):
                yield id, ast.unparse(answer)
