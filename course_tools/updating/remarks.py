"""The cells that an update adds where it meets a learner's work.

Each records which cell it is about, and its own fingerprint, so that the next update can replace
it unless the learner has written in it.
"""

import textwrap

from course_tools.updating.originals import KEY, Json, fingerprint, source

OPENING = "Course update"


def changed(ours: Json, spare: str = "") -> Json:
    said = "You changed the cell above, and so did we. Yours was kept. Ours now reads:"
    return _note(ours["id"], said, _quoted(ours), *_caution(spare))


def deleted(ours: Json) -> Json:
    said = "You deleted a cell here, which we have since changed to:"
    return _note(ours["id"], said, _quoted(ours))


def dropped(id: str, spare: str = "") -> Json:
    said = "The lesson no longer has the cell above. It was kept because you changed it."
    return _note(id, said, *_caution(spare))


def lost(id: str, names: list[str], spare: str) -> Json:
    listed = ", ".join(f"`{name}`" for name in names)
    said = f"The cell above uses {listed}, which no earlier cell defines now."
    return _note(id, said, f"[Your notebook from before this update]({spare}) is unchanged.")


def supplement(id: str, code: str) -> Json:
    text = f"# {OPENING}: the cells below need this.\n{code}"
    return _about(id, {"cell_type": "code", "source": text, "outputs": [], "execution_count": None})


def subject(cell: Json) -> str | None:
    """The id of the cell that a remark is about. `None` for any other cell, or an edited one."""
    record = cell["metadata"].get(KEY, {})
    return record["about"] if record.get("fingerprint") == fingerprint(cell) else None


def _caution(spare: str) -> list[str]:
    text = (
        "Other cells have changed too. If one fails or ignores your change, make the change in our "
        f"code instead, or use [your notebook from before this update]({spare})."
    )
    return [text] if spare else []


def _quoted(cell: Json) -> str:
    return f"````python\n{source(cell)}\n````" if cell["cell_type"] == "code" else source(cell)


def _note(id: str, said: str, *more: str) -> Json:
    # In a quotation no line starts with `def`, so marking cannot take our code for an answer.
    text = "\n\n".join([f"**{OPENING}.** {said}", *more, "*You may delete this note.*"])
    quotation = textwrap.indent(text, "> ", lambda line: True)
    return _about(id, {"cell_type": "markdown", "source": quotation})


def _about(id: str, cell: Json) -> Json:
    return cell | {"metadata": {KEY: {"about": id, "fingerprint": fingerprint(cell)}}}
