"""Which names a notebook's cells define, and which they lack. Nothing is run."""

from course_tools.statements import Statement, parse
from course_tools.updating.originals import Json, source


def statements(cell: Json) -> tuple[Statement, ...]:
    parsed = parse(source(cell)) if cell["cell_type"] == "code" else ()
    return parsed if isinstance(parsed, tuple) else ()


def defined(cell: Json) -> set[str]:
    return {name for statement in statements(cell) for name in statement.binds}


def undefined(cells: list[Json]) -> dict[str, int]:
    """Names that a run from the top would lack, built-ins too, and the first cell to use each."""
    ever = {name for cell in cells for name in defined(cell)}
    so_far: set[str] = set()
    lacking: dict[str, int] = {}
    for index, cell in enumerate(cells):
        for statement in statements(cell):
            so_far |= statement.binds
            for name in (statement.reads - so_far) | (statement.reads_later - ever):
                lacking.setdefault(name, index)
    return lacking


def definitions(wanted: set[str], among: list[Statement]) -> str:
    """The statements that define some names, with those that they need in turn."""
    chosen: list[str] = []
    for statement in reversed(among):
        if statement.binds & wanted:
            chosen.insert(0, statement.source)
            wanted = wanted | statement.reads | statement.reads_later
    return "\n".join(dict.fromkeys(chosen))
