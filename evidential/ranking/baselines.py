"""Our readings of the seven methods that the ranking paper compares itself with (Table 8).

Each of the seven turns a problem into scores (alternatives,), higher being better. Throughout,
values and preferences are (alternatives, criteria), weights and cost (criteria,).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from evidential.errors import InputError, LimitError
from evidential.ranking.problem import Criterion, Problem
from evidential.ranking.ratios import log_ratios

Array = np.ndarray

ELECTRE_ROWS = 2_000
MOST_CRITERIA, MOST_WORK = 14, 2**26  # work is alternatives x subsets of the criteria
NOISE = 1e-12  # quantities of order 1 that differ by less than this differ by rounding alone
TIE = 1e-14  # the same for scores, relative to the largest


def _score(core: Callable[..., Array], values: Array, weights: Array, *cost: Array) -> Array:
    """Score on the columns that have weight and tell rows apart, and tie what rounding split."""
    used = (weights > 0) & (np.ptp(np.nan_to_num(values), axis=0) > 0)
    if not used.any():
        return np.ones(len(values))
    scores = core(values[:, used], weights[used] / weights[used].sum(), *(c[used] for c in cost))
    levels, level = np.unique(scores, return_inverse=True)
    new = np.r_[True, np.diff(levels) > TIE * np.abs(levels).max()]
    return levels[new][np.cumsum(new) - 1][level]


def on_expectations(core: Callable[..., Array]) -> Callable[[Problem], Array]:
    """Make a method of plain numbers take a problem, each cell counting as its expectation."""
    return lambda problem: _score(core, problem.expectations, problem.weights, problem.cost)


def min_max(values: Array, cost: Array) -> Array:
    """Each column mapped linearly onto 0 (its worst) to 1 (its best)."""
    gains = np.where(cost, -values, values)
    return (gains - gains.min(axis=0)) / np.ptp(gains, axis=0)


def unit_length(values: Array, cost: Array) -> Array:
    """Each column divided by its Euclidean length, and costs negated."""
    return np.where(cost, -values, values) / np.linalg.norm(values, axis=0)


def closeness(weighted: Array) -> Array:
    """Distance to the worst point, over the sum of the distances to the worst and the best."""
    to_best = np.linalg.norm(weighted - weighted.max(axis=0), axis=1)
    to_worst = np.linalg.norm(weighted - weighted.min(axis=0), axis=1)
    return to_worst / (to_best + to_worst)


@on_expectations
def aras(values: Array, weights: Array, cost: Array) -> Array:
    """Weighted share of the column sums of x, or of 1/x for a cost, over that of an ideal row."""
    gains = np.exp([log_ratios(*column) for column in zip(values.T, cost, strict=True)]).T
    with_ideal = np.vstack([gains.max(axis=0), gains])
    optimality = with_ideal / with_ideal.sum(axis=0) @ weights
    return optimality[1:] / optimality[0]


@on_expectations
def topsis(values: Array, weights: Array, cost: Array) -> Array:
    """Closeness to the best point, after vector normalisation."""
    return closeness(unit_length(values, cost) * weights)


@on_expectations
def electre(values: Array, weights: Array, cost: Array) -> Array:
    """Alternatives outranked less those outranking, with the mean indices as thresholds."""
    n = len(values)
    if n > ELECTRE_ROWS:
        raise LimitError(
            f"method 'electre' compares all pairs and takes at most {ELECTRE_ROWS:,} alternatives, "
            f"not {n:,}; 'unclustered', 'topsis' and 'vikor' have no such limit"
        )
    concordance, deficit = np.zeros((2, n, n))
    for column, weight in zip(unit_length(values, cost).T, weights, strict=True):
        behind = column - column[:, None]
        behind[np.abs(behind) <= NOISE * np.ptp(column)] = 0
        concordance += weight * (behind <= 0)
        np.maximum(deficit, weight * behind, out=deficit)
    gap = np.maximum(deficit, deficit.T)
    discordance = deficit / np.where(gap > 0, gap, 1)
    pairs = ~np.eye(n, dtype=bool)
    outranks = concordance >= concordance[pairs].mean() - NOISE
    outranks &= discordance <= discordance[pairs].mean() + NOISE
    return (outranks.sum(axis=1) - outranks.sum(axis=0)).astype(float)


@on_expectations
def vikor(values: Array, weights: Array, cost: Array) -> Array:
    """1 - Q, where Q averages the rescaled total regret S and largest regret R (v = 0.5)."""
    regret = weights * (1 - min_max(values, cost))
    s_and_r = np.column_stack([regret.sum(axis=1), regret.max(axis=1)])
    span = np.ptp(s_and_r, axis=0)
    rescaled = (s_and_r - s_and_r.min(axis=0)) / np.where(span > NOISE, span, np.inf)
    return 1 - rescaled.mean(axis=1)


def preference(criterion: Criterion, values: Array | None = None) -> Array:
    """The expectations, or `values`, from 1 for the worst to 9 for the best; NaN if missing."""
    values = criterion.expectation if values is None else values
    known = criterion.scale or values[~criterion.missing]
    if not len(known) or not np.ptp(known):
        return np.ones(len(values))
    share = (values - np.min(known)) / np.ptp(known)
    steps = np.round(1 + 8 * (1 - share if criterion.cost else share), 12)
    return np.where(criterion.missing, np.nan, steps)


def whole_steps(preferences: Array) -> Array:
    """Preferences rounded to the steps of a verbal scale, halves upwards."""
    return np.floor(preferences + 0.5)


def ambiguity_averse(lower: Array, upper: Array, ambiguity: Array | float) -> Array:
    """An interval's midpoint, moved towards its lower end as ambiguity goes from 0 to 1."""
    return lower + (1 - ambiguity) * (upper - lower) / 2


def averse_preference(criterion: Criterion) -> Array:
    """Ma et al.'s, from a graded cell's lower and upper expectations; a missing cell gets 1."""
    if len(criterion.scale) < 2:
        return np.nan_to_num(preference(criterion), nan=1)
    least, most, log_size = criterion.focal.T
    lower, upper = np.sort([preference(criterion, least), preference(criterion, most)], axis=0)
    averse = ambiguity_averse(lower, upper, log_size / np.log(len(criterion.scale)))
    return np.nan_to_num(np.round(averse, 12), nan=1)


class Groups(NamedTuple):
    """One criterion's mass function on groups of equally preferred alternatives."""

    label: Array  # (alternatives,) its group; -1 if it is in none
    mass: Array  # (alternatives,) its group's mass; 0 if it is in none
    ignorance: float  # the mass of the whole frame


def groups(preferences: Array, weights: Array, root: bool) -> list[Groups]:
    """Masses in proportion to weight x preference; the frame's to sqrt(groups) if root, else 1."""
    criteria = []
    for column, weight in zip(preferences.T, weights, strict=True):
        label, levels = pd.factorize(column)
        frame = np.sqrt(len(levels)) if root else 1.0
        total = weight * levels.sum() + frame
        criteria.append(Groups(label, weight * np.nan_to_num(column) / total, frame / total))
    return sorted(criteria, key=lambda c: -c.label.max())  # fine groups soon cut a set down to one


def focal_sets(
    criteria: list[Groups], rows: Array, label: Array, mass: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield (rows, size, mass): each row's focal set under Dempster's rule, before normalising.

    The rows with one label are a set of that mass. Each criterion leaves it whole or cuts it into
    groups. A set of one cannot be cut further, so it takes its whole mass at once.
    """
    size = np.bincount(label)[label]
    done = size == 1 if criteria else size > 0
    if done.any():
        contours = [c.mass[rows[done]] + c.ignorance for c in criteria]
        yield rows[done], size[done], mass[done] * np.prod(contours, axis=0)
        rows, label, mass = rows[~done], label[~done], mass[~done]
    if len(rows):
        first, rest = criteria[0], criteria[1:]
        yield from focal_sets(rest, rows, label, mass * first.ignorance)
        grouped = first.label[rows] >= 0
        rows, label, mass = rows[grouped], label[grouped], mass[grouped]
        cut, _ = pd.factorize(label * len(first.label) + first.label[rows])
        yield from focal_sets(rest, rows, cut, mass * first.mass[rows])


def belief_intervals(criteria: list[Groups]) -> tuple[Array, Array, float]:
    """Each alternative's belief and plausibility, and the ambiguity of the combined masses."""
    n = len(criteria[0].label)
    if len(criteria) > MOST_CRITERIA or n * 2 ** len(criteria) > MOST_WORK:
        raise LimitError(
            f"methods 'hua' and 'ma' visit every subset of the criteria: they take at most "
            f"{MOST_CRITERIA} criteria, and alternatives x 2^criteria up to {MOST_WORK:,}, not "
            f"{n:,} x 2^{len(criteria)}; 'unclustered' and 'beynon' have no such limit"
        )
    belief, plausibility = np.zeros((2, n))
    total = hartley = 0.0
    for rows, size, mass in focal_sets(criteria, np.arange(n), np.zeros(n, int), np.ones(n)):
        belief[rows] += mass * (size == 1)
        plausibility[rows] += mass
        total += np.sum(mass / size)
        hartley += np.sum(mass / size * np.log(size))
    return belief / total, plausibility / total, hartley / total / np.log(n)


def _on_distinct_rows(core: Callable[..., Array], columns: list[Array], problem: Problem) -> Array:
    """Only a group of one has belief. So equal rows count once, and a dominated winner fails."""
    preferences = np.column_stack(columns)[:, problem.weights > 0]
    levels = np.nan_to_num(preferences)
    _, first, kind = np.unique(levels, axis=0, return_index=True, return_inverse=True)
    scores = _score(core, preferences[first], problem.weights[problem.weights > 0])
    for winner in first[scores == scores.max()]:
        lead = levels - levels[winner]
        if len(better := np.flatnonzero((lead >= 0).all(axis=1) & lead.any(axis=1))):
            raise InputError(
                f"this method would choose {problem.names[winner]!r}, although "
                f"{problem.names[better[0]]!r} is better on some criteria and worse on none: it "
                "rewards values that no other alternative shares; use 'unclustered' or 'beynon'"
            )
    return scores[kind]


def beynon(problem: Problem) -> Array:
    """DS/AHP: plausibility, as a share of the winner's, from preferences in whole steps."""

    def core(preferences: Array, weights: Array) -> Array:
        criteria = groups(whole_steps(preferences), weights, root=True)
        log_plausibility = np.sum([np.log(c.mass + c.ignorance) for c in criteria], axis=0)
        return np.exp(log_plausibility - log_plausibility.max())

    return _score(core, np.column_stack([preference(c) for c in problem.criteria]), problem.weights)


def hua(problem: Problem) -> Array:
    """DS-AHP: the midpoint of [Bel, Pl], which orders as its degree of preference does."""

    def core(preferences: Array, weights: Array) -> Array:
        belief, plausibility, _ = belief_intervals(groups(preferences, weights, root=False))
        return (belief + plausibility) / 2

    return _on_distinct_rows(core, [preference(c) for c in problem.criteria], problem)


def ma(problem: Problem) -> Array:
    """Ma et al.: the ambiguity-averse value of [Bel, Pl], from the masses of DS/AHP."""

    def core(preferences: Array, weights: Array) -> Array:
        return ambiguity_averse(*belief_intervals(groups(preferences, weights, root=True)))

    return _on_distinct_rows(core, [averse_preference(c) for c in problem.criteria], problem)
