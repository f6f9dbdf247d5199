"""A notebook and its answer key, read as one flat list of blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from nbformat import NotebookNode

from course_tools import notebooks, structure
from course_tools.errors import UserError
from course_tools.publishing import markup
from helpers import comparison, key
from helpers.paths import lesson_of

FRAMEWORKS = {tag: name for tag, (name, _) in comparison.FRAMEWORKS.items()}
KINDS = {
    "paragraph_open": "paragraph",
    "math_block": "formula",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "table_open": "table",
}
UNLISTED = re.compile(r"^helpers\.(quiz|progress)\([^()]*\)$", re.M)
FEEDBACK = re.compile(r"helpers\.(check|hint|solution|quiz|progress)\(")


@dataclass(frozen=True)
class Text:
    """A block of Markdown: a heading, paragraph, minutes line, formula, list, table or other."""

    kind: str
    source: str
    level: int = 0  # of a heading, whose source has no hashes


@dataclass(frozen=True)
class Output:
    """Something that a cell showed: an image (as a data URL), html, markdown or text."""

    kind: str
    content: str


@dataclass(frozen=True)
class Code:
    """A code cell, with what a reader who has no kernel should see of its results."""

    kind: ClassVar[str] = "code"
    source: str
    outputs: list[Output] = field(default_factory=list)
    alt: str = ""
    framework: str = ""
    exercises: list[key.Exercise] = field(default_factory=list)
    findings: list[key.Task] = field(default_factory=list)  # of a lab
    folded: bool = False

    @property
    def summary(self) -> str:
        """What stands for the code while it is folded: its opening comment, as in JupyterLab."""
        opening = self.source.partition("\n")[0]
        return opening.removeprefix("# ") if opening.startswith("# ") else "The code"

    @property
    def is_explorer(self) -> bool:
        return "helpers.explore(" in self.source

    @property
    def is_comparison(self) -> bool:
        return "helpers.side_by_side(" in self.source

    @property
    def images(self) -> list[Output]:
        return [output for output in self.outputs if output.kind == "image"]


@dataclass(frozen=True)
class Question:
    kind: ClassVar[str] = "quiz"
    quiz: key.Quiz


@dataclass(frozen=True)
class ModelAnswer:
    """It stands where a learner would write their own answer to a lab."""

    kind: ClassVar[str] = "lab"
    lab: key.Lab


Block = Text | Code | Question | ModelAnswer


@dataclass(frozen=True)
class Lesson:
    """``name`` is the file's stem, and ``blocks`` is all that follows the title and question."""

    name: str
    title: str
    question: str
    blocks: list[Block]
    notes: key.Notes | None
    duration: str = ""

    @property
    def number(self) -> str:
        return lesson_of(self.name).removeprefix("0")

    @property
    def source(self) -> str:
        return f"notebooks/{self.name}.ipynb"

    @property
    def short_title(self) -> str:
        return self.title.partition(": ")[0]


def read_all() -> list[Lesson]:
    return [read(path) for path in notebooks.lesson_paths()]


def read(path: Path) -> Lesson:
    try:
        notebook = notebooks.read(path)
        blocks = [block for cell in notebook.cells for block in _blocks(cell, lesson_of(path.name))]
    except ValueError as error:
        raise UserError(f"{path} is not a notebook: {error}") from error
    except (key.UnknownId, UserError) as error:
        raise UserError(f"{path} cannot be published. {error}") from error
    title, question = path.stem.partition("_")[2].replace("_", " ").capitalize(), ""
    if blocks and isinstance(first := blocks[0], Text) and first.level == 1:
        title = re.sub(r"^\d+[a-z]? · ", "", first.source)
        del blocks[0]
    if blocks and isinstance(first := blocks[0], Text) and re.match(r"\*\*.*\*\*$", first.source):
        question = first.source.replace("**", "")
        del blocks[0]
    timing = structure.outline(notebook).timing
    duration = f"about {timing.minutes} minutes" if timing else ""
    return Lesson(path.stem, title, question, blocks, key.notes(lesson_of(path.name)), duration)


def _blocks(cell: NotebookNode, number: str) -> Iterator[Block]:
    if cell.cell_type == "markdown" and "lab" in cell.metadata.get("tags", []):
        yield ModelAnswer(key.find(f"{number}/lab", key.Lab))
    elif cell.cell_type == "markdown":
        source = cell.source
        for name, formats in cell.get("attachments", {}).items():
            for kind, data in formats.items():
                source = source.replace(f"attachment:{name}", f"data:{kind};base64,{data}")
        markup.text(source)  # a faulty formula fails here, where its notebook can be named
        yield from _texts(source)
    elif cell.cell_type == "code":
        if source := UNLISTED.sub("", cell.source).strip():
            yield _code(cell, source)
        yield from (Question(key.find(id, key.Quiz)) for id in structure.ids(cell.source, "quiz"))


def _texts(source: str) -> Iterator[Text]:
    lines, tokens = source.split("\n"), markup.parser.parse(source)
    for index, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        text = "\n".join(lines[slice(*token.map)]).strip("\n")
        if token.type == "heading_open":
            yield Text("heading", tokens[index + 1].content, int(token.tag[1]))
        elif structure.timing(text):
            yield Text("minutes", text)
        else:
            yield Text(KINDS.get(token.type, "other"), text)


def _code(cell: NotebookNode, source: str) -> Code:
    tags = cell.metadata.get("tags", [])
    outputs = [shown for stored in cell.outputs if (shown := _output(stored))]
    if FEEDBACK.search(cell.source):  # these cards speak to somebody with a running kernel
        outputs = [output for output in outputs if "course-card" not in output.content]
    ids = structure.ids(source)
    return Code(
        source,
        outputs,
        alt=cell.metadata.get("alt") or "A figure drawn by the lesson's code.",
        framework=next((tag for tag in tags if tag in FRAMEWORKS), ""),
        exercises=[key.find(id, key.Exercise) for id in ids if "exercise" in tags],
        findings=[key.find(id, key.Task) for id in ids if "lab" in tags],
        folded=notebooks.is_folded(cell),
    )


def _output(stored: NotebookNode) -> Output | None:
    if stored.output_type == "stream":
        return Output("text", stored.text)
    if stored.output_type == "error":
        return Output("text", f"{stored.ename}: {stored.evalue}")
    for kind in ["image/png", "image/jpeg"]:
        if kind in stored.data:
            return Output("image", f"data:{kind};base64,{''.join(stored.data[kind].split())}")
    if re.search(r"\A\s*\Z|\d+%\|.*\| *\d+/\d+", stored.data.get("text/plain", "not blank")):
        return None  # nothing at all, or a progress bar frozen at its start
    for kind, name in {"html": "html", "markdown": "markdown", "plain": "text"}.items():
        if f"text/{kind}" in stored.data:
            return Output(name, stored.data[f"text/{kind}"])
    return None
