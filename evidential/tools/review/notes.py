"""A reviewer's notes: a ledger id, agree or object, and a comment."""

import csv
import difflib
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from evidential.errors import InputError

STANCES = ("agree", "object")
_OFFERED = 5  # so many ids fit in a message that can be read at a glance
_HEADER = re.compile(r"(ledger[ _])?id", re.IGNORECASE)
_THREE_CELLS = "a note has three cells: the id, agree or object, and the comment"

Rows = dict[str, list[str]]  # each row's cells, by the words that say where it stands


@dataclass(frozen=True)
class Note:
    """What a reviewer says of one row of the ledger."""

    id: str
    stance: str
    comment: str


def _text_rows(text: str, origin: str) -> Rows:
    """The first comma, semicolon or tab separates cells. A comment may hold more of them."""
    separator = next(iter(re.findall("[,;\t]", text)), ",")
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    rows, start = {}, 1
    try:
        for cells in lines:
            while cells and not cells[-1]:  # a spreadsheet pads its rows
                cells.pop()
            if len(cells) > 3 and _HEADER.fullmatch(cells[0].strip()):
                raise InputError(f"{origin}, line {start}: {_THREE_CELLS}")
            rows[f"{origin}, line {start}"] = [*cells[:2], separator.join(cells[2:])]
            start = lines.line_num + 1
    except csv.Error:
        raise InputError(
            f"{origin}, line {start}: a cell that starts with a quotation mark must end with one. "
            "To start a comment with a quotation, put a space before it"
        ) from None
    return rows


def _sheet_rows(path: Path) -> Rows:
    """A workbook's first sheet. A comment that starts with = is taken as typed."""
    from openpyxl import load_workbook

    sheet = load_workbook(path).worksheets[0]
    return {
        f"{path}, row {number}": ["" if cell is None else str(cell) for cell in row]
        for number, row in enumerate(sheet.iter_rows(values_only=True), start=1)
    }


def _file_rows(path: Path) -> Rows:
    try:
        if path.suffix.lower() == ".xlsx":
            return _sheet_rows(path)
        return _text_rows(path.read_text(encoding="utf-8-sig"), str(path))
    except OSError as error:
        raise InputError(f"{path.absolute()}: {error.strerror}") from None
    except (UnicodeDecodeError, BadZipFile, KeyError):
        raise InputError(f"{path}: save it as CSV UTF-8, or as an xlsx workbook") from None


def _folded(key: str) -> str:
    """An id without the differences of letter case and spacing."""
    return "".join(key.split()).casefold()


def _nearest(key: str, ids: list[str]) -> list[str]:
    """The first ids that hold every word of a mistyped one, or else those spelled most alike."""
    words = re.findall(r"\w+", key.casefold())
    holding = [other for other in ids if all(word in other for word in words)]
    return holding[:_OFFERED] or difflib.get_close_matches(_folded(key), ids, _OFFERED, cutoff=0)


def _faults(cells: list[str], ids: dict[str, str]) -> list[str]:
    """What is wrong with a row of at least three cells. `ids` are the ledger's, by folded id."""
    key, stance, _, *further = cells
    faults = []
    if _folded(key) not in ids:
        offer = ", ".join(repr(ids[other]) for other in _nearest(key, list(ids)))
        faults.append(f"the ledger has no id {key!r}; the nearest are {offer}")
    if stance.lower() not in STANCES:
        faults.append(f"the second cell must be agree or object, not {stance!r}")
    if any(further):
        faults.append(_THREE_CELLS)
    return faults


def read_notes(ids: Iterable[str], typed: str = "", file: str | Path | None = None) -> list[Note]:
    """The notes in a CSV, TSV or xlsx file, and then the typed ones, on a ledger with these ids."""
    rows = {} if file is None else _file_rows(Path(file).expanduser())
    rows |= _text_rows(typed.strip(), "typed notes")
    known = {_folded(key): key for key in ids}
    notes, faults = [], []
    for where, row in rows.items():
        cells = [cell.strip() for cell in [*row, "", "", ""]]
        if not any(cells) or _HEADER.fullmatch(cells[0]):
            continue
        if found := _faults(cells, known):
            faults += [f"{where}: {fault}" for fault in found]
        else:
            notes.append(Note(known[_folded(cells[0])], cells[1].lower(), cells[2]))
    if faults:
        raise InputError("\n".join(faults))
    if not notes:
        raise InputError(f"{file or 'typed notes'}: there is no note")
    return notes
