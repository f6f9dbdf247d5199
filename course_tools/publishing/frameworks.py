"""Set the cells that fit one model in several frameworks side by side."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from course_tools.publishing.lessons import Block, Code, Text


@dataclass(frozen=True)
class Row:
    """A column of blocks for each framework. A ``recap`` repeats code that was shown earlier."""

    kind: ClassVar[str] = "row"
    columns: dict[str, list[Block]]
    recap: bool = False


def arrange(blocks: Sequence[Block]) -> list[Block | Row]:
    """Gather the tagged cells of each comparison into a row."""
    arranged: list[Block | Row] = []
    done = 0
    for fits in _comparisons(blocks):
        first, end = min(fits), max(fits) + 1
        if any(map(_is_a_break, blocks[first:end])):
            columns: dict[str, list[Block]] = {}
            for fit in fits.values():
                columns.setdefault(fit.framework, []).append(Code(fit.source, folded=fit.folded))
            arranged += [*blocks[done:end], Row(columns, recap=True)]
        else:
            arranged += [*blocks[done:first], *_in_place(blocks[first:end])]
        done = end
    return [*arranged, *blocks[done:]]


def _comparisons(blocks: Sequence[Block]) -> list[dict[int, Code]]:
    """The tagged cells by position. A group ends at a comparison, or when a framework returns."""
    groups: list[dict[int, Code]] = [{}]
    for index, block in enumerate(blocks):
        if not isinstance(block, Code):
            continue
        if block.framework:
            seen = [fit.framework for fit in groups[-1].values()]
            if block.framework in seen and block.framework != seen[-1]:
                groups.append({})
            groups[-1][index] = block
        if block.is_comparison:
            groups.append({})
    return [group for group in groups if len({fit.framework for fit in group.values()}) > 1]


def _is_a_break(block: Block) -> bool:
    """Whether a block is too big, or too important, to be moved or put into a column."""
    if isinstance(block, Code):
        return bool(block.exercises or block.images)
    return block.kind in {"heading", "table", "quiz", "lab"}


def _in_place(blocks: Sequence[Block]) -> Iterator[Block | Row]:
    """Shared preparation goes above the row. What must keep its order goes into the columns."""
    columns: dict[str, list[Block]] = {}
    between: list[Block] = []
    for block in blocks:
        if not (isinstance(block, Code) and block.framework):
            between.append(block)
            continue
        if _can_go_first(between, [earlier for column in columns.values() for earlier in column]):
            yield from between
            between = []
        columns.setdefault(block.framework, []).extend([*between, block])
        between = []
    yield Row(columns)


def _can_go_first(between: list[Block], earlier: list[Block]) -> bool:
    preparation = "\n".join(block.source for block in between if isinstance(block, Code))
    cells = [block for block in earlier if isinstance(block, Code)]
    if any(isinstance(block, Text) for block in between) and any(cell.outputs for cell in cells):
        return False  # the prose may be about that output
    defined = " ".join(
        "".join(match)
        for cell in cells
        for match in re.findall(r"^([\w, ]+) = |^def (\w+)|\bimport (.+)", cell.source, re.M)
    )
    shared = set(re.findall(r"\w+", defined)) & set(re.findall(r"\w+", preparation))
    return bool(preparation) and not shared
