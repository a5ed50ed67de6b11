"""A table that knows where each of its cells came from, and so can say what is wrong with it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from evidential.errors import InputError
from evidential.tools.advice import MAX_LISTED, closest, nearest, option, quoted
from evidential.tools.read.cells import cell_text, fold, matches, texts

MAX_QUOTED = 80  # characters of a cell in a message


class CellError(InputError):
    """Some cells of one column cannot be read."""

    rows: Sequence[int] = ()  # their positions


class Suspect(NamedTuple):
    """A row that seems to be no data, or else a column."""

    name: str
    cause: str
    row: int | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns: numeric arrays (NaN where empty), or arrays of objects ("" where empty)."""

    origin: str
    header: list[str]
    columns: list[np.ndarray]
    row_numbers: np.ndarray  # as a spreadsheet shows them; a DataFrame's count from 1
    usual_decimal: str | None = "."
    index: np.ndarray | None = None  # a DataFrame's row labels: objects, unless they only count
    header_number: int | None = None  # the row of a file that gave the header
    short_rows: Collection[int] = ()  # the numbers of the rows that have too few cells
    short_columns: Collection[str] = ()  # the columns that were such rows before transposing
    from_workbook: bool = False
    transposed: bool = False
    # What the caller stated:
    headed: bool | None = True  # None if the header is a guess
    names: str | bool | None = None  # the column of names; False if there is none
    keep: tuple[str, ...] = ()  # rows and columns that are data
    ignored: tuple[str, ...] = ()
    ignored_rows: tuple[str, ...] = ()
    # What was left out:
    dropped: dict[str, str] = field(default_factory=dict)  # the columns, and why
    aside: dict[str, np.ndarray] = field(default_factory=dict)  # their cells
    skipped: tuple[str, ...] = ()  # the rows

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def labels(self) -> list[str]:
        """The names in a DataFrame's index, if it has any."""
        if self.index is None or self.index.dtype != object:
            return []
        return texts(self.index)

    def row(self, row: int) -> list[str]:
        """The text of a row's cells."""
        return [cell_text(cells[row]) for cells in self.columns]

    def take(self, rows: np.ndarray | list[int]) -> "Table":
        """The rows at some positions, or under a mask."""
        return replace(
            self,
            columns=[cells[rows] for cells in self.columns],
            aside={title: cells[rows] for title, cells in self.aside.items()},
            row_numbers=self.row_numbers[rows],
            index=None if self.index is None else self.index[rows],
        )

    def without(self, columns: Collection[int], why: str = "") -> "Table":
        """The table without some columns; with a reason, they are listed as left out."""
        kept = [j for j in range(len(self.header)) if j not in columns]
        gone = {self.header[j]: self.columns[j] for j in columns if why}
        return replace(
            self,
            header=[self.header[j] for j in kept],
            columns=[self.columns[j] for j in kept],
            dropped=self.dropped | dict.fromkeys(gone, why),
            aside=self.aside | gone,
        )

    def keeps(self, name: str) -> bool:
        """Whether a row or column is stated to be data."""
        if not self.keep:
            return False
        kept = list(map(fold, self.keep))
        whole = ",".join(kept)  # one name may hold commas
        return fold(name) in kept or fold(name).replace(", ", ",") == whole

    def find(self, name: object, setting: str = "") -> int:
        """The position of the column that the option `setting` names, in any letter case."""
        name = cell_text(name)
        found = matches(name, self.header)
        if len(found) == 1:
            return found[0]
        cause = f"no column is named {nearest(name, self.header)}"
        cause += f"; the columns are {quoted(self.header)}"
        raise self.error(cause + self._where_else(name, setting))

    def _where_else(self, name: str, setting: str) -> str:
        """Advice on a name that no column has, as a further sentence."""
        meant = closest(name, self.header)
        if self.headed is False and len(self) and (below := matches(name, self.row(0))):
            meant = self.header[below[0]]
        if meant and setting:
            return f". Give {option(setting, meant)}"
        if meant is None and self.headed is None:
            return f". If these are values, give {option('header', False)}"
        return ""

    def describe(self, content: str) -> str:
        """What was read, and what was left out."""
        columns = [f"column {name!r} ({why})" for name, why in self.dropped.items()]
        parts = [*self.skipped, *columns]
        if not parts:
            return f"Read {content}."
        if len(parts) > MAX_LISTED:
            parts[MAX_LISTED:] = [f"{len(parts) - MAX_LISTED:,} more"]
        return f"Read {content}. Left out: {', '.join(parts)}."

    def place(self, row: int | None = None, column: int | None = None) -> str:
        """The file, and the row and the column if they are given."""
        parts = [self.origin]
        if row is not None:
            parts.append(f"row {self.row_numbers[row]}")
        if column is not None:
            parts.append(f"column {self.header[column] or column + 1!r}")
        return ", ".join(parts)

    def error(self, cause: object, row: int | None = None, column: int | None = None) -> InputError:
        """An error that names the file, the row, the column and the cause."""
        return InputError(f"{self.place(row, column)}: {cause}")

    def also(self, rows: Sequence[int]) -> str:
        """A remark that names further rows with the same fault, if there are any."""
        numbers = [str(self.row_numbers[row]) for row in rows[:MAX_LISTED]]
        if len(rows) > MAX_LISTED:
            numbers.append("and more")
        return f" (see also row {', '.join(numbers)})" if numbers else ""

    def refuse(self, wrong: np.ndarray, column: int, cause: str) -> None:
        """Refuse a column's wrong cells, if any. A {} in the cause stands for the first one."""
        if wrong.any():
            first = self._quote(int(wrong.argmax()), column)
            raise self.cell_error(wrong, column, cause.replace("{}", first))

    def cell_error(self, wrong: np.ndarray, column: int, cause: str) -> CellError:
        """An error that gives the cause for a column's first wrong cell, and lists the others."""
        first, *others = rows = np.flatnonzero(wrong).tolist()
        places = [
            f"{self._quote(row, column)} in row {self.row_numbers[row]}"
            for row in others[:MAX_LISTED]
        ]
        if len(others) > MAX_LISTED:
            places.append("and more")
        if places:
            cause += f" (see also {', '.join(places)})"
        error = CellError(f"{self.place(first, column)}: {cause}")
        error.rows = rows
        return error

    def _quote(self, row: int, column: int) -> str:
        return repr(cell_text(self.columns[column][row])[:MAX_QUOTED])

    def doubt(self, name: str, cause: str, row: int | None = None) -> None:
        """Refuse a row, or else a column, that seems to be no data, unless it is to be kept."""
        self.doubt_all([Suspect(name, cause, row)])

    def doubt_all(self, suspects: Iterable[Suspect]) -> None:
        """Refuse in one message all the suspects that are not to be kept."""
        unsettled = {(s.name, s.row): s for s in suspects if not self.keeps(s.name)}
        found = list(unsettled.values())[:MAX_LISTED]
        if not found:
            return
        causes = "; ".join(f"{s.name!r} {s.cause}" for s in found)
        columns = [s.name for s in found if s.row is None]
        rows = {s.row: s.name for s in found if s.row is not None}
        leave = self.leave_out(columns, list(rows), list(rows.values()))
        keep = self.keeping([s.name for s in found])
        them, they_are = ("it", "it is") if len(found) == 1 else ("them", "they are")
        advice = f"leave {them} out with {leave}, or state that {they_are} data with {keep}"
        raise self.error(f"{causes}; {advice}", found[0].row)

    def keeping(self, names: Iterable[str]) -> str:
        """The option that keeps these rows or columns, and those that are kept already."""
        return option("keep", list(dict.fromkeys([*self.keep, *names])))

    def leave_out(
        self, columns: Sequence[str] = (), rows: Sequence[int] = (), names: Sequence[str] = ()
    ) -> str:
        """The options that leave these out, and those left out already. `names` are the rows'."""
        options = []
        if columns:
            options.append(option("ignore", [*self.ignored, *columns]))
        if len(rows):
            called = dict(zip(rows, names, strict=False))
            references = [self._reference(row, called.get(row, "")) for row in rows]
            options.append(option("ignore_rows", [*self.ignored_rows, *references]))
        return " and ".join(options)

    def _reference(self, row: int, name: str) -> str | int:
        """A row's name, if that is a word which no other row holds, and else its number."""
        columns = [*self.columns, *self.aside.values()]
        if self.index is not None:
            columns.append(self.index)
        holders = {i for c in columns if _holds_text(c) for i in np.flatnonzero(c == name).tolist()}
        if holders <= {row} and name[:1].isalpha():
            return name
        return self.numbered(int(self.row_numbers[row]))

    def numbered(self, number: int) -> str | int:
        """A row's number for `ignore_rows`: 9, or 'row 9' if 9 may be the name of another row."""
        keys = [*self.columns[:1], *self.aside.values()]
        if self.index is not None and self.index.dtype == object:
            keys.append(self.index)
        names = {*self.header[:1], *(name for cells in keys for name in texts(cells))}
        return f"row {number}" if str(number) in names or self.names else number


def _holds_text(cells: np.ndarray) -> bool:
    """Whether a column has text and no arrays, which cannot be compared with a name."""
    return cells.dtype == object and not any(isinstance(cell, np.ndarray) for cell in cells)
