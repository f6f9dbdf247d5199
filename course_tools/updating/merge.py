"""Bringing the course's changes into a learner's copy, cell by cell.

A cell that the learner has not edited follows the course. Every other cell stays as it is, with
its outputs, after the cell that it came after.
"""

from collections import defaultdict
from collections.abc import Callable
from difflib import SequenceMatcher

from course_tools import statements, structure
from course_tools.updating import remarks
from course_tools.updating.originals import Json, digest, fingerprint, source


class Merge:
    """``before`` has the originals' fingerprints, and ``spare`` names a copy of the old notebook.

    The result is in ``cells``. It ``clashed`` if both sides changed a cell, and it is ``at_risk``
    if the learner's code may no longer fit the lesson's, in which case it links to the spare.
    """

    def __init__(
        self, before: dict[str, str], theirs: list[Json], lesson: list[Json], spare: str
    ) -> None:
        self._before, self._ours = before, {cell["id"]: cell for cell in lesson}
        self._kept: list[Json] = []  # their versions of cells that we changed too
        self.clashed = self.at_risk = False
        self.cells = self._arranged(theirs)
        self._keep_running({*_undefined(theirs), *_undefined(lesson)}, spare)
        self._make_ids_distinct()

    def _arranged(self, theirs: list[Json]) -> list[Json]:
        origins = self._origins(theirs)
        in_place = self._ours.keys() - self._moved(origins)
        runs: dict[str | None, list[Json]] = defaultdict(list)  # what stands where each of ours did
        place = None
        for index, cell in enumerate(theirs):
            id = origins.get(index)
            place = id if id in in_place else place
            runs[place] += self._present(cell | {"id": id}) if id else [cell]
        for id in self._ours.keys() - origins.values():
            runs[id] = self._absent(id)
        return [cell for id in [None, *self._ours] for cell in runs[id]]

    def _origins(self, theirs: list[Json]) -> dict[int, str]:
        """Which of our cells each of theirs began as. Pasting, and some editors, change an id."""
        origins: dict[int, str] = {}

        def match(clue: Callable[[Json], object], known: dict[str, object]) -> None:
            free = defaultdict(list)
            for id in (id for id in known if known[id] and id not in origins.values()):
                free[known[id]].append(id)
            for index, cell in enumerate(theirs):
                if index not in origins and (ids := free[clue(cell)]):
                    origins[index] = ids.pop(0)

        match(lambda cell: cell.get("id"), {id: id for id in self._before | self._ours})
        match(fingerprint, {**self._before})
        for clue in (fingerprint, _exercises):
            match(clue, {id: clue(cell) for id, cell in self._ours.items()})
        return origins

    def _moved(self, origins: dict[int, str]) -> set[str]:
        """The cells that the learner has taken out of their order."""
        order = [id for _, id in sorted(origins.items()) if id in self._before]
        matcher = SequenceMatcher(None, order, list(self._before), autojunk=False)
        blocks = matcher.get_matching_blocks()
        return set(order).difference(*(order[start : start + size] for start, _, size in blocks))

    def _we_changed(self, id: str) -> bool:
        return id not in self._ours or fingerprint(self._ours[id]) != self._before.get(id)

    def _present(self, cell: Json) -> list[Json]:
        id, ours = cell["id"], self._ours.get(cell["id"])
        if ours and fingerprint(cell) == fingerprint(ours):
            return [cell | {"metadata": _labels(cell, ours)} | _only(ours, "attachments")]
        if fingerprint(cell) == self._before.get(id):
            return [ours | {"metadata": _labels(cell, ours)}] if ours else []
        if not self._we_changed(id):
            return [cell]
        self.clashed = True
        self._kept.append(cell)
        return [cell, remarks.changed(ours) if ours else remarks.dropped()]

    def _absent(self, id: str) -> list[Json]:
        if id not in self._before:
            return [self._ours[id]]
        if not self._we_changed(id):
            return []
        self.clashed = True
        return [remarks.deleted(self._ours[id])]

    def _keep_running(self, ignored: set[str], spare: str) -> None:
        """If later cells need what only our version of a cell defines, run it before theirs."""
        for cell in reversed(self._kept):
            ours = self._ours.get(cell["id"])
            needed = _undefined(self.cells).keys() - ignored
            if ours and not _exercises(ours) and needed & (_defined(ours) - _defined(cell)):
                at = self.cells.index(cell)
                self.cells[at : at + 2] = [ours | {"id": ""}, cell, remarks.both_run(spare)]
                self.at_risk = True
        lost = defaultdict(list)
        for name, index in _undefined(self.cells).items():
            if name not in ignored:
                lost[index].append(name)
        for index in sorted(lost, reverse=True):
            self.cells.insert(index + 1, remarks.lost(sorted(lost[index]), spare))
            self.clashed = self.at_risk = True

    def _make_ids_distinct(self) -> None:
        taken = set()
        for index, cell in enumerate(self.cells):
            if not cell.get("id") or cell["id"] in taken:
                self.cells[index] = cell | {"id": digest(repr((index, self._before, cell)))}
            taken.add(self.cells[index]["id"])


def _exercises(cell: Json) -> tuple[str, ...]:
    return tuple(structure.ids(source(cell))) if cell["cell_type"] == "code" else ()


def _only(mapping: Json, key: str) -> Json:
    return {key: mapping[key]} if key in mapping else {}


def _labels(theirs: Json, ours: Json) -> Json:
    """Their metadata with our alt text and folding, and both sides' tags."""
    tags = [*ours["metadata"].get("tags", []), *theirs["metadata"].get("tags", [])]
    merged = theirs["metadata"] | ours["metadata"]
    return merged | {"tags": list(dict.fromkeys(tags))} if tags else merged


def _statements(cell: Json) -> tuple[statements.Statement, ...]:
    parsed = statements.parse(source(cell)) if cell["cell_type"] == "code" else ()
    return parsed if isinstance(parsed, tuple) else ()


def _defined(cell: Json) -> set[str]:
    return {name for statement in _statements(cell) for name in statement.binds}


def _undefined(cells: list[Json]) -> dict[str, int]:
    """Names that a run from the top would lack, built-ins too, and the first cell to use each."""
    ever = {name for cell in cells for name in _defined(cell)}
    so_far: set[str] = set()
    lacking: dict[str, int] = {}
    for index, cell in enumerate(cells):
        for statement in _statements(cell):
            so_far |= statement.binds
            for name in (statement.reads - so_far) | (statement.reads_later - ever):
                lacking.setdefault(name, index)
    return lacking
