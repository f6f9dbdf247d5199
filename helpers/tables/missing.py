"""The ways that people mark a missing value."""

from collections.abc import Collection

# These mean nothing else, so they are gaps in every column.
CERTAIN = frozenset(
    {"?", "n/a", "N/A", "N/a", "n.a.", "N.A.", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "\\N"}
    | {"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Among numbers or dates these are gaps too, in any case. Among words they may be categories.
_LIKELY = frozenset(
    {"", "na", "none", "nil", "missing", "unknown", "(blank)", "-", "--", "---", "–", "—"}
    | {".", "..", "...", "…", "??"}
    | {marker.lower() for marker in CERTAIN}
)


def is_marker(text: str) -> bool:
    return text.lower() in _LIKELY


def could_be_a_code(marker: str, categories: Collection[str]) -> bool:
    """Whether this is ``NA`` among codes like ``EU``, and so maybe North America or Namibia."""
    others = (text for text in categories if text != marker)
    return marker == "NA" and any(len(t) == 2 and t.isalpha() and t.isupper() for t in others)
