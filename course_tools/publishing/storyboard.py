"""Decide what goes on each slide.

A slide shows one thing: a question, a definition, a formula, a figure, some code, an exercise or
a quiz. The lesson's paragraphs are what the teacher says, so they go in the speaker notes.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import Any, TypeVar

from course_tools.publishing import markup, sentences
from course_tools.publishing.lessons import (
    FRAMEWORKS,
    Block,
    Code,
    Lesson,
    ModelAnswer,
    Output,
    Question,
    Text,
)
from helpers import key

MOST_LINES = 17  # of code and printed output on one slide
MOST_ROWS = 7  # of a table
MOST_COLUMNS = 9  # of a printed table
MOST_ITEMS = 5  # of a list

Item = TypeVar("Item")


@dataclass
class Slide:
    """``kind`` names a macro in ``slide_kinds.html``, and ``content`` holds its arguments."""

    kind: str
    section: str
    content: dict[str, Any]
    notes: list[str] = field(default_factory=list)  # from the lesson, in Markdown
    advice: list[str] = field(default_factory=list)  # from the key, in Markdown


def plan(lesson: Lesson) -> list[Slide]:
    return _Storyboard(lesson).slides


class _Storyboard:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.section = lesson, lesson.short_title
        self.slides: list[Slide] = []
        self.unsaid: list[str] = []  # prose that is waiting for the next slide's notes
        self.projected: set[str] = set()
        self.explorer_notes = iter(lesson.notes.explorers if lesson.notes else [])
        self.queue = list(lesson.blocks)
        self.previous: Block | None = None
        self.setting_a_lab = False  # its every paragraph is for the room to read

        title = self.add("title", lesson=lesson)
        if lesson.notes:
            title.advice.append(f"**If you are late.** {lesson.notes.cut}")
        while self.queue:
            block = self.queue.pop(0)
            self.show(block)
            self.previous = block
        self.slides[-1].notes += self.unsaid
        self.unsaid, self.section = [], "To discuss"
        for question in lesson.notes.discussion if lesson.notes else []:
            self.add("discussion", question=question).advice.append(f"**Discuss.** {question}")

    def add(self, kind: str, **content: Any) -> Slide:
        self.slides.append(Slide(kind, self.section, content, self.unsaid))
        self.unsaid = []
        return self.slides[-1]

    def show(self, block: Block) -> None:
        if isinstance(block, Question):
            right = list(block.quiz.options.values())[ord(block.quiz.right) - ord("A")]
            slide = self.add("quiz", quiz=block.quiz, explanation=right)
            slide.advice.append(f"**The answer is {block.quiz.right}.** The next step shows it.")
            for number, why in enumerate(block.quiz.options.values()):
                slide.advice.append(f"**{chr(ord('A') + number)}.** {why}")
        elif isinstance(block, Code):
            self.code(block)
        elif isinstance(block, ModelAnswer):
            self.model_answer(block.lab)
        elif block.kind == "heading":
            self.heading(block)
        elif block.kind == "paragraph" and self.setting_a_lab:
            self.unsaid.append(block.source)
            self.add("exercise", title=self.section, steps=_steps(block.source), source="")
        elif block.kind == "paragraph":
            self.paragraph(block.source)
        elif block.kind == "minutes":
            self.slides[-1].notes.append(block.source)
        elif block.kind == "formula":
            self.formula(block.source)
        else:
            lead = self.lead_in()
            for part in _pieces(block):
                self.add(f"{block.kind}_of_text", lead=lead, source=part)

    # What lies either side of the block in hand.

    def upcoming(self, kind: str) -> str:
        """The source of the next block, if it is text of this kind."""
        block = self.queue[0] if self.queue else None
        return block.source if isinstance(block, Text) and block.kind == kind else ""

    def lead_in(self, before_formula: bool = False) -> str:
        """The sentence that introduces the block in hand, unless it has been on a slide."""
        if isinstance(self.previous, Text) and self.previous.level > 2:
            return self.previous.source
        if not (isinstance(self.previous, Text) and self.previous.kind == "paragraph"):
            return ""
        said = sentences.split(self.previous.source)
        if said[-1].startswith("(") and len(said) > 1:  # an aside introduces nothing
            said.pop()
        if said[-1] in self.projected or self.previous.source not in self.unsaid:
            return ""
        limit = 40 if said[-1].endswith(":") or before_formula else 28
        options = [sentences.with_context(said, len(said) - 1), said[-1]]
        if before_formula and len(said) > 1 and "$" in said[-2] and said[-2] not in self.projected:
            options.insert(0, " ".join(said[-2:]))  # it names the symbols
        if not before_formula and not said[-1].endswith(":"):
            options = [lead for lead in options if not sentences.DANGLES.match(lead)]
        return next((lead for lead in options if sentences.words(lead) <= limit), "")

    def takeaway(self) -> str:
        """How the next paragraph opens, when that is a short remark on what was just shown."""
        said = sentences.split(self.upcoming("paragraph"))
        introduces = len(self.queue) > 1 and self.queue[1].kind in {"code", "formula", "table"}
        if introduces:
            said = said[:-1]
        remark = []
        for sentence in sentences.opening(said, 26)[:2]:
            if sentences.terms(sentence) or sentences.is_claim(sentence) or sentence[-1:] in "?:":
                break
            if sentence.startswith(("Now ", "Next", "Let us ")):  # it has moved on
                break
            remark.append(sentence)
        self.projected.update(remark)
        return " ".join(remark)

    # One method for each kind of block.

    def heading(self, heading: Text) -> None:
        self.slides[-1].notes += self.unsaid
        self.unsaid = []
        rest = (block for block in self.queue if not isinstance(block, Text) or block.level)
        cell = next(rest, None)
        if heading.level > 2 and isinstance(cell, Code) and cell.exercises:
            end = self.queue.index(cell)
            statement = [block for block in self.queue[:end] if isinstance(block, Text)]
            del self.queue[: end + 1]
            self.exercise(heading.source, statement, cell)
            return
        self.section = heading.source
        if heading.level > 2:
            return
        self.setting_a_lab = heading.source.startswith("Lab:")
        if self.upcoming("paragraph").startswith("**"):  # the answer to the opening question
            answer = self.upcoming("paragraph")
            del self.queue[0]
            self.unsaid.append(answer)
            first, *others = sentences.split(answer)
            detail = " ".join(sentences.opening(others, 40))
            self.add("answer", question=heading.source, answer=first, detail=detail)
        else:
            self.add("section", title=heading.source, minutes=self.upcoming("minutes").strip("*"))

    def paragraph(self, source: str) -> None:
        said = sentences.split(source)
        following = self.queue[0] if self.queue else None
        leads_on = following is not None and following.kind in {"code", "formula", "table", "list"}
        setting, question = sentences.prompt(said)
        if not isinstance(following, Code):
            setting = question = ""
        # The last sentence of a paragraph that leads to a formula goes on the formula's slide.
        own = len(said) - bool(leads_on and said[-1].endswith(":"))
        stressed = [
            index
            for index, sentence in enumerate(said[:own])
            if (sentences.terms(sentence) or sentences.is_claim(sentence))
            and sentence not in self.projected
            and sentence not in question
        ]
        opens = self.slides[-1].kind in {"title", "section"} and not leads_on
        if opens or (self.previous and self.previous.kind in {"code", "formula"}):
            self.slides[-1].notes.append(source)  # it is about the slide that is already up
        for group in _evenly(stressed, 3):
            self.definitions(said, group).notes.append(source)
        if question:
            self.projected.update(said)
            self.add("question", setting=setting, question=question).notes.append(source)
        if leads_on or source not in self.slides[-1].notes:
            self.unsaid.append(source)

    def definitions(self, said: list[str], chosen: list[int]) -> Slide:
        lines = [
            said[index] if index - 1 in chosen else sentences.with_context(said, index)
            for index in chosen
        ]
        if len(chosen) == 1 and sentences.words(*lines) < 14:  # too bare to define anything
            after = said[chosen[0] + 1 : chosen[0] + 2]
            before = said[: chosen[0]][-1:]
            if before and " called " in said[chosen[0]]:
                lines = [*before, said[chosen[0]]]
            else:
                lines += [sentence for sentence in after if sentence[-1] not in "?:"]
        self.projected.update(s for s in said if any(s in line for line in lines))
        terms = [term for index in chosen for term in sentences.terms(said[index])]
        return self.add("definition", terms=list(dict.fromkeys(terms)), lines=lines)

    def formula(self, source: str) -> None:
        said = sentences.split(self.upcoming("paragraph"))
        legend = []
        for sentence in sentences.opening(said, 42):
            if "$" not in sentence or sentence.endswith((":", "?")):
                break
            legend.append(sentence)
        self.add("formula", lead=self.lead_in(before_formula=True), source=source, legend=legend)
        self.projected.update(legend)

    def code(self, cell: Code) -> None:
        if cell.exercises:
            self.exercise("Exercise", [], cell)
            return
        if cell.findings:
            self.slides[-1].advice += [line for task in cell.findings for line in _advice(task)]
            return
        printed = [_narrowed(output) for output in cell.outputs if output.kind != "image"]
        if cell.images or cell.folded:
            self.figure(cell, printed)
            return
        source = _without_imports(cell.source)
        introduced = isinstance(self.previous, Text) and self.previous.kind == "paragraph"
        if not source or not (printed or introduced or cell.framework):
            return  # set-up, which nobody would talk about
        lead, tabs = self.lead_in(), FRAMEWORKS if cell.framework else {}
        room = MOST_LINES - 2 * bool(lead) - 2 * bool(tabs)
        spare = room - sum(map(_output_height, printed)) - 2
        if printed and _height(source) > spare:  # the output shows what these lines print
            source = re.sub(r"^print\((.*\)|\n(.+\n)+?\))$\n?", "", source, flags=re.M).rstrip()
        defines = cell.framework or re.search(r"^(def|class) ", source, re.M)
        if printed and _height(source) <= spare:
            parts = [(source, printed)]
        elif printed and _height(source) > room and not defines:
            parts = [("", [piece]) for piece in _output_pieces(printed)]  # the result is the point
        else:
            parts = [(piece, []) for piece in _code_pieces(source, room)]
            parts += [("", [piece]) for piece in _output_pieces(printed)]
        notes = self.unsaid
        for number, (piece, outputs) in enumerate(parts, start=1):
            self.unsaid = list(notes)
            self.add(
                "listing",
                lead=lead if number == 1 else "",
                source=piece,
                outputs=outputs,
                tabs=tabs,
                current=cell.framework,
                takeaway=self.takeaway() if outputs and number == len(parts) else "",
            )

    def figure(self, cell: Code, printed: list[Output]) -> None:
        brief = len(cell.images) == 1 and sum(map(_output_height, printed)) <= 2
        if not brief:
            notes = self.unsaid
            for piece in _output_pieces(printed):
                self.unsaid = list(notes)
                self.add("listing", outputs=[piece])
        for image in cell.images:
            slide = self.add(
                "figure",
                image=image.content,
                alt=cell.alt,
                explorer=cell.is_explorer,
                outputs=printed if brief else [],
                takeaway=""
                if cell.is_explorer or image is not cell.images[-1]
                else self.takeaway(),
            )
            slide.advice.append(f"**On screen.** {cell.alt}")
        if cell.is_explorer and (advice := next(self.explorer_notes, None)):
            self.slides[-1].advice.insert(0, f"**With the explorer.** {advice}")

    def exercise(self, title: str, statement: list[Text], cell: Code) -> None:
        self.unsaid += [block.source for block in statement]
        starter = _without_imports(cell.source.partition("helpers.check(")[0])
        is_repair = any(exercise.starter for exercise in cell.exercises)
        steps = [
            line
            for block in statement
            if block.kind != "minutes"
            for line in ([block.source] if block.kind != "paragraph" else _steps(block.source))
        ]
        pages = _evenly(steps, ceil(len(steps) / ceil((sentences.words(*steps) or 1) / 85)) or 1)
        advice = [line for exercise in cell.exercises for line in _advice(exercise)]
        first, notes = len(self.slides), self.unsaid
        if is_repair and _height(starter) + len(steps) + sentences.words(*steps) / 12 <= 14:
            self.add("exercise", title=title, steps=steps, source=starter)
        else:
            for page in pages:
                self.add("exercise", title=title, steps=page, source="")
            for piece in _code_pieces(starter, MOST_LINES - 2) if is_repair or not pages else []:
                self.add("exercise", title=title, steps=[], source=piece)
        for slide in self.slides[first:]:
            slide.notes, slide.advice = list(notes), advice
        for exercise in cell.exercises:
            solution = _without_imports(key.code(exercise.solution))
            for piece in _code_pieces(solution, MOST_LINES - 2):
                slide = self.add("solution", title=title, source=piece)
                slide.advice.append(key.prose(exercise.solution))

    def model_answer(self, lab: key.Lab) -> None:
        self.setting_a_lab = False
        first, *others = sentences.split(" ".join(key.prose(lab.solution).split()))
        detail = " ".join(sentences.opening(others, 60))
        slide = self.add("answer", question="What we would say", answer=first, detail=detail)
        slide.advice += [key.prose(lab.solution), *(f"**Look for.** {c}" for c in lab.checklist)]


def _advice(task: key.Task) -> Iterator[str]:
    for number, hint in enumerate(task.hints, start=1):
        yield f"**Hint {number}.** {hint}"
    for mistake in task.mistakes[:5]:  # the commonest come first
        yield f"**Feedback on a common mistake.** {key.prose(mistake)}"


def _steps(paragraph: str) -> list[str]:
    """A statement's sentences, one to a line, except that very short ones keep company."""
    lines: list[str] = []
    for sentence in sentences.split(paragraph):
        if lines and sentences.words(lines[-1], sentence) <= 12:
            lines[-1] += f" {sentence}"
        else:
            lines.append(sentence)
    return lines


def _evenly(items: list[Item], most: int) -> list[list[Item]]:
    """Split a list into as few parts as will do, all of about one size."""
    size = ceil(len(items) / ceil(len(items) / most)) if items else 1
    return [items[start : start + size] for start in range(0, len(items), size)]


def _pieces(block: Text) -> list[str]:
    """A long table, list or listing in parts that each fit a slide."""
    lines = block.source.split("\n")
    if block.kind == "table":
        most = MOST_ROWS if len(block.source) < 130 * len(lines) else MOST_ROWS // 2 + 1
        return ["\n".join(lines[:2] + rows) for rows in _evenly(lines[2:], most)]
    if block.kind == "list":
        items = re.split(r"\n(?=(?:[-*+]|\d+\.) )", block.source)
        most = MOST_ITEMS if sentences.words(*items) < 19 * len(items) else MOST_ITEMS - 2
        return ["\n".join(part) for part in _evenly(items, most)]
    if fenced := re.fullmatch(r"(```.*?)\n(.*)\n```", block.source, re.S):
        return [f"{fenced[1]}\n{part}\n```" for part in _code_pieces(fenced[2], MOST_LINES - 2)]
    return [block.source]


def _without_imports(source: str) -> str:
    source = re.sub(r"^ *(import \w|from [\w.]+ import (\([^)]*\))?).*\n*", "", source, flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", source).strip("\n")


def _height(source: str) -> int:
    return source.count("\n") + 1


def _code_pieces(source: str, room: int) -> list[str]:
    """Split long code, at blank lines if it has any."""
    pieces: list[str] = []
    for stanza in source.split("\n\n"):
        if pieces and _height(pieces[-1]) + 1 + _height(stanza) <= room:
            pieces[-1] += f"\n\n{stanza}"
        else:
            pieces += ["\n".join(lines) for lines in _evenly(stanza.split("\n"), room)]
    return pieces


def _narrowed(output: Output) -> Output:
    """Wrap very long printed lines, and keep only the first columns of a very wide table."""
    if output.kind == "text":
        lines = [
            textwrap.fill(line, 75, subsequent_indent="    ") if len(line) > 105 else line
            for line in output.content.split("\n")
        ]
        return Output("text", "\n".join(lines))
    if output.kind != "html":
        return output
    soup = markup.parse(output.content)
    for row in soup.select(".dataframe tr"):
        cells = row.select("th, td")
        if len(cells) > MOST_COLUMNS:
            cells[MOST_COLUMNS - 3].string = "…"
            for cell in cells[MOST_COLUMNS - 2 :]:
                cell.decompose()
    return Output("html", str(soup))


def _output_height(output: Output) -> int:
    if output.kind == "html":
        return ceil(1.5 * len(re.findall("<tr|<p", output.content))) + 1
    return _height(output.content.strip("\n")) + 1


def _output_pieces(outputs: list[Output]) -> Iterator[Output]:
    """Outputs in parts that each fit a slide. A table's parts all have its heading."""
    for output in outputs:
        if output.kind == "text":
            yield from (Output("text", part) for part in _code_pieces(output.content, MOST_LINES))
            continue
        soup = markup.parse(output.content)
        bodies = soup.select("tbody")
        if len(bodies) != 1 or soup.select("[rowspan]"):
            yield output
            continue
        for rows in _evenly(bodies[0].select("tr"), MOST_ROWS + 3):
            bodies[0].clear()
            bodies[0].extend(rows)
            yield Output("html", str(soup))
