"""The ranking paper's method without a distance matrix or a list of focal sets (Section 4).

Distances. Let S be the sum of the distribution functions of N values whose expectations sum to T,
A the integral of S, and B that of A. The distances (Definition 7) from a value X to all N sum to
2 E[A(X)] - N E[X] + T, and over a uniform piece E[A] is a difference of B. So one sweep over the
sorted end points, the events, gives every value's sum.

Masses. r(x, y) = E[x] E[1/y] (Definition 8), so the judgment matrix has rank one, and its leading
eigenvector is each cluster's geometric mean of E[x], or the reciprocal for a cost.

Combination. Pl(i) = q(i) / Z, where q(i) is the product over criteria of 1 - w + w m(i), and m(i)
is the mass of row i's tier. Z is the chance that some row lies in every pick, when each criterion
picks a tier (chance w m) or the whole frame (chance 1 - w). Z never affects the order.
"""

import math
from functools import partial, reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from evidential.core.compiling import compiled
from evidential.core.jobs import CORES, in_threads
from evidential.errors import LimitError
from evidential.ranking.problem import Criterion, Problem
from evidential.ranking.ratios import log_ratios
from evidential.ranking.values import NOISE, Values
from evidential.tools.rank.score import Ranker, ranked, runs, where_unequal

MAX_WORK = 2e9  # pieces times the sum of the k tried: about a quarter of an hour
MAX_PAIRS = 4_000_000  # of a pick and a row in it, in the exact normaliser; past this, sample
DRAWS = 100_000
MAX_ITERATIONS = 100
LARGE = 20_000  # with more distinct values than this, each k is tried for a few iterations only,
TRIAL_ITERATIONS = 10  # and only the best is run to the end
THREAD_PIECES = 5_000  # more are clustered in threads, which leaves this one free for Ctrl-C
TOLERANCE = 1e-11  # of a group's range: closer distances are equal, and the first is taken
NARROW = 1e-7  # of a group's range: a narrower piece is a point, as the sweep would lose digits


class Clustering(Ranker):
    """Tiers and masses (criteria `used`, rows), from which any weights give an order."""

    def __init__(self, problem: Problem, k_range: tuple[int, int]) -> None:
        super().__init__(problem)
        self.k_range = k_range
        tried = sum(range(k_range[0], min(k_range[1], self.rows) + 1))
        if (work := tried * sum(len(c.values.pieces) for c in self.criteria)) > MAX_WORK:
            raise LimitError(
                f"clustering this table is {work / MAX_WORK:.1f} times the work that is allowed; "
                "lower k_max, or use the method 'unclustered'"
            )
        self.columns = [_Column(criterion, k_range) for criterion in self.criteria]
        self.tiers, self.masses = self._cluster(np.arange(self.rows), np.zeros(self.rows, np.int64))
        self.parts = log_parts(self.masses, self.weights)

    def ranks(self, weights: np.ndarray, top: int | None = None) -> np.ndarray:
        """Ranks from 1. Tied rows are clustered on their own (Section 4.3), then taken singly."""

        def again(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
            if len(rows) == self.rows and (group == 1).all():  # that clustering has been done
                return np.zeros(len(rows))
            return log_parts(self._cluster(rows, group)[1], weights).sum(axis=0)

        def singly(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
            masses = [_masses(column.logs[column.place[rows]], group) for column in self.columns]
            return log_parts(np.reshape(masses, (-1, len(rows))), weights).sum(axis=0)

        return ranked(log_parts(self.masses, weights).sum(axis=0), [again, singly], top)

    def ranks_if(self, outcomes: dict, weights: np.ndarray, top: int) -> np.ndarray:
        """The ranks if some criteria held other numbers, which are clustered afresh."""
        if not outcomes:
            return self.ranks(weights, top)
        drawn = {j: self.criteria[j].with_numbers(x) for j, x in outcomes.items()}
        criteria = tuple(drawn.get(j, criterion) for j, criterion in enumerate(self.criteria))
        other = Clustering(Problem(self.problem.names, criteria, weights), self.k_range)
        return other.ranks(other.weights, top)

    def plausibility(self) -> tuple[np.ndarray, float]:
        """Pl of each row, and the relative standard error of Z, which is 0 unless Z was sampled."""
        speaks = self.masses.any(axis=1)
        tiers, weights = self.tiers[speaks], self.weights[speaks]
        picked = weights[:, None] * self.masses[speaks]
        contour = np.prod(picked + (1 - weights)[:, None], axis=0)
        rows = np.unique(tiers, axis=1, return_index=True)[1]  # one row of each kind
        normaliser, error = _exact_normaliser(tiers[:, rows], picked[:, rows], weights), 0.0
        if normaliser is None:
            normaliser = _sampled_normaliser(tiers[:, rows], picked[:, rows], weights)
            misses = max(1 - normaliser, 1 / DRAWS)  # a sample without a miss is still a sample
            error = float(np.sqrt(misses / (normaliser * DRAWS)))
        return np.minimum(contour / normaliser, 1), error

    def _cluster(self, rows: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        stop, pieces = np.zeros(1, dtype=bool), sum(len(c.values.pieces) for c in self.criteria)
        work = partial(_Column.tiers, rows=rows, group=group, stop=stop)
        if pieces * len(rows) < THREAD_PIECES * self.rows:
            found = list(map(work, self.columns))
        else:
            self.columns[0].tiers(rows[:1], group[:1], stop)  # compiles where Ctrl-C can reach it
            try:
                label = f"Clustering {len(rows):,} rows"
                found = in_threads(work, self.columns, min(CORES, 4), label, 1)
            finally:
                stop[0] = True
        tiers, masses = (np.reshape([pair[i] for pair in found], (-1, len(rows))) for i in (0, 1))
        return tiers.astype(np.int64), masses


def _masses(logs: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Masses in proportion to exp(logs) in each group; 0, or vacuous, where all are equal."""
    starts, lengths = runs(group)
    ratios = np.exp(logs - np.maximum.reduceat(logs, starts).repeat(lengths))
    return where_unequal(ratios, group) / np.add.reduceat(ratios, starts).repeat(lengths)


def log_parts(masses: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """log(1 + m w / (1 - w)), each criterion's part in each row's log Pl, but for a constant.

    Unlike Pl, it keeps its digits when a million rows share the mass, or w is nearly 1.
    """
    others = np.where(weights > 0.5, math.fsum(weights[weights <= 0.5]), 1 - weights)
    return np.log1p((weights / np.maximum(others, 1e-30))[:, None] * masses)


def _exact_normaliser(tiers: np.ndarray, picked: np.ndarray, weights: np.ndarray) -> float | None:
    """Z, by following the picks criterion by criterion; None if they grow too many.

    Once a pick holds a single row, its chance of lasting is that row's remaining contour.
    """
    row = np.arange(tiers.shape[1])
    pick, chance, total = np.zeros_like(row), np.ones(len(row)), 0.0
    remaining = np.cumprod((picked + (1 - weights)[:, None])[::-1], axis=0)[::-1]
    for tier, tier_chance, weight, rest in zip(tiers, picked, weights, remaining, strict=True):
        alone = np.bincount(pick)[pick] == 1
        total += chance[alone] @ rest[row[alone]]
        row, pick, chance = row[~alone], pick[~alone], chance[~alone]
        if 2 * len(row) > MAX_PAIRS:
            return None
        pick = pick * (tier.max() + 2)
        pick = np.r_[pick, pick + 1 + tier[row]]
        pick = np.cumsum(np.bincount(pick) > 0)[pick] - 1
        chance = np.r_[chance * (1 - weight), chance * tier_chance[row]]
        row = np.r_[row, row]
    return float(total + (chance / np.bincount(pick)[pick]).sum())


def _sampled_normaliser(tiers: np.ndarray, picked: np.ndarray, weights: np.ndarray) -> float:
    """Z, as the share of seeded random picks whose sets of rows, held as bits, intersect."""
    rng = np.random.default_rng(0)
    picks: list[list[int]] = [[] for _ in range(DRAWS)]
    for j in np.lexsort((picked.min(axis=1), picked.max(axis=1), weights)):
        labels, rows = np.unique(tiers[j], return_index=True)
        members = [int.from_bytes(np.packbits(tiers[j] == label).tobytes()) for label in labels]
        drawn = np.searchsorted(np.cumsum(picked[j, rows]), rng.random(DRAWS))
        for draw in np.flatnonzero(drawn < len(labels)).tolist():
            picks[draw].append(members[drawn[draw]])
    return sum(len(sets) < 2 or reduce(and_, sets) != 0 for sets in picks) / DRAWS


class Sweep(NamedTuple):
    """Values in rising order of expectation, as the kernels take them."""

    events: np.ndarray  # (events, 3): position, jump of the distribution function, change of slope
    owner: np.ndarray  # (events,): whose end point it is
    mean: np.ndarray  # (values,)
    radius: np.ndarray  # (values,): half the width of a lone piece, or NaN for several
    stop: np.ndarray  # (1,): set by another thread to abandon the work


class _Column:
    """Clusters one criterion, taking its values in an order that owes nothing to the rows."""

    def __init__(self, criterion: Criterion, k_range: tuple[int, int]) -> None:
        self.values, self.k_range = criterion.values, k_range
        self.order = _canonical_order(criterion.values)
        self.place = np.argsort(self.order)[criterion.codes]
        self.logs = np.zeros(len(self.order))
        self.logs[self.place] = log_ratios(criterion.expectation, criterion.cost)

    def tiers(
        self, rows: np.ndarray, group: np.ndarray, stop: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's tier within its group, and that tier's mass (Definition 10).

        Tiers are numbered through all groups, by rising expectation. A lone tier has mass 0.
        """
        keys, entry, count = np.unique(
            group * len(self.order) + self.place[rows], return_inverse=True, return_counts=True
        )
        group, place = np.divmod(keys, len(self.order))
        count = count.astype(float)
        bounds, tolerance, sweep = _events(self.values, self.order[place], runs(group)[0], stop)
        first = _cluster_groups(bounds, tolerance, count, sweep, *self.k_range)
        starts = np.flatnonzero(first)
        size = np.add.reduceat(count, starts)
        logs = np.add.reduceat(count * self.logs[place], starts) / size
        tier = (np.cumsum(first) - 1)[entry]
        return tier, _masses(logs, group[starts])[tier]


def _canonical_order(values: Values) -> np.ndarray:
    """Values by expectation, then distance to themselves, then span, then skew."""
    each = np.arange(len(values))
    if len(values.pieces) == len(values):
        return np.lexsort((np.ptp(values.span, axis=1), values.expectation))
    *_, sweep = _events(values, each, each[:1], np.zeros(1, dtype=bool))
    events, owner, mean = sweep[:3]
    to_itself, _ = _sums_within(each, len(each), np.ones(len(each)), sweep)
    offset = events[:, 0] - mean[owner]
    skew = np.bincount(owner, events[:, 1] * offset**3 - events[:, 2] * offset**4 / 4)
    keys = (skew, *values.span.T[::-1], to_itself.round(10), values.expectation)
    return np.lexsort(keys)


def _events(
    values: Values, chosen: np.ndarray, starts: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Sweep]:
    """The sorted end points of groups of values, each group scaled to run from 0 to 1.

    Returns the groups' bounds and tolerances too, as `_cluster_groups` takes them.
    """
    pieces, owner = values.gather(chosen)
    group = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(chosen)))
    first_piece = np.searchsorted(owner, starts)
    least = np.minimum.reduceat(pieces[:, 1], first_piece)
    most = np.maximum.reduceat(pieces[:, 2], first_piece)
    size = np.where(most > least, most - least, 1)
    tolerance = TOLERANCE + NOISE / 10 * np.maximum(abs(least), abs(most)) / size
    mean = (values.expectation[chosen] - least[group]) / size[group]

    within = group[owner]
    low, high = ((pieces[:, side] - least[within]) / size[within] for side in (1, 2))
    radius = np.where(np.bincount(owner) == 1, np.bincount(owner, (high - low) / 2), np.nan)
    wide = high - low > NARROW
    bend = np.divide(pieces[:, 0], high - low, out=np.zeros(len(low)), where=wide)
    position = np.r_[np.where(wide, low, (low + high) / 2), high[wide]]
    owner, within = np.r_[owner, owner[wide]], np.r_[within, within[wide]]
    jump = np.r_[np.where(wide, 0, pieces[:, 0]), np.zeros(wide.sum())]
    order = np.argsort(within + 1j * position, kind="stable")
    events = np.column_stack([position, jump, np.r_[bend, -bend[wide]]])[order]
    event_starts = np.searchsorted(within[order], np.arange(len(starts) + 1))
    bounds = np.column_stack([np.r_[starts, len(chosen)], event_starts])
    owner = (owner - starts[within])[order].astype(np.uint32)
    return bounds, tolerance, Sweep(events, owner, mean, radius, stop)


@compiled
def _sums_to(members: np.ndarray, group: Sweep, out: np.ndarray) -> None:
    """Each value's summed distance to a group that holds members[v] copies of value v."""
    events, owner, mean, _, _ = group
    size = total = 0.0
    for v in range(len(mean)):
        size += members[v]
        total += members[v] * mean[v]
    for v in range(len(mean)):
        out[v] = total - size * mean[v]
    last = slope = s = a = b = 0.0
    for e in range(len(owner)):
        v, step, jump, bend = owner[e], events[e, 0] - last, events[e, 1], events[e, 2]
        rise = step * slope
        b += step * (a + step * (s * 0.5 + rise * (1 / 6)))
        a += step * (s + rise * 0.5)
        s += rise + members[v] * jump
        slope += members[v] * bend
        last = events[e, 0]
        out[v] += 2 * (jump * a - bend * b)


@compiled
def _sums_within(
    labels: np.ndarray, clusters: int, count: np.ndarray, group: Sweep
) -> tuple[np.ndarray, np.ndarray]:
    """Each value's summed distance to its own cluster, itself included, and the clusters' sizes."""
    events, owner, mean, _, _ = group
    state = np.zeros((clusters, 7))  # last position, slope, S, A, B, N, T
    out = np.empty(len(mean))
    for v in range(len(mean)):
        state[labels[v], 5] += count[v]
        state[labels[v], 6] += count[v] * mean[v]
    for v in range(len(mean)):
        out[v] = state[labels[v], 6] - state[labels[v], 5] * mean[v]
    for e in range(len(owner)):
        v, jump, bend = owner[e], events[e, 1], events[e, 2]
        c = labels[v]
        step, slope, s, a = events[e, 0] - state[c, 0], state[c, 1], state[c, 2], state[c, 3]
        rise = step * slope
        b = state[c, 4] + step * (a + step * (s * 0.5 + rise * (1 / 6)))
        a += step * (s + rise * 0.5)
        state[c, 0], state[c, 1] = events[e, 0], slope + count[v] * bend
        state[c, 2], state[c, 3], state[c, 4] = s + rise + count[v] * jump, a, b
        out[v] += 2 * (jump * a - bend * b)
    return out, state[:, 5].copy()


@compiled(error_model="numpy")
def _distances_to(medoid: int, group: Sweep, out: np.ndarray) -> None:
    """Each value's distance to one: in closed form among numbers and intervals, else by a sweep."""
    mean, radius = group.mean, group.radius
    centre, reach, mixtures = mean[medoid], radius[medoid], 0
    for v in range(len(mean)):
        d, a, b = abs(mean[v] - centre), max(radius[v], reach), min(radius[v], reach)
        overlap = max(a + b - d, 0.0)
        nested = d < a - b
        excess = (a - d) * (a - d) + b * b * (1 / 3) if nested else overlap * overlap * overlap
        out[v] = d + excess / (2 * a if nested else 12 * a * b + 1e-300)
        mixtures += radius[v] != radius[v]
    if mixtures:
        members = np.zeros(len(mean))
        members[medoid] = 1
        _sums_to(members, group, out)


@compiled
def _farthest_first(k: int, count: np.ndarray, group: Sweep, tol: float) -> np.ndarray:
    """Up to k starting medoids, from the first value on, each the farthest from those before."""
    n = len(count)
    medoids, distance = np.zeros(k, np.int64), np.empty(n)
    unused, gap = count.copy(), np.full(n, np.inf)
    for c in range(k):
        widest = 0.0
        for v in range(n):
            if unused[v] > 0 and gap[v] > widest + tol:
                medoids[c], widest = v, gap[v]
        if widest == 0 or (c > 0 and group.stop[0]):
            return medoids[:c]
        unused[medoids[c]] -= 1
        _distances_to(medoids[c], group, distance)
        for v in range(n):
            gap[v] = min(gap[v], distance[v])
    return medoids


@compiled
def _alternate(
    seeds: np.ndarray, iterations: int, count: np.ndarray, group: Sweep, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    """Assign and update until the medoids rest; returns the labels and the clusters' sizes."""
    k, n = len(seeds), len(count)
    medoids, central, sizes, least = seeds.copy(), seeds.copy(), np.ones(k), np.empty(k)
    labels, nearest, distance = np.zeros(n, np.int64), np.empty(n), np.empty(n)
    for _ in range(iterations):
        nearest[:] = np.inf
        for c in range(k):
            if group.stop[0]:
                return labels, sizes
            if sizes[c] > 0:  # a cluster that has emptied stays dropped
                _distances_to(medoids[c], group, distance)
                for v in range(n):
                    closer = distance[v] < nearest[v] - tol
                    labels[v] = c if closer else labels[v]
                    nearest[v] = distance[v] if closer else nearest[v]
        sums, sizes = _sums_within(labels, k, count, group)
        least[:], moved = np.inf, False
        for v in range(n):
            c = labels[v]
            if sums[v] < least[c] - tol * sizes[c]:
                central[c], least[c] = v, sums[v]
        for c in range(k):
            if central[c] != medoids[c]:
                medoids[c], moved = central[c], True
        if not moved:
            break
    return labels, sizes


@compiled
def _silhouette(
    labels: np.ndarray, sizes: np.ndarray, to_itself: np.ndarray, count: np.ndarray, group: Sweep
) -> float:
    """Eqs. 4-6; minus infinity for a single cluster."""
    n = len(count)
    a, b, members, sums = np.empty(n), np.full(n, np.inf), np.empty(n), np.empty(n)
    for c in range(len(sizes)):
        if sizes[c] > 0 and not group.stop[0]:
            for v in range(n):
                members[v] = count[v] if labels[v] == c else 0
            _sums_to(members, group, sums)
            for v in range(n):
                if labels[v] == c:
                    a[v] = (sums[v] - to_itself[v]) / sizes[c]
                else:
                    b[v] = min(b[v], sums[v] / sizes[c])
    if b[0] == np.inf:
        return -np.inf
    total = rows = 0.0
    for v in range(n):
        total += count[v] * (b[v] - a[v]) / max(a[v], b[v], 1e-300)
        rows += count[v]
    return total / rows


@compiled
def _separate(labels: np.ndarray, k: int, count: np.ndarray, mean: np.ndarray, tol: float) -> None:
    """If clusters overlap in expectation, move every value to the nearest cluster mean."""
    sizes, totals, overlap = np.zeros(k), np.zeros(k), False
    for v in range(len(mean)):
        c = labels[v]
        if v > 0 and c != labels[v - 1] and (sizes[c] > 0 or mean[v] == mean[v - 1]):
            overlap = True
        sizes[c] += count[v]
        totals[c] += count[v] * mean[v]
    for v in range(len(mean) if overlap else 0):
        nearest = np.inf
        for c in range(k):
            if sizes[c] > 0 and abs(mean[v] - totals[c] / sizes[c]) < nearest - tol:
                labels[v], nearest = c, abs(mean[v] - totals[c] / sizes[c])


@compiled
def _cluster_groups(
    bounds: np.ndarray,
    tolerance: np.ndarray,
    counts: np.ndarray,
    groups: Sweep,
    k_min: int,
    k_max: int,
) -> np.ndarray:
    """Cluster each group of values on its own, and mark the first value of every tier.

    bounds is (groups + 1, 2): where each group's values and events start.
    """
    events, owners, means, radii, stopped = groups
    first = np.zeros(len(means), np.bool_)
    for g in range(len(tolerance)):
        start, stop, tol = bounds[g, 0], bounds[g + 1, 0], tolerance[g]
        first[start] = True
        if means[start] == means[stop - 1] or stopped[0]:
            continue
        count, mean, n = counts[start:stop], means[start:stop], stop - start
        begin, end = bounds[g, 1], bounds[g + 1, 1]
        group = Sweep(events[begin:end], owners[begin:end], mean, radii[start:stop], stopped)
        to_itself, _ = _sums_within(np.arange(n), n, np.ones(n), group)
        seeds = _farthest_first(k_max, count, group, tol)
        trial = TRIAL_ITERATIONS if n > LARGE else MAX_ITERATIONS
        best, best_k, chosen = -np.inf, 1, np.zeros(n, np.int64)
        for k in range(min(k_min, len(seeds)), len(seeds) + 1):
            labels, sizes = _alternate(seeds[:k], trial, count, group, tol)
            score = _silhouette(labels, sizes, to_itself, count, group)
            if score > best + 10 * tol:
                best, best_k, chosen = score, k, labels
        if trial < MAX_ITERATIONS:
            chosen, _ = _alternate(seeds[:best_k], max(trial, MAX_ITERATIONS), count, group, tol)
        _separate(chosen, len(seeds), count, mean, tol)
        for v in range(1, n):
            first[start + v] = chosen[v] != chosen[v - 1]
    return first
