"""A table of alternatives as a problem to rank."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np

from evidential.ranking.densities import Range
from evidential.ranking.problem import Criterion, Problem
from evidential.tools.advice import option
from evidential.tools.read.alternatives import Alternatives, lay_out, refuse_computed
from evidential.tools.read.amounts import MAX_BARE_PER_PERCENTAGE, Amounts
from evidential.tools.read.cells import objects, tidy
from evidential.tools.read.faults import read_columns
from evidential.tools.read.glance import SAMPLE
from evidential.tools.read.grades import Grades, own_grades, run_from_poor_to_good
from evidential.tools.read.grid import Table
from evidential.tools.read.header import blaming_the_header
from evidential.tools.read.options import Names, PerName, Reading, listed
from evidential.tools.read.rated_column import RatedColumn, rated_column
from evidential.tools.read.ratings import CellReader, any_scale
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.units import without_unit
from evidential.tools.read.weights import Weights

LARGEST = 1e100  # and 1 / LARGEST the smallest, so that ratios stay finite

_IN_PERCENT = re.compile(r"(?i)%|\bper ?cent")


def read_alternatives(
    source: Source,
    *,
    weights: Weights | None = None,
    cost: Names = None,
    grades: Mapping[str, float] | str | None = None,
    worst: PerName | None = None,
    best: PerName | None = None,
    **reading: Unpack[Reading],
) -> Problem:
    """Read a file or DataFrame. `weights`, `cost`, `worst` and `best` override its rows."""
    scale = own_grades(grades)
    table = read_table(source, **reading)
    is_value = any_scale(scale).is_value
    with blaming_the_header(table, is_value):
        sheet = lay_out(table, is_value, weights, cost, worst, best)
        amounts = Amounts(sheet.table)
        criteria = read_columns(sheet.table, lambda j: _criterion(sheet, amounts, j, scale))
    known = np.array([np.where(c.missing, np.nan, c.expectation) for c in criteria]).T
    refuse_computed(sheet, known)
    shares, _, ratio = sheet.weights
    return Problem(sheet.names, tuple(criteria), shares, sheet.read, ratio)


def _criterion(sheet: Alternatives, amounts: Amounts, column: int, grades: Grades) -> Criterion:
    """Parse a column, and settle its direction and its scale."""
    table, name = sheet.table, sheet.table.header[column]
    rated = rated_column(table, column, grades, amounts.decimal(column))
    steps = rated.reader.steps if rated.reader.graded else ()
    signed = amounts.check_units(column, _checked_sizes(table, column, rated, steps))
    ends = _ends(sheet, column, rated.reader, signed) if sheet.ends[column] else None
    cost = ends[1] < ends[0] if ends else bool(sheet.cost[column])
    if steps and cost and run_from_poor_to_good(rated.reader.grades):
        cause = "poor-to-good grades would be read backwards as a cost"
        advice = f"make it a benefit, or give grades of your own with {option('grades')}"
        raise table.error(f"{cause}; {advice}", column=column)
    criterion = Criterion.filled(name, cost, rated.values, rated.codes, steps)
    return replace(criterion, ends=ends, whole=_hundred_percent(name, signed))


def _checked_sizes(
    table: Table, column: int, rated: RatedColumn, steps: tuple[float, ...]
) -> np.ndarray:
    """(rows,): each cell's largest absolute value. Refuse those that are off the scale."""
    blank = steps[0] if steps else 0  # appended, so that the code -1 finds it
    least, most = np.vstack([rated.values.span, [blank, blank]]).T
    sizes = np.maximum(abs(least), abs(most))
    absurd = ~(sizes <= LARGEST) | ((sizes > 0) & (sizes < 1 / LARGEST))
    table.refuse(absurd[rated.codes], column, "{} is infinite, too large or too small")
    if steps:
        off_scale = (least < steps[0]) | (most > steps[-1])
        cause = f"stands among grades, but is off their scale from {steps[0]:g} to {steps[-1]:g}"
        table.refuse(off_scale[rated.codes], column, "{} " + cause)
    return sizes[rated.codes]


def _hundred_percent(name: str, signed: bool) -> float | None:
    """In a column of percentages, the number that is 100%."""
    if signed:
        return 1.0
    return 100.0 if _IN_PERCENT.search(tidy(name)) else None


def _ends(sheet: Alternatives, column: int, reader: CellReader, signed: bool) -> Range:
    """The worst and the best value of a criterion's scale."""
    cost, shown = sheet.cost[column], listed(sheet.ends[column])
    beside = sheet.table.columns[column][:SAMPLE]  # they show the column's unit
    bare = (without_unit(objects([cell, *beside]))[0] for cell in sheet.ends[column])
    worst, best = np.array([reader.point(cell) for cell in bare], float).tolist()
    unsigned = signed and "%" not in "".join(shown)
    if not abs(worst) + abs(best) <= LARGEST:
        cause = "worst and best must each be one number or grade"
    elif worst == best or cost not in (None, best < worst):
        cause = f"a {'cost must fall' if cost else 'benefit must rise'} from worst to best"
    elif unsigned and max(abs(worst), abs(best)) > MAX_BARE_PER_PERCENTAGE:
        cause = "worst and best stand among percentages, so give them their % sign"
    else:
        return worst, best
    raise sheet.table.error(f"{cause}; they are {shown}", column=column)
