"""Screening: an extreme reading is drawn in, and one that its row contradicts is set aside."""

import numpy as np

from evidential.tools.classify.discriminants import Discriminant

USUAL = 0.99  # What is usual for a class is what this share of its training rows stay within.
EDGE = 0.95  # Beyond this share of every class's readings, the densities' tails are not trusted.
MARGIN = 2.5  # nats of surprise above the usual: an atypical reading is 12 times less likely still
OBJECTION = 1.0  # nats: a row objects to a reading if it makes it 2.7 times less likely than alone
ROUNDS = 3  # Readings set aside in a row; more, up to a third, only if they are extreme.
CODES = 10  # An attribute with at most this many values holds codes: none of them is atypical.
REMOTE = 3.0  # A row is unfamiliar at this many times the usual distance from the nearest class.
NORMAL_DISTANCE = 2.0  # about the usual distance of normal rows, which few rows would understate


class Screen:
    """Learns what is usual from training rows; called on readings, it returns those to believe.

    The densities should share one covariance. A small class's own covariance fits the noise in its
    rows, and attributes that say nothing would then seem to speak against the class.
    """

    def __init__(self, densities: Discriminant, readings: np.ndarray, y: np.ndarray) -> None:
        modelled = readings[:, densities.attributes]
        self.densities = densities
        self.codes = _codes(modelled)
        self.least, self.most = np.fmin.reduce(modelled), np.fmax.reduce(modelled)
        self.low, self.high = _edges(modelled, y, self.codes)
        self.bar = highest_quantile(densities.surprise(modelled), y, USUAL) + MARGIN
        distance = densities.distance(np.where(self._is_code(modelled), np.nan, modelled))
        usual = max(np.quantile(distance, USUAL), NORMAL_DISTANCE)
        self.remote = max(REMOTE * usual, distance.max())

    def __call__(self, readings: np.ndarray) -> np.ndarray:
        """The readings (rows, attributes), drawn into the training range, without atypical ones.

        A reading is extreme if it lies beyond the edge of every class's bulk, and wild if
        it does so by more than the edges are apart. A wild reading has no say in the judging of
        others. It counts as the edge unless they object, and so does an extreme, atypical one.
        """
        given = readings[:, self.densities.attributes]
        measured = ~np.isnan(given) & ~self._is_code(given)
        at_the_edge = given.clip(self.low, self.high)
        beyond = np.abs(given - at_the_edge)
        extreme, wild = beyond > 0, beyond > self.high - self.low
        in_range = np.where(wild, np.nan, given.clip(self.least, self.most))
        kept = self._without_atypical(in_range, measured, extreme)
        restored = self._unopposed(extreme & np.isnan(kept), at_the_edge, kept)
        kept[restored] = at_the_edge[restored]
        screened = readings.copy()
        screened[:, self.densities.attributes] = kept
        screened[self._unfamiliar(kept, measured)] = np.nan
        return screened

    def within_edges(self, readings: np.ndarray) -> np.ndarray:
        """The readings (rows, attributes), with each extreme one drawn in to its edge."""
        modelled, drawn_in = self.densities.attributes, readings.copy()
        drawn_in[:, modelled] = readings[:, modelled].clip(self.low, self.high)
        return drawn_in

    def _is_code(self, modelled: np.ndarray) -> np.ndarray:
        """True for each reading that is a code which training has shown, however rarely."""
        return (modelled[:, None] == self.codes).any(axis=1)

    def _without_atypical(
        self, modelled: np.ndarray, measured: np.ndarray, extreme: np.ndarray
    ) -> np.ndarray:
        """Set aside each row's most atypical measurement, and judge the others again without it."""
        kept, rows = modelled.copy(), np.arange(len(modelled))
        for turn in range(max(ROUNDS, modelled.shape[1] // 3)):
            suspects = extreme[rows]
            if turn < ROUNDS:
                has_others = np.sum(~np.isnan(kept[rows]), axis=1, keepdims=True) > 1
                suspects |= measured[rows] & has_others
            excess = np.nan_to_num(self.densities.surprise(kept[rows]) - self.bar) * suspects
            doubted = (excess > 0).any(axis=1)
            if not doubted.any():
                break
            rows = rows[doubted]
            kept[rows, excess[doubted].argmax(axis=1)] = np.nan
        return kept

    def _unopposed(self, marked: np.ndarray, values: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """True for each marked value to which the kept readings of its row do not object."""
        if not marked.any():
            return marked
        rows, columns = np.nonzero(marked)
        own = columns[:, None] == np.arange(marked.shape[1])  # one line for each marked value
        alone = self.densities.surprise(np.where(own, values[rows], np.nan))
        in_its_row = self.densities.surprise(np.where(own, values[rows], kept[rows]))
        unopposed = np.zeros_like(marked)
        unopposed[rows, columns] = in_its_row[own] - alone[own] <= OBJECTION
        return unopposed

    def _unfamiliar(self, kept: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """True if a row lost most of its measurements, two at least, or is far from every class."""
        left = np.where(measured, kept, np.nan)
        count = np.sum(~np.isnan(left), axis=1)
        lost = measured.sum(axis=1) - count
        return (lost > count.clip(min=1)) | (self.densities.distance(left) > self.remote)


def highest_quantile(values: np.ndarray, y: np.ndarray, share: float) -> np.ndarray:
    """Each column's quantile in the class where it is highest, without the missing values.

    It is rounded down to a value of the class, so that one mistyped value moves nothing.

    >>> values = np.array([[1.0], [2], [99], [5], [6], [np.nan]])
    >>> highest_quantile(values, np.array([0, 0, 0, 1, 1, 1]), 0.99)
    array([5.])
    """
    by_class = []
    for k in range(y.max() + 1):
        rising = np.sort(values[y == k], axis=0)  # Missing values come last.
        last = np.sum(~np.isnan(rising), axis=0) - 1
        by_class.append(rising[(share * last).astype(int), np.arange(values.shape[1])])
    return np.fmax.reduce(by_class)


def _edges(modelled: np.ndarray, y: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each attribute's least and greatest reading that is in a class's bulk, or is a code."""
    low = np.fmin(-highest_quantile(-modelled, y, EDGE), np.fmin.reduce(codes))
    high = np.fmax(highest_quantile(modelled, y, EDGE), np.fmax.reduce(codes))
    return np.fmin(low, high), np.fmax(low, high)  # In classes of two rows they can cross.


def _codes(modelled: np.ndarray) -> np.ndarray:
    """The values (CODES, attributes) of each attribute that has so few; NaN fills the rest."""
    codes = np.full((CODES, modelled.shape[1]), np.nan, modelled.dtype)
    for j, column in enumerate(modelled.T):
        values = np.unique(column[~np.isnan(column)])
        if len(values) <= CODES:
            codes[: len(values), j] = values
    return codes
