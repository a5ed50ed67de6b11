"""A quick look at a few cells. Guesses about a table's layout rest on no more than this."""

import datetime
import math
from collections.abc import Callable, Iterable
from numbers import Number
from typing import TypeAlias

import numpy as np

from evidential.errors import InputError
from evidential.tools.read.cells import cell_text, is_missing
from evidential.tools.read.notation import parse_number

# Guesses look at a bounded part of a table, so that they cost a large one nothing.
SAMPLE = 50  # cells of a column, columns of a table, or rows at each of its ends
FIRST_ROWS = 200  # where the rows must be looked at in order
MAX_GLANCED = 200  # characters of a cell

YEARS = range(1900, 2101)

IsValue: TypeAlias = Callable[[str], bool]  # tells text that is a value, such as a grade

_PLAIN = str | Number | datetime.date | datetime.time


def spread(count: int) -> list[int]:
    """The positions of SAMPLE rows, spread evenly from the first to the last."""
    if count <= SAMPLE:
        return list(range(count))
    return [step * (count - 1) // (SAMPLE - 1) for step in range(SAMPLE)]


def at_the_ends(count: int) -> list[int]:
    """The positions of the first and the last SAMPLE rows."""
    return sorted({*range(count)[:SAMPLE], *range(count)[-SAMPLE:]})


def sample(cells: np.ndarray) -> list[str]:
    """The text of some cells of a column that are not missing. An array, say, shows as 0."""
    chosen = cells[spread(len(cells))].tolist()
    found = (cell_text(cell)[:MAX_GLANCED] if isinstance(cell, _PLAIN) else "0" for cell in chosen)
    return [text for text in found if not is_missing(text)]


def rough(cells: Iterable[object]) -> np.ndarray:
    """The numbers in a few cells, whatever their notation, and NaN for all else."""
    return np.array([rough_number(cell) for cell in cells], float)


def rough_number(cell: object) -> float:
    """The number in a cell, whatever its notation, or NaN."""
    if not isinstance(cell, str | Number):
        return math.nan
    try:
        number = parse_number(cell_text(cell)[:MAX_GLANCED])
    except InputError:  # too large; it is refused, with its place, when its column is read
        return math.nan
    return math.nan if number is None else number


def is_number(text: str) -> bool:
    """Whether a text is a number, in any notation."""
    return not math.isnan(rough_number(text))


def mostly(flags: Iterable[object]) -> bool:
    """Whether more than half of the flags are true."""
    votes = list(map(bool, flags))
    return 2 * sum(votes) > len(votes)


def are_whole(cells: np.ndarray) -> bool:
    """Whether there are cells, and all are whole numbers."""
    return {text.removesuffix(".").isdecimal() for text in sample(cells)} == {True}


def are_years(numbers: np.ndarray) -> bool:
    """Whether all the numbers could be years."""
    return all(number in YEARS for number in numbers.tolist())
