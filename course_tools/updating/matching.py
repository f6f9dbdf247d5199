"""Telling which of the course's cells each of a learner's began as."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher, get_close_matches

from course_tools import structure
from course_tools.updating.originals import Json, fingerprint, source


def exercises(cell: Json) -> tuple[str, ...]:
    return tuple(structure.ids(source(cell))) if cell["cell_type"] == "code" else ()


def new_ids(before: dict[str, str], theirs: list[Json], ours: dict[str, Json]) -> dict[str, str]:
    """The new id of each cell that we gave one, going by its text or its exercise."""
    fresh = [cell for id, cell in ours.items() if id not in before]
    asked = {cell.get("id"): exercises(cell) for cell in theirs}
    renamed = {}
    for old in (id for id in before if id not in ours):
        for cell in fresh:
            if fingerprint(cell) == before[old] or exercises(cell) == (asked.get(old) or None):
                renamed[old] = cell["id"]
                fresh.remove(cell)
                break
    return renamed


def origins(before: dict[str, str], theirs: list[Json], ours: dict[str, Json]) -> dict[int, str]:
    """Our id for each position of theirs. Pasting, merging and some editors change an id."""
    found: dict[int, str] = {}

    def match(clue: Callable[[Json], object], known: Mapping[str, object]) -> None:
        free = defaultdict(list)
        for id in (id for id in known if known[id] and id not in found.values()):
            free[known[id]].append(id)
        for index, cell in enumerate(theirs):
            if index not in found and (ids := free.get(clue(cell))):
                found[index] = ids.pop(0)

    match(lambda cell: cell.get("id"), {id: id for id in before | ours})
    match(fingerprint, before)
    for clue in (fingerprint, exercises):
        match(clue, {id: clue(cell) for id, cell in ours.items()})
    gone = {id: source(ours[id]) for id in before if id in ours and id not in found.values()}
    match(lambda cell: next(iter(get_close_matches(source(cell), gone.values(), 1, 0.7)), ""), gone)
    return found


def moved(before: dict[str, str], origins: dict[int, str]) -> set[str]:
    """The cells that the learner has taken out of their order."""
    order = [id for _, id in sorted(origins.items()) if id in before]
    blocks = SequenceMatcher(None, order, list(before), autojunk=False).get_matching_blocks()
    return set(order).difference(*(order[start : start + size] for start, _, size in blocks))
