"""A table of alternatives in which the criteria run down the side."""

import numpy as np

from evidential.tools.advice import option
from evidential.tools.read.cells import fold, texts
from evidential.tools.read.glance import FIRST_ROWS, rough
from evidential.tools.read.grid import Table
from evidential.tools.read.strays import are_shares, other_rows
from evidential.tools.read.vocabulary import CRITERIA, LIKE_WEIGHTS, WEIGHTS

MAX_RATIO_IN_A_ROW = 5  # the values of one criterion are of one size
MIN_RATIO_OF_ROWS = 10  # and those of two criteria, with their own units, are often not

_DIRECTIONS = {"cost", "benefit", "min", "max"}


def refuse_transposed(table: Table, corner: str) -> None:
    """Refuse a table if one of its outer columns shows that each row is a criterion."""
    if len(table.header) < 3 or len(table) > FIRST_ROWS or any(map(table.keeps, table.header)):
        return
    headed = not table.transposed and bool(CRITERIA.fullmatch(fold(corner)))
    sizes = abs(other_rows(table, ()))
    for j in 0, 1, -2, -1:
        title = table.header[j]
        if _holds_settings(title, table.columns[j], np.delete(sizes, j, axis=1), headed):
            advice = f"give {option('transpose', not table.transposed)}"
            advice += f", or state that it is data with {table.keeping([title])}"
            raise table.error(f"to judge by {title!r}, the criteria run down the side; {advice}")


def _holds_settings(title: str, cells: np.ndarray, rest: np.ndarray, headed: bool) -> bool:
    """Whether a column holds directions, or there are two signs that the rows are criteria."""
    if set(map(fold, texts(cells))) <= _DIRECTIONS:
        return True
    numbers = rough(cells)
    shares = are_shares(numbers)
    named = bool(WEIGHTS.match(fold(title)) or LIKE_WEIGHTS.match(title))
    scaled = _weigh_scores(numbers, rest) if shares else headed and _own_units(rest)
    return sum([headed, shares, named, scaled]) > 1


def _weigh_scores(shares: np.ndarray, rest: np.ndarray) -> bool:
    """Whether shares stand beside three columns or more of scores that are alike in each row."""
    if rest.shape[1] < 3 or not shares.max() < 1 <= rest.min():
        return False
    return bool((rest.max(axis=1) < MAX_RATIO_IN_A_ROW * rest.min(axis=1)).all())


def _own_units(sizes: np.ndarray) -> bool:
    """Whether the rows differ in size far more than the values within any row do."""
    if not (sizes > 0).all():
        return False
    logarithms = np.log(sizes)
    between, within = np.ptp(logarithms.mean(axis=1)), np.ptp(logarithms, axis=1).max()
    return bool(between - within > np.log(MIN_RATIO_OF_ROWS))
