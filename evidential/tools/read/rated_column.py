"""A column of ratings. Each distinct cell is parsed once, and plain ones at speed."""

import re
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from evidential.errors import InputError, LimitError
from evidential.ranking.values import Value, Values
from evidential.tools.advice import MAX_LISTED, nearest, option, quoted
from evidential.tools.read.cells import cell_text, distinct
from evidential.tools.read.glance import sample
from evidential.tools.read.grades import Grades, are_used, usual_grades
from evidential.tools.read.grid import MAX_QUOTED, Table
from evidential.tools.read.ratings import CellReader, UnknownGradeError
from evidential.tools.read.units import common_units, units_of, without_unit

MAX_PIECES = 20_000_000  # of all the distributions in a column: about half a gigabyte


class RatedColumn(NamedTuple):
    """A column's distinct values, and the reader that made them."""

    values: Values
    codes: np.ndarray  # (rows,): each row's index into the values, or -1 if its cell is missing
    reader: CellReader


def rated_column(table: Table, column: int, grades: Grades, decimal: str | None) -> RatedColumn:
    """Parse a column, on the caller's `grades` if it uses them."""
    codes, cells = distinct(table.columns[column])
    graded = are_used(grades, cells)
    if not graded:
        cells = without_unit(cells)
    low, high = _plain_ranges(cells, decimal)
    plain, rest = np.flatnonzero(low <= high), np.flatnonzero(~(low <= high))
    reader = CellReader(grades if graded else usual_grades(cells[rest]), decimal)
    try:
        parsed, errors = _parse(reader, cells, rest.tolist())
    except LimitError as excess:
        raise LimitError(f"{table.place(column=column)}: {excess}") from None
    if errors:
        raise _refusal(table, column, np.isin(codes, list(errors)), list(errors.values()), reader)
    places = np.full(len(cells), -1)
    places[np.r_[plain, list(parsed)].astype(int)] = np.arange(len(plain) + len(parsed))
    values = Values.intervals(low[plain], high[plain]) + Values.of(list(parsed.values()))
    return RatedColumn(values, places[codes], reader)


def _plain_ranges(cells: np.ndarray, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """At speed, the ends of numbers, Intervals and text such as $220-230; NaN for other cells."""
    if cells.dtype != object:
        return cells.astype(float), cells.astype(float)
    decimals = f"(?:[{decimal}][0-9]+)?" if decimal else ""
    end = f"[$€£]?(-?[0-9]+{decimals})(?: ?€)?"
    between = "(?(1), |(?: ?[-–] ?| to ))"  # a comma if the first group has found a bracket
    match = re.compile(rf"(\[(?=.*, ))?{end}(?:{between}{end})?(?(1)\])").fullmatch
    ends: list[str | float | Real] = []
    for cell in cells.tolist():
        if type(cell) is str and (found := match(cell)):
            ends += found[2].replace(",", "."), (found[3] or found[2]).replace(",", ".")
        elif type(cell) is pd.Interval and isinstance(cell.left, Real):
            ends += cell.left, cell.right
        elif isinstance(cell, float | int):
            ends += cell, cell
        else:
            ends += np.nan, np.nan
    low, high = np.fromiter(map(float, ends), float).reshape(-1, 2).T
    return low, high


def _parse(
    reader: CellReader, cells: np.ndarray, chosen: list[int]
) -> tuple[dict[int, Value], dict[int, InputError]]:
    """The values of the chosen cells that are not missing, and the errors of the wrong ones."""
    parsed: dict[int, Value] = {}
    errors: dict[int, InputError] = {}
    pieces = 0
    for index in chosen:
        try:
            value = reader(cells[index])
        except InputError as error:
            errors[index] = error
            if len(errors) > MAX_LISTED + 1:  # enough to fill a message
                break
            continue
        if value is not None:
            parsed[index] = value
            pieces += len(value.pieces)
        if pieces > MAX_PIECES:
            excess = f"the distributions need more than {MAX_PIECES:,} pieces"
            raise LimitError(f"{excess}; give expectations")
    return parsed, errors


def _refusal(
    table: Table, column: int, wrong: np.ndarray, errors: list[InputError], reader: CellReader
) -> InputError:
    """The error for a column's wrong cells. Amounts are asked for one unit, and never dropped."""
    cells = table.columns[column]
    first = cell_text(cells[wrong.argmax()])[:MAX_QUOTED]
    if fault := _fault_of_units(cells[wrong], errors[0]):
        cause = f"cannot read {first!r}: {fault}; write the column as plain numbers in one unit"
        return table.error(cause, int(wrong.argmax()), column)
    cause = str(errors[0])
    if isinstance(errors[0], UnknownGradeError):
        words = [str(error) for error in errors if isinstance(error, UnknownGradeError)]
        cause = _unknown_grades(words, reader)
    return table.cell_error(wrong, column, f"cannot read {first!r}: {cause}")


def _fault_of_units(wrong: np.ndarray, first: InputError) -> str:
    """What is wrong with some cells, if it is their units."""
    known = common_units(sample(wrong))
    for units in known, units_of(wrong):
        if len(units) > 1:
            return f"the amounts are in {quoted(units)}"
    return str(first) if known and not isinstance(first, UnknownGradeError) else ""


def _unknown_grades(words: list[str], reader: CellReader) -> str:
    known = list(reader.grades)
    slips = ", ".join(nearest(word[:MAX_QUOTED], known) for word in dict.fromkeys(words))
    advice = f"use {', '.join(known)}, or give each its number with {option('grades')}"
    return f"unknown grade {slips}; {advice}"
