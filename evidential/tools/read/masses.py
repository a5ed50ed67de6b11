"""A table's cells as masses: one row a mass function, one column a focal set."""

from collections.abc import Sequence

import numpy as np

from evidential.core.evidence import Array, Evidence
from evidential.tools.advice import MAX_LISTED, option, quoted
from evidential.tools.read.amounts import Amounts
from evidential.tools.read.cells import BLANKS
from evidential.tools.read.faults import read_columns
from evidential.tools.read.focal_sets import focal_sets
from evidential.tools.read.grid import Table
from evidential.tools.read.options import Names
from evidential.tools.read.precision import sums_to_one
from evidential.tools.read.set_names import PERCENT

MAX_MASS = 1e6  # far above any percentage, and small enough that no sum overflows


def masses_of(
    table: Table, frame: Names, names: Sequence[object] | np.ndarray, by_row: bool
) -> tuple[Evidence, Array]:
    """The masses, rescaled and as written. `by_row` lets each row spell a set in its own way."""
    amounts = Amounts(table)
    cells = np.column_stack(read_columns(table, lambda column: fractions(amounts, column)))
    units = np.array([100 if PERCENT.search(title) else 1 for title in table.header])
    if sums_to_one(np.nansum(cells[0] / units)):
        cells = cells / units
    filled = np.nan_to_num(cells)
    sums = np.sort(filled).sum(axis=1).round(14)  # so that the columns' order cannot matter
    if not sums_to_one(sums).all():
        _refuse_sums(table, names, filled, sums)
    hypotheses, masks = focal_sets(table, frame, np.flatnonzero(~filled.any(axis=0)).tolist())
    firsts = _merge_spellings(table, cells, masks, by_row)
    masses = np.nan_to_num(cells.take(list(firsts.values()), axis=1))
    return Evidence(hypotheses, tuple(firsts), masses / sums[:, None]), masses


def fractions(amounts: Amounts, column: int) -> np.ndarray:
    """A column's masses, NaN where the cell is empty or a dash."""
    table = amounts.table
    values, other = amounts.numbers(column)
    table.refuse(other, column, "{} is not a number")
    cells = table.columns[column]
    if cells.dtype == object:  # in a column of numbers, NaN is how pandas holds an empty cell
        unknown = np.isnan(values)
        unknown[unknown] = [cell not in BLANKS for cell in cells[unknown]]
        cause = "the mass is unknown ({}); leave it empty for 0, or put it on Θ"
        table.refuse(unknown, column, cause)
    absurd = (values < 0) | (values > MAX_MASS)
    table.refuse(absurd, column, "the mass {} is negative, or far above 1")
    return values


def _merge_spellings(
    table: Table, cells: np.ndarray, masks: list[int], by_row: bool
) -> dict[int, int]:
    """Each set's first column, into which this moves the `cells` of its other spellings."""
    firsts: dict[int, int] = {}
    for column, mask in enumerate(masks):
        first = firsts.setdefault(mask, column)
        if first == column:
            continue
        both = ~np.isnan(cells[:, first] + cells[:, column])
        if both.any() or not by_row:
            cause = f"the same set as {table.header[first]!r}; give it once"
            raise table.error(cause, int(both.argmax()), column)
        cells[:, first] = np.fmax(cells[:, first], cells[:, column])
    return firsts


def _refuse_sums(
    table: Table, names: Sequence[object] | np.ndarray, masses: np.ndarray, sums: np.ndarray
) -> None:
    first, *others = wrong = np.flatnonzero(~sums_to_one(sums)).tolist()
    cause = f"the masses of {str(names[first])!r} sum to {sums[first]:.6g}, not 1"
    advice = _advice_on_columns(table, masses, sums)
    if not advice and 0 < sums[first] < 1:
        rest = f"the other {1 - sums[first]:.6g}"
        advice = f"an empty or NaN cell counts as 0; put {rest} on Θ if unknown"
    whole = [row for row in wrong[:MAX_LISTED] if sums_to_one(sums[row] - round(sums[row]) + 1)]
    if not advice and 0 < len(whole) < len(table):  # as a note's 0 is, and a total
        leave = table.leave_out(rows=whole, names=[str(names[row]) for row in whole])
        advice = f"correct them, or if it is a note or a total, give {leave}"
    advice = advice or f"correct them, or leave out a stray column with {option('ignore')}"
    raise table.error(f"{cause}{table.also(others)}; {advice}", first)


def _advice_on_columns(table: Table, masses: np.ndarray, sums: np.ndarray) -> str:
    """Advice if the fault lies with whole columns, and else none."""
    if sums_to_one(sums[~sums_to_one(sums)][0] / 100):
        return "write percentages with their sign, as in 55%"
    if len(masses) > 1 and sums_to_one(masses.sum(axis=0)).all():
        return f"the columns sum to 1, so give {option('transpose', not table.transposed)}"
    if not (sums > 1).all():
        return ""
    extra = np.flatnonzero(masses.max(axis=0) > 1 if masses.min(axis=0).max() > 1 else [])
    rest = sums - masses[:, extra].sum(axis=1)
    if not sums_to_one(rest).all():
        spare = np.flatnonzero(sums_to_one(rest[:, None] - masses).all(axis=0))
        extra = np.union1d(extra, spare[:1]).astype(int)
    titles = [table.header[j] for j in extra]
    if not 0 < len(titles) < len(table.header):
        return ""
    leave = f"leave {quoted(titles)} out with {table.leave_out(titles)}"
    return f"{leave}, or head it 'reliability' if it is"
