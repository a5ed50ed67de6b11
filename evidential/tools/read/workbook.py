"""The rows of a sheet in an xlsx workbook.

Cells are taken from openpyxl's private `_cells`, since its public iterators would create every
cell up to the last formatted one.
"""

import io
import re
import warnings
import zipfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evidential.errors import InputError, LimitError
from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.cells import matches
from evidential.tools.read.header import Rows
from evidential.tools.read.notation import Formatted

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

MAX_SHEET_CELLS = 5_000_000  # a stray value in a far corner would otherwise fill the memory
UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that was saved without its value
# A number format's parts: those in groups are shown beside the digits.
_FORMAT = re.compile(r'\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|"([^"]*)"|\\(.)|([$£¥₠-₿])')
_REFERENCE = re.compile(r"[A-Za-z]\$?\d")
_CONTROL_CHARACTER = re.compile("_x(00[01][0-9A-F])_")


class _Book(NamedTuple):
    written: "Workbook"  # with its formulas
    saved: "Workbook"  # with their saved values
    pending: bool  # whether it asks to be recalculated on opening


def sheet_rows(content: bytes, path: Path, name: str) -> tuple[Rows, str]:
    """The rows of the named sheet, or of the one that holds a table, and its name for messages."""
    book = _open(content, path)
    sheet = _named_sheet(book.written, path, name) if name else _only_table(book.written, path)
    origin = f"{path}, sheet {sheet.title!r}"
    saved = book.saved[sheet.title]._cells
    cells = {at: _value(saved[at], cell, book.pending) for at, cell in sheet._cells.items()}
    filled = [at for at, value in cells.items() if value != ""]
    height, width = map(max, zip((1, 1), *filled, strict=True))
    if height * width > MAX_SHEET_CELLS:
        reach = f"the values reach row {height:,} and column {width:,}"
        raise LimitError(f"{origin}: {reach}, past {MAX_SHEET_CELLS:,} cells; save it as CSV")
    for merged in sheet.merged_cells.ranges:  # a cell merged downwards holds for all its rows
        cells |= dict.fromkeys(merged.left, cells.get(merged.left[0], ""))
    return [[cells.get((i + 1, j + 1), "") for j in range(width)] for i in range(height)], origin


def _open(content: bytes, path: Path) -> _Book:
    from openpyxl import load_workbook  # slow to import, and most files are text

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            written = saved = load_workbook(io.BytesIO(content))
            if any(cell.data_type == "f" for sheet in written for cell in sheet._cells.values()):
                saved = load_workbook(io.BytesIO(content), data_only=True)
        archive = zipfile.ZipFile(io.BytesIO(content))  # openpyxl assumes fullCalcOnLoad if unset
        settings = b"".join(archive.read(part) for part in archive.namelist() if "workbook" in part)
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own checks through
        raise InputError(f"{path}: not an xlsx workbook, or a locked one ({error})") from None
    return _Book(written, saved, bool(re.search(rb"fullCalcOnLoad=.(1|true)", settings)))


def _named_sheet(book: "Workbook", path: Path, name: str) -> "Worksheet":
    titles = [sheet.title for sheet in book]
    if found := matches(name, titles):
        return book[titles[found[0]]]
    cause = f"no sheet is named {nearest(name, titles)}"
    raise InputError(f"{path}: {cause}; {option('sheet')} takes {quoted(titles)}")


def _only_table(book: "Workbook", path: Path) -> "Worksheet":
    visible = [sheet for sheet in book if sheet.sheet_state == "visible"]
    if not visible:
        raise InputError(f"{path}: no sheet is visible; name one with {option('sheet')}")
    tables = [sheet.title for sheet in visible if _holds_a_table(sheet)]
    if len(tables) > 1:
        choices = ", or ".join(option("sheet", title) for title in tables)
        raise InputError(f"{path}: the sheets {quoted(tables)} each hold a table; give {choices}")
    return book[tables[0]] if tables else visible[0]


def _holds_a_table(sheet: "Worksheet") -> bool:
    """Whether two rows or more have two values or more."""
    widths = Counter(cell.row for cell in sheet._cells.values() if cell.value is not None)
    return sum(width > 1 for width in widths.values()) > 1


def _value(saved: "Cell", written: "Cell", pending: bool) -> object:
    """A cell's saved value."""
    value = "" if saved.value is None else saved.value
    formula = written.data_type == "f" and saved.data_type == "n"
    if formula and (value == "" or (pending and value == 0)):
        is_name = saved.column == 1 and not _REFERENCE.search(str(written.value))  # as =SUM(1)
        return written.value if is_name else UNCALCULATED
    if isinstance(value, str):
        text = _CONTROL_CHARACTER.sub(lambda code: chr(int(code[1], 16)), value)
        return text.replace("\r\n", "\n").strip()
    if type(value) in (int, float) and saved.number_format != "General":
        return _as_shown(value, saved.number_format)
    return value


def _as_shown(number: float, style: str) -> float | str:
    """A number with the leading zeros or the unit that its format shows."""
    if isinstance(number, int) and re.fullmatch("00+", style):
        return str(number).zfill(len(style))
    if "%" in _FORMAT.sub("", style):
        unit = "%"
    else:
        for_positives = style.split(";")[0]
        unit = "".join(map("".join, _FORMAT.findall(for_positives))).strip(" %()+-.,")
    if not unit:
        return number
    shown = Formatted(number)
    shown.unit = unit
    return shown
