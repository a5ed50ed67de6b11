"""The two kinds of source behind our masses. Each can do without any of its readings.

A grove is a few extremely randomised trees, which go down both branches where a reading is missing.
A discriminant is a heavy-tailed density for each class, from which a reading is integrated out.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from evidential.core.compiling import compiled

FINEST = 5000  # A node with 1 / FINEST of the rows or fewer is not cut: bounds memory.
FAINT = 1 / 256  # A path with less weight than this takes only the fuller branch: bounds time.
PILOT = 12  # trees that find the useful attributes
LEAF, MIXED = -1, -2

# A LEAF's `child` is its class. Other nodes have the children `child` and `child + 1`, and `share`
# of their rows went to the first. A MIXED node reads nothing: it parts the classes of an end node.
NODE = np.dtype([("attribute", "i4"), ("child", "i4"), ("cut", "f4"), ("share", "f4")])

FREEDOM = 5.0  # of the Student densities
WIDEST = 64  # Of more attributes, those that part the class means best are modelled.
# A reading is atypical if its surprise passes a quantile of the training rows' by some nats.
INSIDE = 0.99, 2.5  # within the training range: the quantile is taken in every class
OUTSIDE = 0.9, 1.0  # beyond that range, widened by a twentieth at each end
ROUNDS = 3  # Readings set aside in a row; more, up to a third, only if they are out of range.
CODES = 10  # An attribute with at most this many values holds codes: none of them is atypical.
REMOTE = 3.0  # A row is unfamiliar at this many times the training rows' 99th percentile distance.
_CHUNK = 2**20  # log densities held at once


@compiled
def _gain(values: np.ndarray, labels: np.ndarray, cut: float, counts: np.ndarray) -> float:
    """How far a cut lowers the Gini impurity of the rows with a value; `counts` is work space."""
    counts[:] = 0
    for i in range(len(values)):
        counts[(values[i] <= cut) + 2 * (values[i] > cut), labels[i]] += 1
    low = high = low_squares = high_squares = squares = 0
    for k in range(counts.shape[1]):
        low, high = low + counts[1, k], high + counts[2, k]
        low_squares += counts[1, k] ** 2
        high_squares += counts[2, k] ** 2
        squares += (counts[1, k] + counts[2, k]) ** 2
    return low_squares / low + high_squares / high - squares / (low + high)


@compiled
def _best_cut(
    columns: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    urn: np.ndarray,
    tries: int,
    values: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, float, float]:
    """Attribute, place and gain of the best of `tries` random cuts; shuffles the urn.

    Half of the cuts fall anywhere in the attribute's range, the others between two rows' values.
    """
    attribute, best_cut, best = MIXED, 0.0, -1.0
    for drawn in range(len(urn)):
        pick = drawn + int(rng.random() * (len(urn) - drawn))
        urn[drawn], urn[pick] = urn[pick], urn[drawn]
        column, low, high = columns[urn[drawn]], np.inf, -np.inf
        for i in range(len(rows)):
            values[i] = value = column[rows[i]]
            low, high = value if value < low else low, value if value > high else high
        if low < high:
            a, b = values[int(rng.random() * len(rows))], values[int(rng.random() * len(rows))]
            if rng.random() < 0.5 or not abs(a - b) > 0:
                a, b = low, high
            cut: float = np.float32(a + (b - a) * rng.random()).item()
            cut = cut if cut < high else low
            gain = _gain(values, labels, cut, counts)
            if gain > best:
                attribute, best_cut, best = urn[drawn], cut, gain
            tries -= 1
            if tries == 0:
                break
    return attribute, best_cut, best


@compiled
def _grow(
    columns: np.ndarray,
    labels: np.ndarray,
    urn: np.ndarray,
    tries: int,
    counts: np.ndarray,
    rng: np.random.Generator,
    nodes: np.ndarray,
    merit: np.ndarray,
) -> int:
    """Write one tree into `nodes`, add its squared gains to `merit`, and return its size."""
    n, size = len(labels), 1
    rows, values = np.arange(n), np.empty(n, np.float32)
    pending = [(0, 0, n, True)]
    while pending:
        index, start, stop, may_cut = pending.pop()
        here, theirs = rows[start:stop], labels[start:stop]
        lowest = highest = theirs[0]
        for label in theirs:
            lowest, highest = min(lowest, label), max(highest, label)
        node = nodes[index]
        node.attribute, node.child, node.cut, node.share = LEAF, lowest, 0, 1
        if lowest == highest:
            continue
        attribute, cut, first = MIXED, 0.0, 0
        if may_cut and len(here) * FINEST > n:
            work = values[: len(here)]
            attribute, cut, gain = _best_cut(columns, here, theirs, urn, tries, work, counts, rng)
            if attribute != MIXED:
                merit[attribute] += gain**2
        for i in range(len(here)):
            if attribute == MIXED:
                goes_first = theirs[i] == lowest
            else:
                value = columns[attribute, here[i]]
                while np.isnan(value):  # Follow a random row that has the reading.
                    value = columns[attribute, here[int(rng.random() * len(here))]]
                goes_first = value <= cut
            if goes_first:
                here[i], here[first] = here[first], here[i]
                theirs[i], theirs[first] = theirs[first], theirs[i]
                first += 1
        node.attribute, node.child, node.cut, node.share = attribute, size, cut, first / len(here)
        pending.append((size, start, start + first, attribute != MIXED))
        pending.append((size + 1, start + first, stop, attribute != MIXED))
        size += 2
    return size


@compiled
def _vote(nodes: np.ndarray, readings: np.ndarray, votes: np.ndarray) -> None:
    """Add one tree's class shares for each row to `votes` (rows, classes)."""
    pending = [(0, 1.0)]
    for row in range(len(readings)):
        index, weight = 0, 1.0
        while True:
            node = nodes[index]
            if node.attribute == LEAF:
                votes[row, node.child] += weight
                if len(pending) == 1:
                    break
                index, weight = pending.pop()
            elif node.attribute != MIXED and not np.isnan(readings[row, node.attribute]):
                index = node.child + (readings[row, node.attribute] > node.cut)
            elif weight < FAINT:
                index = node.child + (node.share < 0.5)
            else:
                pending.append((node.child + 1, weight * (1 - node.share)))
                index, weight = node.child, weight * node.share


class Grove(NamedTuple):
    """A few trees on the same attributes."""

    trees: list[np.ndarray]
    classes: int
    merit: np.ndarray  # (attributes,): the summed squared gains of the cuts on each

    def probabilities(self, readings: np.ndarray) -> np.ndarray:
        """The trees' mean class shares (rows, classes) for readings (rows, attributes)."""
        votes = np.zeros((len(readings), self.classes))
        for nodes in self.trees:
            _vote(nodes, readings, votes)
        return votes / len(self.trees)


def grow(columns: np.ndarray, y: np.ndarray, tickets: np.ndarray, trees: int, seed: int) -> Grove:
    """Grow trees on `columns` (attributes, rows), in single precision.

    Each node tries 2 sqrt(d) cuts, on attributes drawn from an urn that holds their `tickets`.
    """
    rng, classes = np.random.default_rng(seed), int(y.max()) + 1
    urn = np.repeat(np.arange(len(columns)), tickets)
    tries = round(2 * np.count_nonzero(tickets) ** 0.5)
    nodes, counts = np.empty(2 * len(y), NODE), np.empty((3, classes), np.int64)
    merit = np.zeros(len(columns))
    sizes = (_grow(columns, y.copy(), urn, tries, counts, rng, nodes, merit) for _ in range(trees))
    return Grove([nodes[:size].copy() for size in sizes], classes, merit)


def tickets_by_merit(columns: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """A ticket for each attribute, and as many again shared by their merit in some pilot trees."""
    merit = grow(columns, y, np.ones(len(columns), int), PILOT, seed).merit
    return 1 + np.round(len(merit) * merit / (merit.sum() or 1)).astype(int)


@compiled
def _log_densities(
    readings: np.ndarray, views: np.ndarray, means: np.ndarray, precisions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Student log densities (rows, views, classes), and squared distances (rows, classes).

    The densities lack each class's log determinant. Hiding attributes takes a Schur complement from
    the squared distance, through the Cholesky factor of their block of the precision matrix.
    """
    d = readings.shape[1]
    result = np.empty((len(readings), len(views), len(means)))
    distances = np.empty((len(readings), len(means)))
    offset, pull, solved = np.empty(d), np.empty(d), np.empty(d)
    hidden, factor = np.empty(d, np.int64), np.empty((d, d))
    constant = np.empty(d + 1)
    for seen in range(d + 1):
        constant[seen] = math.lgamma((FREEDOM + seen) / 2) - seen / 2 * np.log(FREEDOM * np.pi)
    for row in range(len(readings)):
        for k in range(len(means)):
            precision, whole = precisions[k], 0.0
            for j in range(d):
                offset[j] = 0 if np.isnan(readings[row, j]) else readings[row, j] - means[k, j]
                pull[j] = 0
            for j in range(d):
                for i in range(d):
                    pull[i] += precision[j, i] * offset[j]
            missing, log_root = 0, 0.0
            for j in range(d):
                whole += pull[j] * offset[j]
            for view in range(-1, len(views)):  # First what is missing: all views share that work.
                m, distance, log_more = missing, whole, log_root
                for j in range(d):
                    absent = np.isnan(readings[row, j])
                    if not (absent if view < 0 else not (absent or views[view, j])):
                        continue
                    hidden[m], rest, pivot = j, pull[j], precision[j, j]
                    for a in range(m):
                        entry = precision[j, hidden[a]]
                        for b in range(a):
                            entry -= factor[m, b] * factor[a, b]
                        factor[m, a] = entry = entry / factor[a, a]
                        rest, pivot = rest - entry * solved[a], pivot - entry**2
                    factor[m, m] = np.sqrt(pivot)
                    solved[m] = rest / factor[m, m]
                    distance, log_more = distance - solved[m] ** 2, log_more + np.log(factor[m, m])
                    m += 1
                if view < 0:
                    missing, whole, log_root = m, distance, log_more
                else:
                    tail = (FREEDOM + d - m) / 2 * np.log1p(max(distance, 0.0) / FREEDOM)
                    result[row, view, k] = constant[d - m] - log_more - tail
            distances[row, k] = whole
    return result, distances


def _mean(values: np.ndarray, default: np.ndarray | float) -> np.ndarray:
    """The mean of each column's values that are present, or the default if none is."""
    count = np.sum(~np.isnan(values), axis=0)
    return np.where(count > 0, np.nansum(values, axis=0, dtype=float) / count.clip(1), default)


def _scatter(residuals: np.ndarray) -> np.ndarray:
    """The covariance of residuals (rows, attributes) with gaps; never indefinite."""
    scaled = np.nan_to_num(residuals) / np.sqrt(np.sum(~np.isnan(residuals), axis=0).clip(1))
    return scaled.T @ scaled


class Discriminant:
    """Student densities with covariances drawn toward the pooled one, and that to its diagonal."""

    def __init__(self, readings: np.ndarray, y: np.ndarray) -> None:
        counts, centre = np.bincount(y), _mean(readings, 0.0)
        means = np.array([_mean(readings[y == k], centre) for k in range(len(counts))])
        variance = _mean((readings - centre) ** 2, 0.0)
        variance[variance == 0] = 1
        parting = np.average((means - centre) ** 2, axis=0, weights=counts) / variance
        self.attributes = np.sort(np.argsort(-parting.round(9), kind="stable")[:WIDEST])
        self.means = np.ascontiguousarray(means[:, self.attributes])
        residuals = readings[:, self.attributes] - self.means[y]
        d, pooled = len(self.attributes), _scatter(residuals)
        shrinkage = min(0.9, d / len(y))
        floor = (1e-3 + 1 / len(y) ** 2) * variance[self.attributes]
        pooled = (1 - shrinkage) * pooled + np.diag(shrinkage * np.diag(pooled) + floor)
        covariances = []
        for k in range(len(counts)):
            own = residuals[y == k]
            rows = np.sum(~np.isnan(own), axis=0).min(initial=len(own))
            trust = rows / (rows + 3 * d)
            covariances.append(trust * _scatter(own) + (1 - trust) * pooled + np.diag(floor))
        self.precisions = np.linalg.inv(covariances)
        self.log_weights = np.log(counts) - np.linalg.slogdet(covariances)[1] / 2
        self._set_bars(readings, y)

    def _set_bars(self, readings: np.ndarray, y: np.ndarray) -> None:
        """Learn each attribute's range and codes, and the surprise and distance that are usual."""
        modelled = readings[:, self.attributes]
        low, high = np.fmin.reduce(modelled), np.fmax.reduce(modelled)
        self.range = low - (high - low) / 20, high + (high - low) / 20
        self.codes = np.full((CODES, len(low)), np.nan, readings.dtype)
        for j, column in enumerate(modelled.T):
            if len(values := np.unique(column[~np.isnan(column)])) <= CODES:
                self.codes[: len(values), j] = values
        surprise = pd.DataFrame(self.surprise(readings))  # whose quantiles skip what is missing
        inside = surprise.groupby(y).quantile(INSIDE[0]).max().to_numpy() + INSIDE[1]
        self.bars = inside, surprise.quantile(OUTSIDE[0]).to_numpy() + OUTSIDE[1]
        distance = self.distance(readings).clip(min=2)  # about the 99th percentile of normal rows
        self.remote = max(REMOTE * np.quantile(distance, 0.99), distance.max())

    def _chunks(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.array_split(rows, 1 + len(rows) * self.means.size // _CHUNK)

    def _log_joint(self, readings: np.ndarray, views: np.ndarray) -> np.ndarray:
        modelled, views = map(np.ascontiguousarray, (readings[:, self.attributes], views))
        return _log_densities(modelled, views, self.means, self.precisions)[0] + self.log_weights

    def probabilities(self, readings: np.ndarray, views: np.ndarray) -> np.ndarray:
        """Posteriors (rows, views, classes), each from the attributes that its view marks."""
        return softmax(self._log_joint(readings, views[:, self.attributes]), axis=-1)

    def surprise(self, readings: np.ndarray) -> np.ndarray:
        """-log p(reading | the row's other readings), or NaN: (rows, modelled attributes)."""
        d = len(self.attributes)
        views = ~np.eye(d + 1, d, dtype=bool)  # all but one attribute in turn, then all
        joint = (self._log_joint(part, views) for part in self._chunks(readings))
        density = np.concatenate([logsumexp(part, axis=-1) for part in joint])
        missing = np.isnan(readings[:, self.attributes])
        return np.where(missing, np.nan, density[:, :-1] - density[:, -1:])

    def _measurements(self, readings: np.ndarray) -> np.ndarray:
        """The modelled readings, with NaN for each code that training has shown, however rarely."""
        modelled = np.ascontiguousarray(readings[:, self.attributes])
        return np.where((modelled[:, None] == self.codes).any(axis=1), np.nan, modelled)

    def distance(self, readings: np.ndarray) -> np.ndarray:
        """Each row's squared Mahalanobis distance from the nearest class, per measurement."""
        measured, views = self._measurements(readings), np.empty((0, len(self.attributes)), bool)
        parts = self._chunks(measured)
        found = (_log_densities(part, views, self.means, self.precisions) for part in parts)
        nearest = np.concatenate([distances.min(axis=1) for _, distances in found])
        return (FREEDOM + nearest) / (FREEDOM + np.sum(~np.isnan(measured), axis=1))

    def screened(self, readings: np.ndarray) -> np.ndarray:
        """The readings with the atypical ones made missing, the worst of a row first.

        A row loses them all if most of its measurements, and more than one, are atypical, or if
        what is left is far from every class.
        """
        kept, rows = readings.copy(), np.arange(len(readings))
        for turn in range(max(ROUNDS, len(self.attributes) // 3)):
            measured = self._measurements(kept[rows])
            inside = (self.range[0] <= measured) & (measured <= self.range[1])
            excess = self.surprise(kept[rows]) - np.where(inside, *self.bars)
            excess = np.where(
                np.isnan(measured) | inside & (turn >= ROUNDS), 0, np.nan_to_num(excess)
            )
            doubted = (excess > 0).any(axis=1) & (np.sum(~np.isnan(kept[rows]), axis=1) > 1)
            if not doubted.any():
                break
            rows = rows[doubted]
            kept[rows, self.attributes[excess[doubted].argmax(axis=1)]] = np.nan
        before, left = (np.sum(~np.isnan(self._measurements(r)), axis=1) for r in (readings, kept))
        kept[(before - left > left.clip(1)) | (self.distance(kept) > self.remote)] = np.nan
        return kept
