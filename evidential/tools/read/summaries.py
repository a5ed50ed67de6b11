"""Rows that sum up other rows: totals, subtotals, means, and the least and greatest values.

`values` is always (rows, columns), with NaN where a cell is blank.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from evidential.tools.read.glance import FIRST_ROWS, SAMPLE
from evidential.tools.read.precision import MIN_WAYS, NOISE, common_step, last_place
from evidential.tools.read.row_names import in_series
from evidential.tools.read.vocabulary import EXTREME, MEAN, SUM

MIN_ADDITIONS = 3  # with fewer, small scores add up by chance
MIN_AVERAGED = 3  # an honest row often lies midway between two others
MIN_WAYS_OF_EXTREMES = 500  # lower than MIN_WAYS, since two rows must match
MAX_SUMMARIES = 5  # at one end of a table: sum, mean, median, least and greatest
LARGE = 10_000  # from so many rows on only two at each end are tried, as each costs a pass


class _Body:
    """The rows that another row may sum up. Each method asks about that row's `cells`."""

    def __init__(self, values: np.ndarray, partial: bool = False) -> None:
        self.values = values
        self.partial = partial  # only a part of the table, of which there are many
        self.some = values[:FIRST_ROWS]
        self.count = (values == values).sum(axis=0)
        self.total = np.nansum(values, axis=0)
        self.mean = self.total / np.maximum(self.count, 1)

    @cached_property
    def least(self) -> np.ndarray:
        return np.fmin.reduce(self.values)

    @cached_property
    def greatest(self) -> np.ndarray:
        return np.fmax.reduce(self.values)

    @cached_property
    def place(self) -> np.ndarray:
        """Each column's finest decimal place, among the numbers that are rounded."""
        places = last_place(self.some)
        return np.where(places > 0, places, 1).min(axis=0)

    def is_summed_up(self, cells: np.ndarray, name: str, serial: bool) -> bool:
        """Whether a row is the total or the mean. A `serial` name speaks against it."""
        known = ~np.isnan(cells) & (self.count > 1)
        if known.any() and self._is_as_named(cells, name, known):
            return True
        sums = known & _rounds_to(self.total, cells, self.place)
        means = known & _rounds_to(self.mean, cells, self.place)
        bar = MIN_WAYS**2 if serial else MIN_WAYS
        misses = (known & ~sums & ~means).sum()
        if misses:  # a row of totals may also hold a ratio
            return misses == 1 and not self.partial and self.ways(cells, sums) >= bar
        if self.ways(cells, known) >= bar:
            return True
        if serial or self.partial:
            return False
        if self.additions(cells, sums) >= MIN_ADDITIONS:
            return True
        return bool(means[known].all()) and self._has_a_new_decimal(cells, known)

    def is_spanned(self, one: np.ndarray, other: np.ndarray) -> bool:
        """Whether two rows of extremes are opposite in each column, beyond chance."""
        known = np.flatnonzero(~np.isnan(one + other) & (self.least < self.greatest))
        return bool((one != other)[known].all()) and self.room(one, known) >= MIN_WAYS_OF_EXTREMES

    def _is_as_named(self, cells: np.ndarray, name: str, known: np.ndarray) -> bool:
        """Whether a row is what its name says. A total may hold other figures, too."""
        if SUM.search(name) and 2 * _rounds_to(self.total, cells)[known].sum() >= known.sum():
            return True
        if not MEAN.search(name):
            return False
        median = np.median(self.some, axis=0)
        return any(_rounds_to(middle, cells)[known].all() for middle in (self.mean, median))

    def _has_a_new_decimal(self, cells: np.ndarray, known: np.ndarray) -> bool:
        finer = last_place(cells) < last_place(np.nan_to_num(self.some)).min(axis=0)
        return bool((finer & known & (self.count >= MIN_AVERAGED)).any())

    def additions(self, cells: np.ndarray, sums: np.ndarray) -> int:
        """How many additions the cells confirm that are sums of positive terms."""
        terms = np.count_nonzero(np.nan_to_num(self.some), axis=0)
        return int(
            (terms - 1)[self._once(cells, sums & (self.least >= 0) & (cells > self.greatest))].sum()
        )

    def ways(self, cells: np.ndarray, matching: np.ndarray) -> float:
        """In how many ways the matching cells could be filled, but for common values."""
        common = ((self.some == cells).mean(axis=0) > 1 / 2) | (cells == self.greatest)
        return self.room(cells, self._once(cells, matching & ~common))

    def room(self, cells: np.ndarray, columns: np.ndarray) -> float:
        """The product of the numbers of values that fit, in their steps, into columns' ranges."""
        both = np.vstack([self.some, cells])[:, columns]
        step = np.maximum(common_step(both), np.minimum(last_place(cells), self.place)[columns])
        return float(np.prod(1 + (np.nanmax(both, axis=0) - np.nanmin(both, axis=0)) / step))

    def _once(self, cells: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The chosen columns, of which those that differ only in scale count once."""
        columns = np.flatnonzero(chosen)
        offsets = np.nan_to_num(self.some - cells)[:, columns]
        sizes = abs(offsets).max(axis=0)
        shapes = (offsets / np.where(sizes > 0, sizes, 1) / NOISE).round()
        return columns[np.unique(shapes, axis=1, return_index=True)[1]]


def summary_rows(values: np.ndarray, names: Sequence[str], extremes: bool = True) -> list[int]:
    """The rows that are the sum or the mean of others, or their least and greatest values."""
    values = values[:, :SAMPLE]
    if len(values) < 3 or not values.size:
        return []
    runs = _sums_of_runs(values[:FIRST_ROWS])
    found = set(_subtotals(values, runs))
    for rows, body in _candidates(values, names, runs):
        for row in _near(values, rows, body, names):
            if body.is_summed_up(values[row], names[row], in_series(names[row], names)):
                found.add(row)
        if extremes:
            found.update(_extremes(values, rows, body, names))
    return sorted(found)


def _candidates(
    values: np.ndarray, names: Sequence[str], runs: dict[int, range]
) -> Iterator[tuple[list[int], _Body]]:
    """Some rows, and the others that they may sum up."""
    n = len(values)
    for depth in range(1, min(MAX_SUMMARIES if n < LARGE else 2, n - 2) + 1):
        partial = n - depth < 2 * depth
        yield list(range(n - depth, n)), _Body(values[:-depth], partial)
        yield list(range(depth)), _Body(values[depth:], partial)
    for row in _outstanding(values, names) if n < LARGE else ():
        yield [row], _Body(np.delete(values, row, axis=0))
    for row, run in runs.items():
        yield [row], _Body(values[run], partial=True)
    if len(runs) > 1:  # a grand total
        yield sorted({0, n - 1} - set(runs)), _Body(values[list(runs)], partial=True)


def _outstanding(values: np.ndarray, names: Sequence[str]) -> set[int]:
    """The row nearest to the mean, the farthest, and those that are named as summaries."""
    top = np.nan_to_num(values[:FIRST_ROWS])
    spread = top.std(axis=0)
    distance = (abs(top - top.mean(axis=0)) / np.where(spread > 0, spread, 1)).sum(axis=1)
    named = {row for row in range(len(top)) if _is_named(names[row])}
    return {int(distance.argmin()), int(distance.argmax()), *named}


def _is_named(name: str) -> bool:
    return any(words.search(name) for words in (SUM, MEAN, EXTREME))


def _near(values: np.ndarray, rows: list[int], body: _Body, names: Sequence[str]) -> list[int]:
    """Those of the rows that are worth a closer look; most rows match in too few cells."""
    cells = values[rows]
    matching = _rounds_to(body.total, cells) | _rounds_to(body.mean, cells)
    enough = 2 * matching.sum(axis=1) >= (~np.isnan(cells) & (body.count > 1)).sum(axis=1)
    return [row for row, near in zip(rows, enough, strict=True) if near or MEAN.search(names[row])]


def _sums_of_runs(values: np.ndarray) -> dict[int, range]:
    """The rows that mostly equal the sum of two or more rows just above or below, and those."""
    n, cells = len(values), np.nan_to_num(values)
    before = np.vstack([np.zeros(cells.shape[1]), cells.cumsum(axis=0)])  # (rows + 1, columns)
    row, edge = np.ogrid[:n, : n + 1]
    # If a row sums up a run, this is what `before` is at the run's far edge.
    above, below = before[row] - cells[row], before[row + 1] + cells[row]
    expected = np.where((edge < row)[..., None], above, below)
    expected -= before  # in place, as the array is large
    equal = np.abs(expected, out=expected) < NOISE * abs(cells[row])  # (rows, edges, columns)
    found = (2 * equal.sum(axis=2) > cells.shape[1]) & ((edge < row - 1) | (edge > row + 2))
    runs = {}
    for total in np.flatnonzero(found.any(axis=1)).tolist():
        end = min(np.flatnonzero(found[total]).tolist(), key=lambda place: abs(place - total))
        runs[total] = range(end, total) if end < total else range(total + 1, end)
    return runs


def _subtotals(values: np.ndarray, runs: dict[int, range]) -> list[int]:
    """The sums of runs, if these part the whole table into groups, and a grand total."""
    grouped = [row for total, run in runs.items() for row in (total, *run)]
    parted = len(set(grouped)) == len(grouped) >= len(values) - 1
    if not parted or len(runs) < 2 or values.shape[1] < 2:
        return []
    for total, run in runs.items():
        if not _rounds_to(np.nansum(values[run], axis=0), values[total], 0).all():
            return []
        if (abs(values[run]) >= abs(values[total])).any():
            return []
    grand = np.nansum(values[list(runs)], axis=0)
    rest = set(range(len(values))) - set(grouped)
    return [*runs, *(row for row in rest if _rounds_to(grand, values[row]).all())]


def _extremes(values: np.ndarray, rows: list[int], body: _Body, names: Sequence[str]) -> list[int]:
    """The rows of least and greatest values. One alone may be the best at everything."""
    cells = values[rows]
    blank = np.isnan(cells)
    extreme = ((cells == body.least) | (cells == body.greatest) | blank).all(axis=1)
    suspects = [row for row, is_so in zip(rows, extreme & ~blank.all(axis=1), strict=True) if is_so]
    found = [row for row in suspects if EXTREME.search(names[row])]
    if len(body.values) <= len(rows):  # the others could as well be the extremes of these
        return found
    for first, second in zip(suspects, suspects[1:], strict=False):
        if body.is_spanned(values[first], values[second]) and not in_series(names[first], names):
            found += [first, second]
    return found


def _rounds_to(exact: np.ndarray, cells: np.ndarray, place: np.ndarray | float = 1) -> np.ndarray:
    """Whether each cell is the exact number, rounded to its last digit or to a finer `place`."""
    return abs(exact - cells) <= np.minimum(last_place(cells), place) / 2 + NOISE * abs(cells)
