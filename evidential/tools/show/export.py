"""Writing a result to a CSV, xlsx or LaTeX file."""

import csv
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evidential.errors import InputError, LimitError

if TYPE_CHECKING:  # The command line checks its output before it loads anything slow.
    import pandas as pd
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

    from evidential.tools.show.report import Report

MAX_SHEET_ROWS = 1_048_576  # Excel's limit
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a path that is an input under any name, or cannot take a table."""
    if any(os.path.exists(given) and path.exists() and path.samefile(given) for given in inputs):  # noqa: PTH110
        raise InputError(f"{path}: this is the input file; choose another name for the output")
    if path.suffix.lower() not in (".csv", ".xlsx", ".tex"):
        raise InputError(f"{path}: the output's name must end in .csv, .xlsx or .tex")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"{path}: exists, and is not a file that may be written")


def write_result(result: "Report", path: Path) -> None:
    """Write the first table as CSV, or all as sheets or LaTeX; a failure leaves the old file."""
    write = {".csv": _write_csv, ".xlsx": _write_xlsx, ".tex": _write_tex}[path.suffix.lower()]
    target = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(prefix=".evidential-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            write(result, draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None


def _rows(table: "pd.DataFrame") -> Iterator[Sequence[object]]:
    """The header and the rows, names first, with None for a missing value."""
    yield [str(name or "") for name in table.index.names] + [str(name) for name in table.columns]
    for name, *cells in table.astype(object).where(table.notna(), None).itertuples(name=None):
        yield [*(name if table.index.nlevels > 1 else [name]), *cells]


def _write_csv(result: "Report", path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        rows = _rows(next(iter(result.tables().values())))
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: object) -> object:
    """CSV has no cell types, so an apostrophe keeps a spreadsheet from running a name."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_START) else cell


def _write_xlsx(result: "Report", path: Path) -> None:
    from openpyxl import Workbook

    tables = result.tables()
    if any(len(table) >= MAX_SHEET_ROWS for table in tables.values()):
        raise LimitError(f"a sheet holds {MAX_SHEET_ROWS:,} rows at most; write a .csv instead")
    book = Workbook(write_only=True)
    for title, table in tables.items():
        sheet = book.create_sheet(re.sub(r"[^\w ,.-]", " ", title)[:31].strip())
        sheet.freeze_panes = "B2"
        for row in _rows(table):
            sheet.append([_typed(sheet, cell) for cell in row])
    book.save(path)


def _typed(sheet: "WriteOnlyWorksheet", value: object) -> object:
    """Text as a cell marked as text, with the control characters that XML forbids spelled out."""
    from openpyxl.cell import WriteOnlyCell

    if value is None or isinstance(value, int | float):
        return value
    text = re.sub(r"[\0-\x08\x0b-\x1f\ufffe\uffff]", lambda bad: ascii(bad[0])[1:-1], str(value))
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell


def _write_tex(result: "Report", path: Path) -> None:
    path.write_text(result.to_latex(), encoding="utf-8")
