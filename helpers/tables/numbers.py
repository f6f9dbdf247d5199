"""Numbers as people write them: ``1.234,50 €``, ``(1,200)``, ``12.5%``."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MARKS = (".", ",")

_CURRENCY = (
    r"[A-Z]{0,2}\$|[£¥¢₠-₿฿円元]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
)
_MINUS = "[-−–]"
_PARTS = re.compile(
    rf"(?P<before>(?:{_CURRENCY}|{_MINUS}|[+(% ]){{0,6}})"
    r"(?P<digits>[.,]?[09](?:[09.,'’ ]{0,400}[09])?\.?(?:[eE][-+]?[09]{1,3})?|[iI]nf(?:inity)?)"
    rf"(?P<after> *(?:{_CURRENCY}|{_MINUS}|[)% ]){{0,6}})"
)
_UNIT = re.compile(f"{_CURRENCY}|%")
_SIGNS = {"#": 1, "+#": 1, "-#": -1, "#-": -1, "(#)": -1}
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")


def _digits(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"9[09]{{0,2}}([{other}'’ ])[09]{{3}}(?:\1[09]{{3}})*"
    indian = rf"9[09]?(?:[{other}][09]{{2}})+[{other}][09]{{3}}" if other == "," else grouped
    fraction = rf"(?:[{mark}][09]*)?"
    return re.compile(
        rf"(?:{grouped}|{indian}){fraction}|[09]*{fraction}(?:[eE][-+]?[09]+)?|[iI]nf(?:inity)?"
    )


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}


@dataclass(frozen=True)
class Spelling:
    """How to read the numbers of one shape. ``marks`` are the decimal marks that it allows."""

    digits: str
    where: slice
    sign: int
    unit: str
    marks: tuple[str, ...]

    @property
    def is_whole(self) -> bool:
        return self.digits.isdigit()

    @property
    def has_letters(self) -> bool:
        return any(map(str.isalpha, self.digits))

    @property
    def is_code(self) -> bool:
        return self.is_whole and len(self.digits) > 1 and self.digits[0] == "0" and not self.unit

    @property
    def is_ambiguous(self) -> bool:
        return len(self.marks) == 2 and any(mark in self.digits for mark in MARKS)

    @property
    def proves_its_mark(self) -> bool:
        """Whether it allows one decimal mark, and cannot be a list, a version or a time of day."""
        small = re.match(r"0?[.,][09]{3}", self.digits)
        grouped = len(set(re.findall(r"[.,'’ ]", self.digits))) > 1
        plain = small or grouped or self.unit or self.sign < 0 or self.has_letters
        return len(self.marks) == 1 and bool(plain)


def spelling(shape: str) -> Spelling | None:
    """How to read a shape, or None if it is not a number."""
    if zero := _ACCOUNTING_ZERO.fullmatch(shape):  # Excel shows a zero as "$ -"
        return Spelling("", slice(0), 0, zero[1] or zero[2], MARKS)
    if not (parts := _PARTS.fullmatch(shape)):
        return None
    digits, frame = parts["digits"], f"{parts['before']}#{parts['after']}"
    units = _UNIT.findall(frame)
    sign = _SIGNS.get(re.sub(_MINUS, "-", _UNIT.sub("", frame).replace(" ", "")))
    marks = tuple(mark for mark in MARKS if _DIGITS[mark].fullmatch(digits))
    if not sign or not marks or len(units) > 1 or (units and re.search("[a-zE]", digits)):
        return None
    return Spelling(digits, slice(*parts.span("digits")), sign, "".join(units), marks)


def values(
    texts: np.ndarray, codes: np.ndarray, spellings: Sequence[Spelling | None], mark: str
) -> np.ndarray:
    """The cells as floats, with NaN for each that is not a number with this decimal mark."""
    spellings = [s if s and mark in s.marks else None for s in spellings]
    signs = np.array([s.sign if s else np.nan for s in spellings], dtype=float)[codes]
    wanted = np.abs(signs) == 1
    if not wanted.any():
        return signs
    parts = texts[wanted].tolist()
    if any(s and (s.unit.endswith(("%", ".")) or s.has_letters) for s in spellings):
        where = [s.where if s else slice(0) for s in spellings]
        # Moving the point is exact, where dividing by 100 could differ from a workbook's value.
        ends = ["e-2" if s and s.unit == "%" else "" for s in spellings]
        pairs = zip(parts, codes[wanted].tolist(), strict=True)
        parts = [text[where[code]] + ends[code] for text, code in pairs]
        kept = "-+eEIinfty"
    else:  # Deleting all but the digits and the mark is enough, and much faster.
        kept = ""
    unwanted = bytes(set(range(256)) - set(f"0123456789\n{mark}{kept}".encode()))
    bare = "\n".join(parts).encode().translate(bytes.maketrans(b",", b"."), unwanted)
    signs[wanted] *= np.fromiter(map(float, bare.split()), float, len(parts))
    return signs
