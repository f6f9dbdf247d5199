"""From an xlsx workbook to rows of cells."""

import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from helpers.tables import limits
from helpers.tables.cells import Cell, Row, tidy

_SAMPLE_ROWS = 200
_LATE_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_FORMULA_WITHOUT_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def rows_of(path: Path, sheet: str | int | None, notes: list[str]) -> list[Row]:
    try:
        with ZipFile(path) as archive, path.open("rb") as file:
            limits.check_bytes(sum(part.file_size for part in archive.infolist()), "It unpacks to")
            parts = _sheet_parts(archive)
            book = CalamineWorkbook.from_filelike(file)
            sheets, cells = {}, 0
            for name in _candidates(book, sheet):
                cells += _inspect(name, archive.read(parts[name]))
                limits.check_cells(cells)
                sheets[name] = _read(book, name)
    except (BadZipFile, ZlibError, KeyError, ElementTree.ParseError, CalamineError) as error:
        raise ValueError(
            "The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV."
        ) from error
    filled = [name for name, rows in sheets.items() if any(map(any, rows))]
    # A sheet of notes, beside a table, is a single column of words.
    filled = [name for name in filled if not _is_prose(sheets[name])] or filled
    if len(filled) > 1:
        raise ValueError(
            f"The workbook has several sheets: {', '.join(map(repr, filled))}. "
            f"Choose one, as in sheet={filled[0]!r}."
        )
    if filled and len(parts) > 1:
        notes.append(f"Read the sheet {filled[0]!r}.")
    return sheets[filled[0]] if filled else []


def _is_prose(rows: list[Row]) -> bool:
    cells = [[cell for cell in row if cell != ""] for row in rows[:_SAMPLE_ROWS]]
    return all(len(row) < 2 and all(isinstance(cell, str) for cell in row) for row in cells)


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Each sheet's name, and its file within the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    return {
        sheet.attrib["name"]: "xl/" + targets[value].removeprefix("/xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }


def _candidates(book: CalamineWorkbook, sheet: str | int | None) -> list[str]:
    names = book.sheet_names
    if sheet is None:
        return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if isinstance(sheet, int) and 1 <= sheet <= len(names):
        return [names[sheet - 1]]
    if sheet not in names:
        raise ValueError(
            f"There is no sheet={sheet!r}. Choose from {', '.join(map(repr, names))}, "
            "or give a position, counting from 1."
        )
    return [str(sheet)]


def _inspect(name: str, xml: bytes) -> int:
    """At most how many cells a sheet spans. The reader allocates them all, even the empty ones."""
    for formula in _FORMULA_WITHOUT_RESULT.finditer(xml):
        tag = xml[xml.rfind(b"<c ", 0, formula.start()) : formula.start()]
        if b't="str"' not in tag:  # a formula whose result is empty text has been calculated
            raise ValueError(
                f"The sheet {name!r} has formulas that were never calculated, so their cells hold "
                "no values. Open the workbook in a spreadsheet program and save it."
            )
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
    last_row = re.search(rb' r="[A-Z]+(\d+)"', xml[xml.rfind(b' r="', 0, last_value) :][:30])
    height = int(last_row[1]) if last_row else 0
    late = [
        sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
        for letters in set(_LATE_COLUMN.findall(xml))
    ]
    early = (n for n in range(26, 0, -1) if b' r="%c' % (ord("A") + n - 1) in xml)
    return height * (max(late) if late else next(early, 0))


def _read(book: CalamineWorkbook, name: str) -> list[Row]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except TypeError:  # conda-forge's older version has no such argument, and always loads them
        sheet = book.get_sheet_by_name(name)
    rows: list[Row] = [
        [value if type(value) is float else _cell(value) for value in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    # A cell merged down several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return (value if value.isascii() else tidy(value)).replace("\0", "").strip()
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int) else str(value)
