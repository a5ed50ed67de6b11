"""A matrix in which row i says how many times more criterion i matters than each column j."""

import math

import numpy as np

from evidential.tools.advice import MAX_LISTED, quoted
from evidential.tools.read.by_name import places_of
from evidential.tools.read.cells import is_missing, texts
from evidential.tools.read.faults import read_columns
from evidential.tools.read.glance import rough_number
from evidential.tools.read.grid import Table
from evidential.tools.read.options import listed
from evidential.tools.read.table import Source, read_table

RECIPROCAL_TOLERANCE = 0.11  # 0.1 may stand for 1/9


def read_judgements(source: Source, criteria: list[str]) -> np.ndarray:
    """(criteria, criteria): the judgements, of which one of each pair is enough."""
    table, n = read_table(source, header=True), len(criteria)
    sides = table.labels
    if len(table.header) == len(table) + 1:
        sides, table = texts(table.columns[0]), table.without([0])
    if not len(table) == len(table.header) == n:
        cause = f"pairwise weights need a row and a column for each of {quoted(criteria)}"
        raise table.error(cause)
    header = criteria if table.header == listed(range(n)) else table.header
    rows = places_of(table, sides or header, criteria, "weights")
    columns = places_of(table, header, criteria, "weights")
    matrix = np.empty((n, n))
    matrix[np.ix_(rows, columns)] = np.transpose(read_columns(table, lambda j: _ratios(table, j)))
    implied = np.where(np.eye(n), 1, 1 / matrix.T)
    matrix = np.where(np.isnan(matrix), implied, matrix)
    _check_reciprocal(table, matrix, criteria)
    return matrix


def _ratios(table: Table, column: int) -> np.ndarray:
    cells = texts(table.columns[column])
    ratios = np.array(list(map(_ratio, cells)))
    wrong = np.isnan(ratios) & ~np.array(list(map(is_missing, cells)))
    table.refuse(wrong, column, "{} is no positive number, nor like 1/3")
    return ratios


def _ratio(text: str) -> float:
    """A positive number or fraction, or NaN."""
    over, slash, under = text.partition("/")
    numerator, denominator = rough_number(over), rough_number(under) if slash else 1.0
    return numerator / denominator if numerator > 0 and denominator > 0 else math.nan


def _check_reciprocal(table: Table, matrix: np.ndarray, criteria: list[str]) -> None:
    fitting = abs(matrix * matrix.T - 1) < RECIPROCAL_TOLERANCE
    causes = [
        f"{criteria[i]!r} against {criteria[j]!r} is {matrix[i, j]:g}, "
        f"and the reverse {matrix[j, i]:g}"
        for i, j in np.argwhere(np.triu(~fitting))[:MAX_LISTED]
    ]
    if causes:
        raise table.error(f"{'; '.join(causes)}; give one, or two whose product is 1")
