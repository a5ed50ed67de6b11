"""Telling a row in a wrong unit from a row with one fault, and from an extreme case of a class."""

import numpy as np

# A tail is the stretch at either end of a range that holds a share of the distinct values.
TAIL_SHARE = 0.1
TAIL_STEPS = 5  # at least, so that two values which nearly meet do not make a tail
OUTSIDE = 0.25  # tails: a new record by less is to be expected of any new row
FURTHEST = 10  # tails: a reading further out counts as this far, so that sums stay finite
REACH = 1.75  # widths of the range: an extreme case lies no further beyond it
SHRUNK = 0.5  # of the range's end: a reading nearer to 0 is taken to be in a larger unit
DECIMALS = 4  # Later digits depend on the units, and must decide nothing.


class Ranges:
    """Each attribute's training range, with the lengths of its two tails as yardsticks.

    >>> ranges = Ranges(np.arange(60.0).reshape(20, 3), np.arange(20) // 10)
    >>> ranges.unfamiliar(np.array([[900.0, 800, 30], [900, 31, 30], [90, 91, 92]])).tolist()
    [True, False, False]
    """

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        ends = np.array([_ends(column) for column in X.T]).T
        self.least, self.most = ends[0], ends[3]
        self.low_tail, self.high_tail = ends[1] - ends[0], ends[3] - ends[2]
        places = np.ma.masked_invalid((X - self.least) / (self.most - self.least))
        means = [places[y == k].mean(axis=0).filled(np.nan) for k in range(y.max() + 1)]
        rounded = np.round(means, DECIMALS)
        # Marks (classes, attributes): a side of a range belongs to the class whose mean is nearest.
        self.owns_low = rounded == np.fmin.reduce(rounded)
        self.owns_high = rounded == np.fmax.reduce(rounded)

    def beyond(self, X: np.ndarray) -> np.ndarray:
        """True for each reading of X (rows, attributes) that lies outside its range."""
        return (self.least > X) | (self.most < X)

    def unfamiliar(self, X: np.ndarray) -> np.ndarray:
        """True for each row that neither one fault nor an extreme case of a class explains."""
        with np.errstate(over="ignore"):
            excess = np.maximum((self.least - X) / self.low_tail, (X - self.most) / self.high_tail)
        excess = excess.clip(-FURTHEST, FURTHEST).round(DECIMALS)
        unfamiliar = _more_than_one_fault(excess)
        unfamiliar[unfamiliar] = ~self._extreme_case(X[unfamiliar], excess[unfamiliar] > OUTSIDE)
        return unfamiliar

    def _extreme_case(self, X: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """True for each row whose outside readings are all on one class's sides, within reach."""
        above = self.most < X
        end = np.where(above, self.most, self.least)
        too_far = np.abs(X - end) > REACH * (self.most - self.least)
        shrunk = X * np.sign(end) < SHRUNK * np.abs(end)
        against = (outside & above) @ ~self.owns_high.T | (outside & ~above) @ ~self.owns_low.T
        return ~(outside & (too_far | shrunk)).any(axis=1) & ~against.all(axis=1)


def _ends(column: np.ndarray) -> np.ndarray:
    """The least value, the inner ends of the two tails, and the greatest; NaN if none differ."""
    values = np.unique(column[~np.isnan(column)])
    if len(values) < 2:
        return np.full(4, np.nan)
    steps = min(len(values) - 1, max(TAIL_STEPS, int(TAIL_SHARE * len(values))))
    return values[[0, steps, -1 - steps, -1]]


def _more_than_one_fault(excess: np.ndarray) -> np.ndarray:
    """Whether over a third of a row's readings are outside, by over a tail without the worst.

    `excess` (rows, attributes) is in tails. A lone reading must be two tails out. Readings at the
    very end of a range, such as flags and counts of 0, say nothing about the row's units.
    """
    present = np.sum(~np.isnan(excess), axis=1)
    telling = present - np.sum(excess == 0, axis=1)
    many = np.sum(excess > OUTSIDE, axis=1) > telling / 3
    excess = np.fmax(excess, 0)
    forgiven = np.where(present > 1, excess.max(axis=1), 1)
    return many & ((excess.sum(axis=1) - forgiven).round(DECIMALS) > 1)
