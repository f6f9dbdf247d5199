"""Quiz questions. They are plain HTML, so they work without a kernel."""

from dataclasses import dataclass
from html import escape
from string import ascii_uppercase

from IPython.display import display

from helpers import key
from helpers.cards import box, markdown


@dataclass(repr=False)
class _Question:
    quiz: key.Quiz

    def _lettered(self) -> list[tuple[str, tuple[str, str]]]:
        return list(zip(ascii_uppercase, self.quiz.options.items(), strict=False))

    def __repr__(self) -> str:
        options = [f"{letter}. {option}" for letter, (option, _) in self._lettered()]
        return "\n".join([self.quiz.question, *options])

    def _repr_html_(self) -> str:
        html = markdown.render(f"**Quiz.** {self.quiz.question} *Click your answer.*")
        for letter, (option, why) in self._lettered():
            if letter == self.quiz.right:
                reply = box("right", markdown.renderInline(f"✓ **Yes.** {why}"))
            else:
                reply = box("wrong", markdown.renderInline(f"✗ **No.** {why}"))
            html += (
                f'<details name="{escape(self.quiz.id)}"><summary style="cursor: pointer; '
                f'padding: 0.2em 0"><b>{letter}.</b> {markdown.renderInline(option)}</summary>'
                f"{reply}</details>"
            )
        return box("info", html)


def quiz(id: str) -> None:
    """Show a question. Clicking an option explains why it is right or wrong.

    Examples
    --------
    >>> quiz("01/slope")
    The slope is ...
    """
    try:
        display(_Question(key.find(id, key.Quiz)))
    except key.UnknownId as error:
        error.card.show()
