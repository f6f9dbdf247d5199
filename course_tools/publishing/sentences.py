"""Pick out of a paragraph the few sentences that are worth projecting."""

import re

# No sentence ends inside code, maths, bold type, a link's text or brackets.
UNBROKEN = re.compile(r"`[^`]*`|\$[^$]*\$|\*\*.+?\*\*|\[[^\]]*\]|\([^()]*\)|\b(?:e\.g|i\.e|vs)\.")
BOLD = re.compile(r"\*\*(.+?)\*\*")
LEANS_BACK = re.compile(
    r"(It|Its|This|That|These|Those|They|Their|Together|Such|Both|Then|So|But|And|Or|Nor)\b"
)
DANGLES = re.compile(r"(It|Its|They|Their|And|Or|Nor|Beyond that)\b")  # no start for a headline


def split(paragraph: str) -> list[str]:
    paragraph = " ".join(paragraph.split())

    def mask(match: re.Match[str]) -> str:
        ends_a_sentence = re.search(r"[.?!](\*\*|\))$", match[0])
        return "x" * (len(match[0]) - 1) + ("." if ends_a_sentence else "x")

    masked = UNBROKEN.sub(mask, paragraph)
    ends = [match.end() for match in re.finditer(r"""[.?!]["'*]? """, masked)]
    spans = zip([0, *ends], [*ends, len(paragraph)], strict=True)
    return [paragraph[start:end].strip() for start, end in spans]


def words(*sentences: str) -> int:
    return sum(len(UNBROKEN.sub(_one_word_if_maths, sentence).split()) for sentence in sentences)


def _one_word_if_maths(match: re.Match[str]) -> str:
    return "x" if match[0].startswith("$") else match[0]


def terms(sentence: str) -> list[str]:
    """The terms that a sentence defines. Lessons put them in bold."""
    bold = BOLD.findall(sentence)
    return [term for term in bold if len(term.split()) <= 4 and term[-1] not in ".?!:"]


def is_claim(sentence: str) -> bool:
    """Whether a sentence holds a whole statement in bold, which is how a lesson stresses one."""
    return any(len(bold.split()) > 4 for bold in BOLD.findall(sentence))


def with_context(sentences: list[str], index: int) -> str:
    """A sentence, after the one before if it makes no sense alone, as in "That is leverage"."""
    sentence = sentences[index]
    if index and (LEANS_BACK.match(sentence.lstrip("*")) or " these **" in sentence):
        return f"{sentences[index - 1]} {sentence}"
    return sentence


def opening(sentences: list[str], limit: int) -> list[str]:
    """As many of the first sentences as fit a number of words."""
    count = 0
    while count < len(sentences) and words(*sentences[: count + 1]) <= limit:
        count += 1
    return sentences[:count]


def prompt(sentences: list[str]) -> tuple[str, str]:
    """The question with which a paragraph ends, if it has one, and what sets that question up."""
    asking = [
        index
        for index, sentence in enumerate(sentences)
        if sentence.rstrip("*").endswith("?") or re.search(r"(^G|, g)uess \w|^Predict ", sentence)
    ]
    if not asking or asking[-1] < len(sentences) - 2:
        return "", ""
    first = asking[-1]
    while first - 1 in asking:
        first -= 1
    question = " ".join(sentences[first : asking[-1] + 1])
    setting = opening(sentences[:first][::-1], 55 - words(question))[::-1]
    return " ".join(setting), question
