"""The two rankings from their definitions, and random tables with every kind of cell.

It builds on the paper's literal form, and shares no sweep, closed form or contour with the library.
"""

from statistics import median, median_low

import numpy as np
import pandas as pd
from scipy import stats

import evidential as ev
from evidential.core.dempster import dempster
from evidential.core.evidence import discount, plausibility
from evidential.ranking import definitions as literal
from evidential.ranking.problem import Problem

GRADES = ["VP", "P", "A", "G", "VG"]
WEIGHTS = {"price": 0.4, "time": 0.1, "service": 0.2, "quality": 0.3}
COST = ["price", "time"]


def rank(table, **options):
    """`ev.rank` on a made-up table, in which a row may look like a total or weights by chance."""
    return ev.rank(table, keep=[*map(str, table.index[:2000]), *map(str, table)], **options)


def number_cell(rng, kinds):
    """A positive cell. Small whole numbers make ties of distance and of expectation common."""
    x, d = int(rng.integers(10, 20)), int(rng.integers(1, 6))
    forms = [
        lambda: x,
        lambda: f"{x - d}-{x + d}",
        lambda: f"30%: {x}; 70%: {x - d} to {x}",
        lambda: f"{x - d} or {x + d}",
        lambda: rng.integers(8, 22, size=d),
        lambda: pd.Interval(x, x + d),
        lambda: None,
        lambda: f"normal({x}, {d}) in 5-25",
        lambda: f"exponential({d}) in {x}-30",
        lambda: f"triangular({x - d}, {x}, 22)",
        lambda: stats.gamma(d, loc=x),
    ]
    return forms[rng.integers(kinds)]()


def grade_cell(rng):
    low, high = (GRADES[i] for i in sorted(rng.choice(5, 2, replace=False)))
    forms = [low, high, f"{low}-{high}", f"{low} or {high}", f"70%: {low} or A; 30%: {high}", ""]
    return forms[rng.integers(len(forms))]


def random_table(seed, rows, kinds=11):
    """The first 7 kinds of number are quick to make; the others are densities."""
    rng = np.random.default_rng(seed)
    cells = [
        [number_cell(rng, kinds), number_cell(rng, kinds), grade_cell(rng), grade_cell(rng)]
        for _ in range(rows)
    ]
    return pd.DataFrame(cells, [f"r{row}" for row in range(rows)], list(WEIGHTS), dtype=object)


def tiers(criterion, rows, k_range):
    """Algorithm 1 on the sorted values; overlapping clusters are redrawn around their means."""
    mean = criterion.expectation

    def key(row):
        itself = literal.distances(criterion, [row])[0, 0]
        pieces, _ = criterion.values.gather(criterion.codes[[row]])
        low, high = (pieces[:, 1:] - mean[row]).T
        skew = pieces[:, 0] @ ((low + high) * (low**2 + high**2))
        return mean[row], round(itself, 9), *criterion.values.span[criterion.codes[row]], skew

    clusters = literal.partition(criterion, sorted(rows, key=key), 0, k_range)
    spans = np.array(sorted((mean[cluster].min(), mean[cluster].max()) for cluster in clusters))
    if (spans[1:, 0] > spans[:-1, 1]).all():
        return clusters
    centres = np.array([mean[cluster].mean() for cluster in clusters])
    nearest = abs(mean[rows, None] - centres).round(9).argmin(axis=1)
    return [np.array(rows)[nearest == label].tolist() for label in set(nearest)]


def informative(problem):
    kept = [j for j, criterion in enumerate(problem.criteria) if np.ptp(criterion.expectation)]
    weights = problem.weights[kept] / problem.weights[kept].sum()
    return Problem(problem.names, tuple(problem.criteria[j] for j in kept), weights)


def plausibilities(problem, rows, k_range):
    """Pl of rising rows from listed focal sets; each row is a cluster if k_range is None."""
    partitions = []
    for criterion in problem.criteria:
        if np.ptp(criterion.expectation[rows]) == 0:
            partitions.append([rows])
        else:
            partitions.append(tiers(criterion, rows, k_range) if k_range else [[r] for r in rows])
    sources = literal.mass_functions(problem, partitions)
    return plausibility(dempster(discount(sources, problem.weights)))


def order(problem, rows, k_range):
    """Groups of tied rows, best first."""
    if len(rows) == 1:
        return [rows]
    ties = literal.descending(rows, plausibilities(problem, rows, k_range))
    if len(ties) == 1:
        return order(problem, rows, None) if k_range else ties
    return [part for tie in ties for part in order(problem, tie, k_range)]


def default_scores(numbers, weights, cost):
    """The default's formula on numbers (rows, criteria) that are positive, or NaN for a blank."""
    goodness = np.nan_to_num(np.where(cost, -numbers, numbers), nan=-np.inf)
    front = {
        tuple(row)
        for row in goodness
        if not any((other >= row).all() and (other > row).any() for other in goodness)
    }
    scores = np.zeros(len(numbers))
    for j, x in enumerate(numbers.T):
        known = [row[j] for row in front if np.isfinite(row[j])]
        known += [median_low(known)] * (len(front) - len(known))
        sizes = sorted(map(abs, known), reverse=True)
        m = sizes[(len(sizes) + 1) // 4]
        good = -x if cost[j] else x
        d = np.nan_to_num(good, nan=np.nanmin(good)) - median(known)
        scores += weights[j] * (1 / 2 + d / (2 * (abs(d) + m)))
    return scores
