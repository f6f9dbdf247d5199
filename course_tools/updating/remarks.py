"""The cells that tell a learner, on the spot, where an update met their work."""

import textwrap

from course_tools.updating.originals import Json, source

OPENING = "**Course update.**"


def changed(ours: Json) -> Json:
    said = "You changed the cell above, and so did we. Yours was kept. Ours now reads:"
    return _remark(said, _quoted(ours))


def deleted(ours: Json) -> Json:
    return _remark("You deleted a cell here, which we have since changed to:", _quoted(ours))


def dropped() -> Json:
    return _remark("The lesson no longer has the cell above. It was kept because you changed it.")


def both_run(spare: str) -> Json:
    return _remark(
        "You changed the cell above, and so did we. Later cells need our new version, so it now "
        "runs just before yours. If yours stops with an error, make your change in ours and "
        f"delete yours. {_link(spare)}"
    )


def lost(names: list[str], spare: str) -> Json:
    listed = ", ".join(f"`{name}`" for name in names)
    return _remark(
        f"The cell above uses {listed}, which no earlier cell defines now. {_link(spare)}"
    )


def _link(spare: str) -> str:
    return f"[Your notebook as it was]({spare}) still runs."


def _quoted(cell: Json) -> str:
    return f"````python\n{source(cell)}\n````" if cell["cell_type"] == "code" else source(cell)


def _remark(said: str, *more: str) -> Json:
    # In a quotation no line starts with `def`, so marking cannot take our code for an answer.
    text = "\n\n".join([f"{OPENING} {said}", *more, "*You may delete this note.*"])
    quotation = textwrap.indent(text, "> ", lambda line: True)
    return {"cell_type": "markdown", "metadata": {}, "source": quotation}
