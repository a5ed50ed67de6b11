"""A table's columns as numbers: their decimal marks, currencies and percent signs."""

import contextlib
import re
from functools import cached_property

import numpy as np

from evidential.errors import InputError
from evidential.tools.read.cells import distinct, texts, tidy
from evidential.tools.read.grid import Table
from evidential.tools.read.notation import CURRENCY, SIGNS, Formatted, cell_number, possible_marks

MAX_BARE_PER_PERCENTAGE = 2  # a bare 1.5 beside 90% may be 150%, but a bare 40 is no 4000%

_PERCENTAGE = re.compile(r"%(?! ?:)")  # and not a share in a mixture
_AMOUNT = re.compile(rf"({CURRENCY}) ?[-+]?\d|\d ?({CURRENCY})")
_BRACKETED = re.compile(r"[(\[{].*")  # a comma in brackets may separate arguments
_THOUSANDS_OF_DOLLARS = re.compile(r"[$£¥](\d+,\d{3})\b")
_WITH_MARKS = re.compile(r"(?<![\w.,])\d*(?:[.,]\d+)+")
_EUROPEAN = re.compile(r"\d ?€|\d,\d")
_ONES = str.maketrans("23456789", "11111111")


class Amounts:
    """Reads the numbers of one table, whose columns settle each other's decimal mark."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def _shapes(self) -> list[str]:
        """For each column, the few ways in which its text is written, one a line: $1,100.10."""
        return list(map(_shapes, self.table.columns))

    @cached_property
    def _marks(self) -> list[set[str]]:
        """For each column, the decimal marks that its cells are certain to use."""
        return list(map(_certain_marks, self._shapes))

    def decimal(self, column: int) -> str | None:
        """The decimal mark that a column's cells show, or else the table's; None if unclear."""
        if own := self._marks[column]:
            return min(own) if len(own) == 1 else None
        usual, others = self.table.usual_decimal, set().union(*self._marks)
        if others == {","} and usual:  # the cells say one thing, and the separator another
            return None
        if len(others) == 1:
            return min(others)
        return None if _EUROPEAN.search(_BRACKETED.sub("", self._shapes[column])) else usual

    def numbers(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """A column's numbers, NaN elsewhere, and a mask of the cells neither number nor missing."""
        values = self._plain_numbers(column)
        other = np.zeros(len(self.table), dtype=bool)
        if values is None:
            values, other = self._typed_numbers(column)
        self.table.refuse(np.isinf(values), column, "{} is too large a number, or infinite")
        self.check_units(column, abs(values))
        return values, other

    def _plain_numbers(self, column: int) -> np.ndarray | None:
        """The numbers, if all are in Python's notation, which reads much faster."""
        cells = self.table.columns[column]
        if cells.dtype != object:
            return cells.astype(float)
        plain = r"[-+.\de\n]+" if self.decimal(column) == "." else r"[-\d\n]+"
        if re.fullmatch(plain, self._shapes[column]):
            with contextlib.suppress(ValueError, TypeError):
                return np.where(cells == "", "nan", cells).astype(float)
        return None

    def _typed_numbers(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        codes, cells = distinct(self.table.columns[column])
        decimal = self.decimal(column)
        found: list[float | None] = []
        causes: dict[int, str] = {}
        for code, cell in enumerate(cells):
            try:
                found.append(cell_number(cell, decimal))
            except InputError as cause:
                causes[code] = str(cause)
        if causes:
            raise self.table.cell_error(np.isin(codes, list(causes)), column, causes[min(causes)])
        other = np.array([number is None for number in found], dtype=bool)
        return np.array(found, float)[codes], other[codes]

    def check_units(self, column: int, sizes: np.ndarray) -> bool:
        """Refuse two units, or a bare 40 beside 60%. Return whether there are percentages."""
        cells, shapes = self.table.columns[column], self._shapes[column]
        units = set(map("".join, _AMOUNT.findall(shapes)))
        if self.table.from_workbook:
            units |= {cell.unit for cell in cells if isinstance(cell, Formatted)}
        signs = sorted({SIGNS.get(unit, unit) for unit in units - {"%"}})
        if len(signs) > 1:
            cause = f"the amounts are in {' and '.join(signs)}; use one currency, or one unit"
            raise self.table.error(cause, column=column)
        if "%" not in units and not _PERCENTAGE.search(shapes):
            return False
        signed = np.array([bool(_PERCENTAGE.search(tidy(text))) for text in texts(cells)])
        too_large = (sizes >= 1) & (sizes > MAX_BARE_PER_PERCENTAGE * np.fmax.reduce(sizes[signed]))
        cause = "{} stands among percentages; give it its % sign"
        self.table.refuse(too_large & ~signed, column, cause)
        return True


def _shapes(cells: np.ndarray) -> str:
    if cells.dtype != object:
        return ""
    lines = "\n".join([cell for cell in cells if isinstance(cell, str)])
    return "\n".join(set(tidy(lines).translate(_ONES).split("\n")))


def _certain_marks(shapes: str) -> set[str]:
    plain = _THOUSANDS_OF_DOLLARS.sub("0.0", _BRACKETED.sub("", shapes))
    return set(map(possible_marks, _WITH_MARKS.findall(plain))) & {".", ","}
