"""Bayes' rule on each problem's reports, given the sources' habits."""

from typing import NamedTuple

import numpy as np

from evidential.core.compiling import compiled
from evidential.core.evidence import Array
from evidential.tools.many.log import Integers, Log

MAX_FACTOR = 10  # by which a report's own probabilities may move a hypothesis's chance
_BLOCK = 16  # chances that can be multiplied before the product might underflow


class Said(NamedTuple):
    """What the compiled loop reads of a `Log`, and each report's weight."""

    starts: Integers  # (problems + 1,)
    source: Integers  # (reports,)
    entry: Integers  # (reports,)
    statement: Integers  # (reports,)
    weight: Array  # (reports,)
    shares: Array  # (reports, hypotheses), or no rows
    statements: Array  # (statements, hypotheses)

    @classmethod
    def of(cls, log: Log, weight: Array) -> "Said":
        """All the reports of a log."""
        statement = log.statement[log.entry]
        return cls(log.starts, log.source, log.entry, statement, weight, log.shares, log.statements)


class Habits(NamedTuple):
    """What is learnt about the sources."""

    counts: Array  # (entries, hypotheses): how often it was said when each hypothesis was true
    totals: Array  # (sources, hypotheses): the sums of each source's counts
    record: Array  # (sources, 2): right answers and reports, with those of a usual source added
    even: float  # pseudo-counts for each true hypothesis, which err evenly at the record's rate
    typical: Array  # (entries, hypotheses): the probabilities that go with it; no rows for votes
    trust: float  # how far the sources' probabilities hold, from 0 to 1
    prior: Array  # (hypotheses,): how common each is, but for a factor


@compiled(error_model="numpy")
def answers(said: Said, habits: Habits, belief: Array) -> Array:
    """Each hypothesis's probability: (problems, hypotheses).

    The habits were counted from `belief`. A problem's own part in them is taken out again, or a
    report would vouch for itself. The loops are written out, since that halves their time.
    """
    starts, source, entry, statement, weight, shares, statements = said
    counts, totals, record, even, typical, trust, prior = habits
    k, result = len(prior), np.empty_like(belief)
    chance, odds, scores = np.empty(k), np.empty(k), np.zeros(k)
    for p in range(len(belief)):
        first, end = np.uintp(starts[p]), np.uintp(starts[p + 1])  # unsigned indices are faster
        for h in range(k):
            odds[h] = prior[h]
        for r in range(first, end):
            s, e, j = np.uintp(source[r]), np.uintp(entry[r]), np.uintp(statement[r])
            credit = belief[p, j] if j < np.uintp(k) else _credit(statements, j, belief, p)
            right = even * (record[s, 0] - credit) / (record[s, 1] - 1)
            wrong = (even - right) * (1 / (k - 1))
            for h in range(k):
                count = counts[e, h] - belief[p, h] + wrong + statements[j, h] * (right - wrong)
                chance[h] = count / (totals[s, h] - belief[p, h] + even)
                odds[h] *= chance[h]
            if len(shares):
                _weigh_shares(odds, chance, shares[r], typical[e], trust)
            if weight[r] < 1:
                _weaken(odds, chance, weight[r])
            if (r - first) % np.uintp(_BLOCK) == _BLOCK - 1:
                _move_into(scores, odds)
        if end - first >= _BLOCK:
            _take_back(scores, odds)
        total = 0.0
        for h in range(k):
            total += odds[h]
        for h in range(k):
            result[p, h] = odds[h] / total
    return result


@compiled(fastmath=True)
def distance(one: Array, other: Array) -> float:
    """The sum of the absolute differences, without the two copies that numpy would make."""
    total = 0.0
    for a, b in zip(one.flat, other.flat):  # noqa: B905  (numba's zip has no `strict`)
        total += abs(a - b)
    return total


@compiled
def _credit(statements: Array, j: np.uintp, belief: Array, problem: int) -> float:
    """How right a statement of several hypotheses is believed to be."""
    credit = 0.0
    for h in range(belief.shape[1]):
        credit += statements[j, h] * belief[problem, h]
    return credit


@compiled(error_model="numpy")
def _weigh_shares(odds: Array, chance: Array, shares: Array, typical: Array, trust: float) -> None:
    """Add what a report's probabilities say beyond those that are typical of its entry."""
    for h in range(len(odds)):
        factor = 1 + trust * (shares[h] / typical[h] - 1)
        factor = min(max(factor, 1 / MAX_FACTOR), MAX_FACTOR)
        odds[h] *= factor
        chance[h] *= factor


@compiled
def _weaken(odds: Array, chance: Array, weight: float) -> None:
    """Let a report that was counted in full count by its weight."""
    for h in range(len(odds)):
        odds[h] *= chance[h] ** (weight - 1)


@compiled
def _move_into(scores: Array, odds: Array) -> None:
    """Move the product so far into a sum of logarithms, which cannot underflow."""
    for h in range(len(odds)):
        scores[h] += np.log(odds[h])
        odds[h] = 1


@compiled
def _take_back(scores: Array, odds: Array) -> None:
    """Turn the logarithms into odds again, the largest of which is 1."""
    _move_into(scores, odds)
    top = scores.max()
    for h in range(len(odds)):
        odds[h] = np.exp(scores[h] - top)
        scores[h] = 0
