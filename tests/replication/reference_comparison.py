"""The comparison methods that pymcdm lacks, written plainly from their definitions."""

import math
from collections import defaultdict
from itertools import permutations, product

import numpy as np


def crisp_problems(count=25):
    """Random (values, weights, cost) on which to compare a method with its reference."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        n, m = rng.integers(4, 9), rng.integers(2, 6)
        yield rng.uniform(1, 100, (n, m)), rng.dirichlet(np.ones(m)), np.arange(m) % 2 == 0


def criterion_masses(preferences, weight, root):
    """{set of rows: mass} for one criterion."""
    levels = {a for a in preferences if not math.isnan(a)}
    masses = defaultdict(float)
    for level in levels:
        masses[frozenset(i for i, a in enumerate(preferences) if a == level)] += level * weight
    masses[frozenset(range(len(preferences)))] += math.sqrt(len(levels)) if root else 1
    return {focal: mass / sum(masses.values()) for focal, mass in masses.items()}


def combined_masses(preferences, weights, root):
    """Dempster's rule over every choice of one focal set a criterion."""
    criteria = [criterion_masses(a, w, root) for a, w in zip(preferences.T, weights, strict=True)]
    masses = defaultdict(float)
    for picks in product(*(criterion.items() for criterion in criteria)):
        common = frozenset.intersection(*(focal for focal, _ in picks))
        if common:
            masses[common] += math.prod(mass for _, mass in picks)
    return {focal: mass / sum(masses.values()) for focal, mass in masses.items()}


def intervals(masses, n):
    """[Bel, Pl] of each row."""
    return [
        (masses.get(frozenset([i]), 0), sum(m for focal, m in masses.items() if i in focal))
        for i in range(n)
    ]


def ambiguity(masses, n):
    return sum(mass * math.log(len(focal)) for focal, mass in masses.items()) / math.log(n)


def degree_of_preference(x, y):
    """Of the interval x over the interval y; above 0.5, x is preferred."""
    return (max(0, x[1] - y[0]) - max(0, x[0] - y[1])) / (x[1] - x[0] + y[1] - y[0])


def electre(values, weights, cost):
    """ELECTRE I with the mean indices as thresholds: wins less losses."""
    n, m = values.shape
    lengths = [math.hypot(*values[:, j]) * (-1 if cost[j] else 1) for j in range(m)]
    v = [[weights[j] * values[i, j] / lengths[j] for j in range(m)] for i in range(n)]
    concordance, discordance = {}, {}
    for x, y in permutations(range(n), 2):
        behind = [v[y][j] - v[x][j] for j in range(m)]
        concordance[x, y] = sum(w for w, gap in zip(weights, behind, strict=True) if gap <= 0)
        discordance[x, y] = max(0, *behind) / max(map(abs, behind)) if any(behind) else 0
    c, d = (sum(index.values()) / len(index) for index in (concordance, discordance))
    scores = [0] * n
    for x, y in concordance:
        if concordance[x, y] >= c - 1e-12 and discordance[x, y] <= d + 1e-12:
            scores[x] += 1
            scores[y] -= 1
    return scores
