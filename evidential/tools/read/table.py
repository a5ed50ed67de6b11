"""One table from a file or a DataFrame, with the position of every cell."""

import contextlib
import csv
import io
import os
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from evidential.errors import InputError, LimitError
from evidential.tools.read import cells as files
from evidential.tools.read import structure
from evidential.tools.read.cells import cell_text, fold, listed, matches, objects, texts

MAX_SHEET_CELLS = 5_000_000
UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that was saved without its value
# A number format's parts: those in groups are shown beside the digits.
_FORMAT = re.compile(r'\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|"([^"]*)"|\\(.)|([$£¥₠-₿])')
_PERCENTAGE = re.compile(r"%(?! ?:)")  # and not a share in a mixture
_AMOUNT = re.compile(rf"({files.CURRENCY}) ?[-+]?\d|\d ?({files.CURRENCY})")
_BRACKETED = re.compile(r"[(\[{].*")  # a comma in brackets may separate arguments


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns: numeric arrays (NaN where empty), or arrays of objects ("" where empty)."""

    origin: str
    header: list[str]
    columns: list[np.ndarray]
    row_numbers: np.ndarray  # as a spreadsheet shows them; a DataFrame's count from 1
    usual_decimal: str | None = "."
    index: np.ndarray | None = None  # a DataFrame's row labels: objects, unless they only count
    headed: bool | None = True  # None if the header is a guess
    names: Any = None  # the stated column of names; False if there is none
    keep: tuple[str, ...] = ()  # rows and columns that are stated to be data
    dropped: dict[str, str] = field(default_factory=dict)  # the columns left out, and why
    skipped: tuple[str, ...] = ()  # the rows left out

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def labels(self) -> list[str]:
        """The names in a DataFrame's index, if it has any."""
        return texts(self.index) if self.index is not None and self.index.dtype == object else []

    def error(self, cause: object, row: int | None = None, column: int | None = None) -> InputError:
        """An error that names the file, the row, the column and the cause."""
        place = self.origin if row is None else f"{self.origin}, row {self.row_numbers[row]}"
        place += "" if column is None else f", column {self.header[column] or column + 1!r}"
        return InputError(f"{place}: {cause}")

    def refuse(self, wrong: np.ndarray, column: int, cause: str) -> None:
        """Refuse a column's first wrong cell, if any; {} in the cause stands for it."""
        for row in np.flatnonzero(wrong)[:1]:
            cell = repr(cell_text(self.columns[column][row])[:80])
            raise self.error(cause.replace("{}", cell), row, column)

    def doubt(self, name: str, cause: str, row: int | None = None) -> None:
        """Refuse a row, or else a column, that seems to be no data, unless it is to be kept."""
        if not self.keeps(name):
            option = "ignore= or --ignore" if row is None else "ignore_rows= or --ignore-rows"
            advice = f"leave it out with {option}, or state that it is data with keep= or --keep"
            raise self.error(f"{name!r} {cause}; {advice}", row)

    def keeps(self, name: str) -> bool:
        """Whether a row or column is stated to be data."""
        return fold(name) in map(fold, self.keep)

    def describe(self, content: str) -> str:
        """What was read, and what was left out."""
        parts = [*self.skipped, *(f"column {name!r} ({why})" for name, why in self.dropped.items())]
        shown = parts[:12] + [f"{len(parts) - 12:,} more"] * (len(parts) > 12)
        return f"Read {content}." + f" Left out: {', '.join(shown)}." * bool(shown)

    def find(self, name: object) -> int:
        """The position of the column with this name, whatever its letter case if only one fits."""
        if len(found := matches(cell_text(name), self.header)) != 1:
            cause = f"no column is named {cell_text(name)!r}; the columns are {self.header[:40]}"
            raise self.error(cause + ". If these are values, give --no-header" * (not self.headed))
        return found[0]

    def by_name(self, given: Any, names: Sequence[str], option: str) -> dict[int, Any]:
        """An option's values by position in `names`, from a mapping, a list or their text."""
        given = files.pairs(given, option) if isinstance(given, str) else given
        if not hasattr(given, "items"):
            values = list(given) if isinstance(given, Iterable) else [given]
            if len(values) != len(names) or isinstance(given, set):
                raise self.error(f"{option} must give a number for each of {names[:30]}")
            return dict(enumerate(values))
        places, found = {name: [place] for place, name in enumerate(names)}, {}
        for name, value in ((cell_text(name), value) for name, value in given.items()):
            if len(alike := places.get(name) or matches(name, names)) != 1 or alike[0] in found:
                hint = "; it was left out, unless you give --keep" * (name in self.dropped)
                raise self.error(f"{option} names {name!r}, twice or not in {names[:30]}{hint}")
            found[alike[0]] = value
        return found

    def take(self, rows: Any) -> "Table":
        """The rows at some positions, or under a mask."""
        columns = [column[rows] for column in self.columns]
        index = None if self.index is None else self.index[rows]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], index=index)

    def without(self, columns: Collection[Any], why: str = "") -> "Table":
        """The table without some columns; with a reason, they are listed as left out."""
        kept = [j for j in range(len(self.header)) if j not in columns]
        dropped = self.dropped | {self.header[j]: why for j in columns if why}
        header, cells = [self.header[j] for j in kept], [self.columns[j] for j in kept]
        return replace(self, header=header, columns=cells, dropped=dropped)

    def check_header(self, is_value: Any = str.isdecimal) -> None:
        """A first row of data, taken for the header, would be lost unseen."""
        if self.headed is None and structure.is_data(self.header[:50], self.columns[:50], is_value):
            advice = "give header=False or --no-header, or else header=True or --header"
            raise self.error(f"the first row looks like the rest, and not like a header; {advice}")

    def named(self, is_value: Any = str.isdecimal) -> tuple[list[str], "Table"]:
        """The rows' names and the table of values. `is_value` tells text such as a grade."""
        self.check_header(is_value)
        filed, names = self.index is None, self.labels
        column, labels = structure.label_columns(self.header, self.columns, is_value, filed)
        if self.names is not None or names:
            column = self.find(self.names) if self.names else None
        elif filed and column is None:
            advice = "give names= or --names if it does, and else names=False or --no-names"
            raise self.error(f"the first column must name the rows; {advice}", column=0)
        elif filed and column == 1 and structure.are_whole(self.columns[0]) and 0 not in labels:
            self.doubt(self.header[0], "stands before the names, and may be their code")
        if column is not None:
            names = texts(self.columns[column])
        names = names or [f"row {number}" for number in self.row_numbers if filed]
        names = names or texts(np.asarray(self.index))
        advice = "choose the names with names= or --names, or leave a row out with --ignore-rows"
        if "" in names:
            raise self.error(f"the row has no name; {advice}", names.index(""), column)
        if twins := _first_repeat(names):
            cause = f"{names[twins[1]]!r} is also the name of row {self.row_numbers[twins[0]]}"
            raise self.error(f"{cause}; names must differ: {advice}", twins[1], column)
        labels = [j for j in labels if j != column and not self.keeps(self.header[j])]
        if not (table := self.without([*labels, column])).header:
            raise self.error("there are no columns of values beside the names")
        return names, replace(table, dropped=self.without(labels, "labels, not values").dropped)

    @cached_property
    def _shapes(self) -> list[str]:
        """For each column, the few ways in which its text is written, one a line: $1,100.10."""
        columns = (cells if cells.dtype == object else () for cells in self.columns)
        lines = ("\n".join([cell for cell in cells if isinstance(cell, str)]) for cells in columns)
        ones = str.maketrans("23456789", "1" * 8)
        return ["\n".join(set(files.tidy(text).translate(ones).split("\n"))) for text in lines]

    @cached_property
    def _marks(self) -> list[set[str]]:
        """For each column, the decimal marks that its cells are certain to use."""
        plain = (re.sub(r"[$£¥](\d+,\d{3})\b", "0.0", _BRACKETED.sub("", s)) for s in self._shapes)
        numbers = (re.findall(r"(?<![\w.,])\d*(?:[.,]\d+)+", text) for text in plain)
        return [set(map(files.possible_marks, found)) & {".", ","} for found in numbers]

    def decimal(self, column: int) -> str | None:
        """The decimal mark that a column's cells show, or else the table's; None if unclear."""
        if own := self._marks[column]:
            return min(own) if len(own) == 1 else None
        if len(others := set().union(*self._marks)) == 1:
            return None if others == {","} and self.usual_decimal else min(others)
        european = re.search(r"\d ?€|\d,\d", _BRACKETED.sub("", self._shapes[column]))
        return None if european else self.usual_decimal

    def numbers(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """A column's numbers, NaN elsewhere, and a mask of the cells neither number nor missing."""
        cells, decimal, shapes = self.columns[column], self.decimal(column), self._shapes[column]
        values, other = None, np.zeros(len(self), dtype=bool)
        if cells.dtype != object:
            values = cells.astype(float)
        elif re.fullmatch(r"[-+.\de\n]+" if decimal == "." else r"[-\d\n]+", shapes):
            with contextlib.suppress(ValueError, TypeError):  # Python's notation reads much faster
                values = np.where(cells == "", "nan", cells).astype(float)
        if values is None:
            (codes, cells), found = files.distinct(cells), list[Any]()
            try:
                found.extend(files.cell_number(cell, decimal) for cell in cells)
            except InputError as cause:
                self.refuse(codes == len(found), column, f"{cause}, or give --ignore")
            values, other = np.array(found, float)[codes], np.isin(found, objects([None]))[codes]
        self.refuse(np.isinf(values), column, "{} is too large a number, or infinite")
        self.check_units(column, abs(values))
        return values, other

    def check_units(self, column: int, size: np.ndarray) -> bool:
        """Refuse two units, or a bare 40 beside 60%. Return whether there are percentages."""
        cells, shapes = self.columns[column], self._shapes[column]
        units = set(map("".join, _AMOUNT.findall(shapes)))
        if cells.dtype == object and ", sheet " in self.origin:
            units |= {cell.unit for cell in cells if isinstance(cell, files.Formatted)}
        if len(signs := sorted({files.SIGNS.get(unit, unit) for unit in units - {"%"}})) > 1:
            cause = f"the amounts are in {' and '.join(signs)}; use one currency or unit"
            raise self.error(cause, column=column)
        if "%" not in units and not _PERCENTAGE.search(shapes):
            return False
        signed = np.array([bool(_PERCENTAGE.search(files.tidy(text))) for text in texts(cells)])
        bare = ~signed & (size >= 1) & (size > 2 * np.fmax.reduce(size[signed]))
        self.refuse(bare, column, "{} stands among percentages; give it its % sign")
        return True


Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table


def read_table(
    source: Source,
    sheet: str | int | None = None,
    *,
    header: bool | None = None,
    names: str | int | bool | None = None,
    ignore: Any = (),
    ignore_rows: Any = (),
    keep: Any = (),
    transpose: bool | None = False,
) -> Table:
    """Read a CSV, TSV or xlsx file or a DataFrame. The options state what is otherwise guessed.

    `header` says whether the first row is one, and `names` is the column of names, or False.
    `ignore` and `ignore_rows` leave columns and rows out, and `keep` says that suspected ones are
    data; each is a list, or text with commas. `transpose` swaps rows and columns first.
    """
    if header is not None and not isinstance(header, bool):
        raise InputError(f"header must be True or False, not {header!r}")
    if isinstance(source, str | os.PathLike):
        table = _from_file(Path(source).expanduser(), sheet, header, ignore, listed(ignore_rows))
    elif isinstance(source, pd.DataFrame | Table):
        table = source if isinstance(source, Table) else _from_frame(source)
        if header is False and not all(map(str.isdecimal, table.header)):
            raise table.error("its first row is already a header; give header=False with the file")
    else:
        raise InputError(f"expected the path of a file or a DataFrame, not {type(source).__name__}")
    table = _transposed(table) if transpose and table.columns else table
    kept = (*table.keep, *listed(keep), *[keep] * isinstance(keep, str))
    names = table.names if names in (None, "") else names is not False and cell_text(names)
    table = replace(table, names=names, keep=kept, headed=True if header else table.headed)
    table = _without_rows(table, ignore_rows) if listed(ignore_rows) and table.columns else table
    table.check_header()
    for name in listed(ignore, table.header):
        if name not in table.dropped:
            table = table.without(matches(name, table.header) or [table.find(name)], "as asked")
    if twins := _first_repeat(table.header):
        cause = "two columns have this name; names must differ, or leave both out with --ignore"
        raise table.error(cause, column=twins[1])
    if not table.header or not len(table):
        raise table.error("the table is empty, or nothing is left to read")
    cause = "the formula has no stored value; recalculate the workbook and save it"
    for j, title in enumerate(table.header if ", sheet " in table.origin else ()):
        table.refuse((table.columns[j] == UNCALCULATED) | (title == UNCALCULATED), j, cause)
    return table


def _from_file(path: Path, sheet: Any, header: bool | None, ignore: Any, skip: list[str]) -> Table:
    rows, origin, decimal = _read_rows(path, "" if sheet is None else cell_text(sheet))
    firsts = {cell_text(row[0]) for row in rows if row} if skip else set()
    numbers = {_row_number(name) for name in skip if name not in firsts}  # some may be titles
    rows = [() if i in numbers else row for i, row in enumerate(rows, 1)] if numbers else rows
    if (top := structure.header_row(rows)) is None:
        raise InputError(f"{origin}: it holds no table, or only one column; use , or ; or tabs")
    first = top + (header is not False)
    head = rows[top] if first > top else range(1, len(rows[top]) + 1)
    titles = sum(any(map(cell_text, row)) for row in rows[:top])
    skipped = (f"{counted(titles, 'row')} above the table",) * bool(titles)
    table = _from_rows(origin, head, rows[first:], first + 1, listed(ignore))
    return replace(table, usual_decimal=decimal, headed=header, skipped=skipped)


def _from_rows(origin: str, head: Any, body: list[Any], first: int, ignored: Any = ()) -> Table:
    """The table without empty rows and columns. The body's rows are numbered from `first`."""
    lengths = np.array(list(map(len, body)), dtype=int)
    width = lengths.max(initial=len(head))
    padded = (row if len(row) == width else [*row] + [""] * (width - len(row)) for row in body)
    cells = objects(chain.from_iterable(padded)).reshape(-1, width)
    filled, titles = cells != "", [*map(cell_text, head), *[""] * (width - len(head))]
    if not (kept := np.flatnonzero(filled.any(axis=1))).size:
        raise InputError(f"{origin}: there are no rows under the header in row {first - 1}")
    used = [j for j, title in enumerate(titles) if title or filled[:, j].any()]
    header = [titles[j] or str(j + 1) * (j > used[0]) for j in used]
    table = Table(origin, header, [cells[kept, j] for j in used], kept + first)
    advice = "quote a cell that holds the separator, or give --no-header, --ignore-rows or --ignore"
    for j in (j for j in used[1:] if not titles[j] and str(j + 1) not in ignored):
        place = f"{origin}, row {first + filled[:, j].argmax()}, column {j + 1}"
        raise InputError(f"{place}: this column has no name; {advice} {j + 1}")
    if used[-1] < len(head) < lengths[kept].max() > lengths[kept].min():  # values pushed right
        cause = f"{lengths[kept].max()} cells under a header of {len(head)}; remove the extra one"
        raise table.error(cause, int(lengths[kept].argmax()))
    return table


def _from_frame(frame: pd.DataFrame) -> Table:
    index = _frame_column(frame.index.to_series())
    if frame.index.nlevels > 1:
        index = objects(" ".join(map(cell_text, label)) for label in index)
    elif frame.index.name is not None or index.dtype.kind == "f":
        index = index.astype(object)
    header, columns = listed(frame.columns), [_frame_column(column) for _, column in frame.items()]
    return Table("the DataFrame", header, columns, np.arange(1, len(frame) + 1), ".", index)


def _frame_column(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
    return np.where(column.isna(), "", objects(column.tolist()))


def _transposed(table: Table) -> Table:
    rows = [(title, *cells) for title, cells in zip(table.header, table.columns, strict=True)]
    head = ("", *table.labels) if table.labels else rows.pop(0)
    turned = _from_rows(f"{table.origin}, transposed", head, rows, 2)
    return replace(turned, usual_decimal=table.usual_decimal, skipped=table.skipped)


def _row_number(name: str) -> int:
    return int(found[1]) if (found := re.fullmatch(r"(?:row )?(\d{1,9})", name)) else 0


def _without_rows(table: Table, given: Any) -> Table:
    """The table without the rows that have these names or, failing that, these numbers."""
    first = table.columns[table.find(table.names) if table.names else 0]
    amounts = structure.are_whole(first) and not structure.are_codes(table.header[0], first)
    names = texts(first) if table.names else table.labels or ([] if amounts else texts(first))
    last = table.row_numbers.max(initial=0) + 50 * (table.index is None)  # a file's were emptied
    kept, notes = np.ones(len(table), dtype=bool), []
    for name in listed(given, names):
        number, rows = _row_number(name), matches(name, names)
        for cells in () if number else table.columns:
            rows = rows or matches(name, texts(cells))
        if not rows and not 0 < number <= last:
            raise table.error(f"ignore_rows names {name!r}, but no row has that name or number")
        kept[rows or table.row_numbers == number] = False
        notes.append(f"row {name if rows else number!r} (as asked)")
    return replace(table.take(kept), skipped=(*table.skipped, *notes))


def counted(count: int, one: str, many: str = "") -> str:
    """A count and its noun."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _first_repeat(names: list[str]) -> tuple[int, int] | None:
    """The positions of the first name that comes twice, however its accents are encoded."""
    names = names if "".join(names).isascii() else list(map(files.spelling, names))
    second = int(pd.Index(names, dtype=object).duplicated().argmax()) if names else 0
    return (names.index(names[second]), second) if second else None


def _read_rows(path: Path, sheet: str) -> tuple[list[Any], str, str | None]:
    """A file's rows, its name for messages, and the decimal mark that its format suggests."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".json", ".parquet", ".pdf"):
        raise InputError(f"{path}: {path.suffix} files cannot be read; save it as CSV or xlsx")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return *_sheet_rows(content, str(path), sheet), None
    if sheet:
        raise InputError(f"{path}: only an xlsx workbook has sheets")
    text = content.decode("utf-8-sig", errors="surrogateescape")
    if foreign := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, foreign.start()) + 1
        raise InputError(f"{path}, row {line}: the file is not UTF-8 text; save it as 'CSV UTF-8'")
    return _text_rows(text, str(path))


def _text_rows(text: str, origin: str) -> tuple[list[Any], str, str | None]:
    text = text.rstrip("\r\n").removesuffix("```")  # copied with its code fence
    delimiter = max("\t;,", key=lambda candidate: _regularity(text[:30_000], candidate))
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        delimiter, text = hint[1], text[hint.end() :]
    if '" ' in text:  # match each quoted cell whole, and drop the spaces after it
        text = re.sub(rf'(?<![^{re.escape(delimiter)}\r\n])( *+"(?:[^"]++|"")*+") *', r"\1", text)
    rows, limit = list[Any](), csv.field_size_limit(2**31 - 1)
    try:
        dialect: Any = {"delimiter": delimiter, "skipinitialspace": True, "strict": True}
        rows.extend(map(tuple, csv.reader(io.StringIO(text, newline=""), **dialect)))
    except csv.Error:
        raise InputError(f"{origin}, row {len(rows) + 1}: a quotation mark is not closed") from None
    finally:
        csv.field_size_limit(limit)
    if delimiter == "\t" and "\t\t" in text and len(widths := set(map(len, rows)) - {0}) > 1:
        closed = [tuple(filter(None, row)) for row in rows]  # tabs doubled to align the cells
        rows = closed if set(map(len, closed)) - {0} == {min(widths)} else rows
    return rows, origin, "." if delimiter == "," else None


def _regularity(text: str, delimiter: str) -> int:
    """The number of lines that a delimiter splits, plus the number it splits equally."""
    rows = csv.reader(text.splitlines(), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if row[1:])
    return widths.total() + max(widths.values(), default=0)


def _sheet_rows(content: bytes, origin: str, name: str) -> tuple[list[Any], str]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = stored = load_workbook(io.BytesIO(content))
            if any(cell.data_type == "f" for sheet in book for cell in sheet._cells.values()):
                stored = load_workbook(io.BytesIO(content), data_only=True)
        archive = zipfile.ZipFile(io.BytesIO(content))  # openpyxl assumes fullCalcOnLoad if unset
        settings = b"".join(archive.read(part) for part in archive.namelist() if "workbook" in part)
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own checks through
        raise InputError(f"{origin}: not an xlsx workbook, or a locked one ({error})") from None
    sheet = _choose_sheet(book, origin, name)
    origin, saved = f"{origin}, sheet {sheet.title!r}", stored[sheet.title]._cells
    pending = bool(re.search(rb"fullCalcOnLoad=.(1|true)", settings))
    # openpyxl's public iterators would create every cell up to the last formatted one.
    cells = {at: _value(saved[at], cell, pending) for at, cell in sheet._cells.items()}
    height, width = map(max, zip((1, 1), *(at for at in cells if cells[at] != ""), strict=True))
    if height * width > MAX_SHEET_CELLS:
        reach = f"the values reach row {height:,} and column {width:,}"
        raise LimitError(f"{origin}: {reach}, past {MAX_SHEET_CELLS:,} cells; save it as CSV")
    for merged in sheet.merged_cells.ranges:  # a cell merged downwards holds for all its rows
        cells |= dict.fromkeys(merged.left, cells.get(merged.left[0], ""))
    return [[cells.get((i + 1, j + 1), "") for j in range(width)] for i in range(height)], origin


def _choose_sheet(book: Any, origin: str, name: str) -> Any:
    """The named sheet, or the only visible one with a table."""
    sheets = [s for s in book if (matches(name, [s.title]) if name else s.sheet_state == "visible")]
    if not sheets:
        raise InputError(f"{origin}: no sheet is named {name!r}; --sheet takes {book.sheetnames}")
    rows = {s: Counter(c.row for c in s._cells.values() if c.value is not None) for s in sheets}
    tables = [s.title for s in sheets if sum(width > 1 for width in rows[s].values()) > 1]
    if len(tables) > 1:
        raise InputError(f"{origin}: the sheets {tables} each hold a table; give sheet= or --sheet")
    return book[tables[0]] if tables else sheets[0]


def _value(cell: Any, written: Any, pending: bool) -> Any:
    """A cell's saved value, with the leading zeros or the unit that its format shows."""
    value = "" if cell.value is None else cell.value
    if (written.data_type, cell.data_type) == ("f", "n") and value in ("", 0 if pending else ""):
        refers = re.search(r"[A-Za-z]\$?\d", str(written.value))  # a name such as =SUM(1) does not
        return UNCALCULATED if refers or cell.column > 1 else written.value
    if isinstance(value, str):  # xlsx writes a control character as _x000D_
        value = re.sub("_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
        return value.replace("\r\n", "\n").strip()
    if type(value) not in (int, float) or (style := cell.number_format) == "General":
        return value
    if type(value) is int and re.fullmatch("00+", style):
        return str(value).zfill(len(style))
    shown = "".join(map("".join, _FORMAT.findall(style.split(";")[0]))).strip(" %()+-.,")
    if unit := "%" if "%" in _FORMAT.sub("", style) else shown:
        value = files.Formatted(value)
        value.unit = unit
    return value
