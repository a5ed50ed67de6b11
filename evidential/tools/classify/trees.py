"""Groves of extremely randomised trees, which go down both branches where a reading is missing."""

from typing import NamedTuple

import numpy as np

from evidential.core.compiling import compiled

FINEST = 5000  # A node with 1 / FINEST of the rows or fewer is not cut, which bounds memory.
FAINT = 1 / 256  # A path with less weight takes only the fuller branch, which bounds time.
PILOT_TREES = 12  # enough to find the useful attributes, and cheap beside a model's 192

# A node cuts an `attribute` at `cut`. Its children are `child` and `child + 1`, and `share` of its
# rows went to the first. Two marks can stand in place of the attribute:
LEAF = -1  # The node's rows are of one class, which `child` holds.
MIXED = -2  # They are not, but cannot be cut. The first child takes one class, the second the rest.
NODE = np.dtype([("attribute", "i4"), ("child", "i4"), ("cut", "f4"), ("share", "f4")])


class Grove(NamedTuple):
    """A few trees on the same attributes."""

    trees: list[np.ndarray]  # each an array of NODE, with its root first
    classes: int
    merit: np.ndarray  # (attributes,): the summed squared gains of the cuts on each

    def probabilities(self, readings: np.ndarray) -> np.ndarray:
        """The trees' mean class shares (rows, classes) for readings (rows, attributes)."""
        votes = np.zeros((len(readings), self.classes))
        for nodes in self.trees:
            _vote(nodes, readings, votes)
        return votes / len(self.trees)


class Search(NamedTuple):
    """What the search for a node's cut draws on, and the space in which it works."""

    columns: np.ndarray  # (attributes, rows)
    urn: np.ndarray  # each attribute's number, once for each of its tickets
    tries: int  # random cuts to compare at each node
    values: np.ndarray  # (rows,): work space for one attribute's readings
    counts: np.ndarray  # (3, classes): work space for the rows missing, below and above a cut


def grow(columns: np.ndarray, y: np.ndarray, tickets: np.ndarray, trees: int, seed: int) -> Grove:
    """Grow trees on `columns` (attributes, rows), in single precision.

    Each node tries 2 sqrt(d) cuts, on attributes drawn from an urn that holds their `tickets`.
    """
    classes = int(y.max()) + 1
    search = Search(
        columns,
        urn=np.repeat(np.arange(len(columns)), tickets),
        tries=round(2 * np.count_nonzero(tickets) ** 0.5),
        values=np.empty(len(y), np.float32),
        counts=np.empty((3, classes), np.int64),
    )
    merit = np.zeros(len(columns))
    return Grove(_trees(search, y, trees, merit, np.random.default_rng(seed)), classes, merit)


def tickets_by_merit(columns: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """A ticket for each attribute, and as many again shared by their merit in some pilot trees."""
    merit = grow(columns, y, np.ones(len(columns), int), PILOT_TREES, seed).merit
    return 1 + np.round(len(merit) * merit / (merit.sum() or 1)).astype(int)


@compiled
def _trees(
    search: Search, y: np.ndarray, count: int, merit: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Several trees in one call, since handing `rng` to compiled code costs as much as a tree."""
    return [_tree(search, y.copy(), merit, rng) for _ in range(count)]


@compiled
def _tree(search: Search, y: np.ndarray, merit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One tree's nodes. Its cuts' squared gains are added to `merit`, and y is reordered."""
    nodes, size = np.empty(2 * len(y), NODE), 1
    order = np.arange(len(y))  # Each node owns a stretch of this order, and the same stretch of y.
    pending = [(0, 0, len(y), True)]
    while pending:
        index, start, stop, may_cut = pending.pop()
        node, rows, labels = nodes[index], order[start:stop], y[start:stop]
        lowest, highest = _ends(labels)
        if lowest == highest:
            node.attribute, node.child, node.cut, node.share = LEAF, lowest, 0, 1
            continue
        attribute, cut, gain = MIXED, 0.0, 0.0
        if may_cut and len(rows) * FINEST > len(y):
            attribute, cut, gain = _best_cut(search, rows, labels, rng)
        if attribute == MIXED:
            first = _part_by_class(rows, labels, lowest)
        else:
            first = _part_by_cut(rows, labels, search.columns[attribute], cut, rng)
            merit[attribute] += gain**2
        node.attribute, node.child, node.cut, node.share = attribute, size, cut, first / len(rows)
        pending.append((size, start, start + first, attribute != MIXED))
        pending.append((size + 1, start + first, stop, attribute != MIXED))
        size += 2
    return nodes[:size].copy()


@compiled
def _best_cut(
    search: Search, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[int, float, float]:
    """Attribute, place and gain of the best of some random cuts; MIXED if no attribute varies."""
    columns, urn, tries, values, counts = search
    values = values[: len(rows)]
    best = MIXED, 0.0, -1.0
    for drawn in range(len(urn)):
        _swap(urn, drawn, drawn + _below(len(urn) - drawn, rng))  # so no ticket is drawn twice
        attribute = urn[drawn]
        low, high = _gather(columns[attribute], rows, values)
        if low >= high:
            continue
        cut = _random_cut(values, low, high, rng)
        gain = _gain(values, labels, cut, counts)
        if gain > best[2]:
            best = attribute, cut, gain
        tries -= 1
        if tries == 0:
            break
    return best


@compiled
def _gather(column: np.ndarray, rows: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """Copy the rows' readings into `values`, and return the least and the greatest present."""
    low, high = np.inf, -np.inf
    for i in range(len(rows)):
        value = values[i] = column[rows[i]]
        low = value if value < low else low  # A comparison with NaN is false.
        high = value if value > high else high
    return low, high


@compiled
def _random_cut(values: np.ndarray, low: float, high: float, rng: np.random.Generator) -> float:
    """A cut anywhere from `low` to `high` or, as often, between two random rows' readings."""
    one, other = values[_below(len(values), rng)], values[_below(len(values), rng)]
    if rng.random() < 0.5 or not abs(one - other) > 0:  # also if either is missing
        one, other = low, high
    cut: float = np.float32(one + (other - one) * rng.random()).item()
    return cut if cut < high else low  # Rounding must leave a row above the cut.


@compiled
def _gain(values: np.ndarray, labels: np.ndarray, cut: float, counts: np.ndarray) -> float:
    """How far a cut lowers the Gini impurity of the rows with a reading, times their number."""
    counts[:] = 0
    for i in range(len(values)):
        side = (values[i] <= cut) + 2 * (values[i] > cut)  # 0 if missing; an `if` is far slower
        counts[side, labels[i]] += 1
    below = above = below_squares = above_squares = squares = 0
    for k in range(counts.shape[1]):
        below += counts[1, k]
        above += counts[2, k]
        below_squares += counts[1, k] ** 2
        above_squares += counts[2, k] ** 2
        squares += (counts[1, k] + counts[2, k]) ** 2
    return below_squares / below + above_squares / above - squares / (below + above)


@compiled
def _part_by_cut(
    rows: np.ndarray, labels: np.ndarray, column: np.ndarray, cut: float, rng: np.random.Generator
) -> int:
    """Move the rows below the cut to the front, and count them."""
    first = 0
    for i in range(len(rows)):
        value = column[rows[i]]
        while np.isnan(value):  # Follow a random row that has the reading.
            value = column[rows[_below(len(rows), rng)]]
        if value <= cut:
            _swap(rows, i, first)
            _swap(labels, i, first)
            first += 1
    return first


@compiled
def _part_by_class(rows: np.ndarray, labels: np.ndarray, label: int) -> int:
    """Move the rows of one class to the front, and count them."""
    first = 0
    for i in range(len(rows)):
        if labels[i] == label:
            _swap(rows, i, first)
            _swap(labels, i, first)
            first += 1
    return first


@compiled
def _ends(labels: np.ndarray) -> tuple[int, int]:
    lowest = highest = labels[0]
    for label in labels:
        lowest, highest = min(lowest, label), max(highest, label)
    return lowest, highest


@compiled
def _below(limit: int, rng: np.random.Generator) -> int:
    """A random whole number from 0 to `limit` - 1."""
    return int(rng.random() * limit)


@compiled
def _swap(array: np.ndarray, i: int, j: int) -> None:
    array[i], array[j] = array[j], array[i]


@compiled
def _vote(nodes: np.ndarray, readings: np.ndarray, votes: np.ndarray) -> None:
    """Add one tree's class shares for each row to `votes` (rows, classes)."""
    pending = [(0, 1.0)]  # branches still to follow, with their weights, above the next row's root
    for row in range(len(readings)):
        index, weight = pending[0]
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
