"""One table from a file or a DataFrame, read as the caller's options say."""

import os
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from evidential.errors import InputError
from evidential.tools.advice import MAX_LISTED, option, quoted
from evidential.tools.read.cells import cell_text, repeats
from evidential.tools.read.delimited import BLANK, text_rows
from evidential.tools.read.faults import read_columns
from evidential.tools.read.frames import from_frame
from evidential.tools.read.grid import Table
from evidential.tools.read.header import blaming_the_header, check_header
from evidential.tools.read.ignoring import blanked, row_number, without_columns, without_rows
from evidential.tools.read.layout import from_rows, transposed
from evidential.tools.read.options import Names, listed
from evidential.tools.read.workbook import UNCALCULATED, sheet_rows

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".json", ".parquet", ".pdf")

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table


def read_table(
    source: Source,
    sheet: str | int | None = None,
    *,
    header: bool | None = None,
    names: str | int | bool | None = None,
    ignore: Names = (),
    ignore_rows: Names = (),
    keep: Names = (),
    transpose: bool | None = False,
) -> Table:
    """Read a text or xlsx file or a DataFrame. The options state what is otherwise guessed.

    `header` says whether the first row is one, and `names` is the column of names, or False.
    `ignore` and `ignore_rows` leave columns and rows out, and `keep` says that suspected ones are
    data; each is a list, or text with commas. `transpose` swaps rows and columns first.
    """
    if header is not None and not isinstance(header, bool):
        raise InputError(f"header must be True or False, not {header!r}")
    if not isinstance(source, str | os.PathLike):
        table = _from_object(source, header)
    else:
        path = Path(source).expanduser()
        rows = _title_rows(listed(ignore_rows)) if transpose else listed(ignore_rows)
        table = _from_file(path, sheet, header, listed(ignore), rows)
        if transpose and rows:
            ignore_rows = [name for name in listed(ignore_rows) if name not in rows]
    if transpose and table.columns:
        table = transposed(table)
    table = _as_stated(table, header, names, keep)
    with blaming_the_header(replace(table, ignored_rows=tuple(listed(ignore_rows)))):
        table = without_rows(table, ignore_rows)
        check_header(table)
        table = without_columns(table, ignore)
        _check_headings(table)
    if table.from_workbook:
        read_columns(table, lambda column: _refuse_uncalculated(table, column))
    return table


def _title_rows(names: list[str]) -> list[str]:
    """Those of the rows that run 1, 2, 3: before transposing, they can only be titles."""
    by_number = {row_number(name): name for name in names}
    return [by_number[number] for number in takewhile(by_number.__contains__, count(1))]


def _from_object(source: object, header: bool | None) -> Table:
    if not isinstance(source, pd.DataFrame | Table):
        raise InputError(f"expected the path of a file or a DataFrame, not {type(source).__name__}")
    table = source if isinstance(source, Table) else from_frame(source)
    if header is False and not all(map(str.isdecimal, table.header)):
        advice = f"give {option('header', False)} with the file"
        raise table.error(f"its first row is already a header; {advice}")
    return table


def _from_file(
    path: Path, sheet: str | int | None, header: bool | None, ignore: list[str], skip: list[str]
) -> Table:
    content = _content(path)
    sheet = "" if sheet is None else cell_text(sheet)
    if path.suffix.lower() in _WORKBOOKS:
        rows, origin = sheet_rows(content, path, sheet)
        table = from_rows(origin, blanked(rows, skip), header, ignore, skip)
        return replace(table, usual_decimal=None, from_workbook=True)
    if sheet:
        raise InputError(f"{path}: only an xlsx workbook has sheets")
    rows, separator = text_rows(content, path)
    table = from_rows(str(path), blanked(rows, skip), header, ignore, skip)
    if separator == BLANK:
        _refuse_gaps(replace(table, ignored_rows=tuple(skip)))
    return replace(table, usual_decimal="." if separator in (",", BLANK) else None)


def _content(path: Path) -> bytes:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path}: {path.suffix} files cannot be read; save it as CSV or xlsx")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


def _refuse_gaps(table: Table) -> None:
    """Between blanks an empty cell leaves no trace, so every row must be full."""
    short = [row for row, number in enumerate(table.row_numbers) if number in table.short_rows]
    if short:
        cause = f"fewer cells stand between blanks than in the first row{table.also(short[1:])}"
        advice = "write ? for a missing cell, and put quotes around a name that holds a blank"
        if len(short) <= MAX_LISTED and 2 * len(short) < len(table):
            advice += f", or if the row holds no data, give {table.leave_out(rows=short)}"
        with blaming_the_header(table):
            raise table.error(f"{cause}; {advice}", short[0])


def _as_stated(
    table: Table, header: bool | None, names: str | int | bool | None, keep: Names
) -> Table:
    """The table with the options that later steps ask it for."""
    if names is False:
        table = replace(table, names=False)
    elif names not in (None, ""):
        table = replace(table, names=cell_text(names))
    if header:
        table = replace(table, headed=True)
    return replace(table, keep=(*table.keep, *listed(keep)))


def _check_headings(table: Table) -> None:
    if not table.header or not len(table):
        raise table.error("the table is empty, or nothing is left to read")
    twins = list(repeats(table.header))
    if not twins:
        return
    titles = list(dict.fromkeys(table.header[j] for j in twins))
    cause = "two columns have this name"
    if len(titles) > 1:
        cause += f" (see also {quoted(titles[1:])})"
    advice = f"names must differ, so rename one, or leave both out with {table.leave_out(titles)}"
    raise table.error(f"{cause}; {advice}", column=twins[0])


def _refuse_uncalculated(table: Table, column: int) -> None:
    wrong = (table.columns[column] == UNCALCULATED) | (table.header[column] == UNCALCULATED)
    cause = "the formula has no stored value; recalculate the workbook and save it"
    table.refuse(wrong, column, cause)
