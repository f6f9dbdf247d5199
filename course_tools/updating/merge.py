"""Bringing the course's changes into a learner's copy, cell by cell.

A cell that the learner has not edited follows the course. Every other cell stays as it is, with
its outputs, after the cell that it came after.
"""

from collections import defaultdict

from course_tools.updating import matching, remarks, variables
from course_tools.updating.originals import Json, digest, fingerprint


class Merge:
    """``before`` has the originals' fingerprints, and ``spare`` names a copy of the old notebook.

    The result is in ``cells``. It ``clashed`` if it holds a new note, and it is ``at_risk`` if
    the learner's code may no longer fit the lesson's, in which case a note links to the spare.
    """

    def __init__(
        self, before: dict[str, str], theirs: list[Json], lesson: list[Json], spare: str
    ) -> None:
        self._ours, self._spare = {cell["id"]: cell for cell in lesson}, spare
        renamed = matching.new_ids(before, theirs, self._ours)
        self._before = {renamed.get(id, id): mark for id, mark in before.items()}
        self._changed = {
            id
            for id in self._before | self._ours
            if id not in self._ours or fingerprint(self._ours[id]) != self._before.get(id)
        }
        self._code_changed = self._changed & {
            cell.get("id") for cell in [*theirs, *lesson] if cell["cell_type"] == "code"
        }
        self._kept: list[Json] = []  # their versions of cells that we changed too
        self.clashed = self.at_risk = False
        self.cells = self._arranged(
            [
                cell | {"id": renamed.get(cell.get("id", ""), cell.get("id"))}
                for cell in theirs
                if remarks.subject(cell) not in self._changed  # or it is out of date
            ]
        )
        self._supply_names(theirs, {*variables.undefined(theirs), *variables.undefined(lesson)})
        self._make_ids_distinct()

    def _arranged(self, theirs: list[Json]) -> list[Json]:
        origins = matching.origins(self._before, theirs, self._ours)
        in_place = self._ours.keys() - matching.moved(self._before, origins)
        runs: dict[str | None, list[Json]] = defaultdict(list)  # what stands where each of ours did
        place = None
        for index, cell in enumerate(theirs):
            id = origins.get(index)
            place = id if id in in_place else place
            runs[place] += self._present(cell | {"id": id}) if id else [cell]
        for id in self._ours.keys() - origins.values():
            runs[id] = self._absent(id)
        return [cell for id in [None, *self._ours] for cell in runs[id]]

    def _present(self, cell: Json) -> list[Json]:
        id, ours = cell["id"], self._ours.get(cell["id"])
        if ours and fingerprint(cell) == fingerprint(ours):
            pictures = {key: value for key, value in ours.items() if key == "attachments"}
            return [cell | pictures | {"metadata": _labels(cell, ours)}]
        if fingerprint(cell) == self._before.get(id):
            return [ours | {"metadata": _labels(cell, ours)}] if ours else []
        if id not in self._changed:
            return [cell]
        self._kept.append(cell)
        risky = _others_build_on(cell) and bool(self._code_changed - {id})
        self.clashed, self.at_risk = True, self.at_risk or risky
        spare = self._spare if risky else ""
        return [cell, remarks.changed(ours, spare) if ours else remarks.dropped(id, spare)]

    def _absent(self, id: str) -> list[Json]:
        if id not in self._before:
            return [self._ours[id]]
        if id not in self._changed:
            return []
        self.clashed = True
        return [remarks.deleted(self._ours[id])]

    def _supply_names(self, theirs: list[Json], ignored: set[str]) -> None:
        """Define what the merged cells lack, never over a name of the learner's, or else say so."""

        def lacking() -> dict[int, set[str]]:
            by_cell = defaultdict(set)
            for name, index in variables.undefined(self.cells).items():
                if name not in ignored:
                    by_cell[index].add(name)
            return dict(sorted(by_cell.items(), reverse=True))

        for cell in (cell for cell in reversed(self._kept) if cell["id"] in self._ours):
            own, ours = variables.defined(cell), variables.statements(self._ours[cell["id"]])
            safe = [s for s in ours if s.is_import or not s.binds & own]
            if code := variables.definitions(set().union(*lacking().values()), safe):
                self.cells.insert(self.cells.index(cell) + 2, remarks.supplement(cell["id"], code))
        imports = [s for cell in theirs for s in variables.statements(cell) if s.is_import]
        for index, names in lacking().items():
            if code := variables.definitions(names, imports):
                self.cells.insert(index, remarks.supplement("", code))
        for index, names in lacking().items():
            note = remarks.lost(self.cells[index].get("id") or "", sorted(names), self._spare)
            self.cells.insert(index + 1, note)
            self.clashed = self.at_risk = True

    def _make_ids_distinct(self) -> None:
        taken = set()
        for index, cell in enumerate(self.cells):
            if not cell.get("id") or cell["id"] in taken:
                self.cells[index] = cell | {"id": digest(repr((index, self._before, cell)))}
            taken.add(self.cells[index]["id"])


def _others_build_on(cell: Json) -> bool:
    """An exercise or a lab stands alone, and settings are there to be changed."""
    is_theirs = {"lab", "parameters"} & set(cell["metadata"].get("tags", []))
    return cell["cell_type"] == "code" and not (matching.exercises(cell) or is_theirs)


def _labels(theirs: Json, ours: Json) -> Json:
    """Their metadata with our alt text and folding, and both sides' tags."""
    tags = [*ours["metadata"].get("tags", []), *theirs["metadata"].get("tags", [])]
    merged = {k: v for k, v in theirs["metadata"].items() if k != "alt"} | ours["metadata"]
    return merged | {"tags": list(dict.fromkeys(tags))} if tags else merged
