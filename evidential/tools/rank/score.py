"""The default ranking: each criterion gives a row a share of its weight, and the points add up.

Arrays are (criteria, rows), and a blank is NaN. `Ranker`, and the ordering of tied rows at the end
of the file, serve the paper's method too.
"""

import math
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass

import numpy as np

from evidential.ranking.problem import Criterion, Problem
from evidential.ranking.ratios import ratio, typical

FRONT = 100  # at most so many undominated rows set the typical values
MARGIN = 0.005  # of 100%: added to both sides of the odds, so that 0% and 100% have some
TIE = 1e-13  # scores closer than this, relative to their size, are compared again on their own

Gains = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of some rows, given their groups


@dataclass(frozen=True)
class Yardstick:
    """How one criterion turns a number into a share from 0 to 1."""

    cost: bool
    low: float = 0  # the levels at which the share runs out
    high: float = 1
    typical: float | None = None  # None on a scale from worst to best
    whole: float | None = None  # the number that is 100%, if the levels compare odds

    @classmethod
    def fitted(cls, criterion: Criterion, front: np.ndarray) -> "Yardstick":
        """The criterion's own scale, or else ratios to the typical undominated value."""
        if criterion.ends:
            return cls(criterion.cost, min(criterion.ends), max(criterion.ends))
        whole = criterion.whole if front.max() <= (criterion.whole or 0) else None
        m = typical(front)
        if whole:
            yes, no = (typical(side + MARGIN * whole) for side in (front, whole - front))
            m = whole * ((1 + 2 * MARGIN) * yes / (yes + no) - MARGIN)
        levels = cls(criterion.cost, typical=m, whole=whole).level(front)
        low = float(np.clip(2 * levels.min(), -1, 0))  # negative numbers need room below 0
        return cls(criterion.cost, low, max(low + 1, float(levels.max())), m, whole)

    def level(self, x: np.ndarray) -> np.ndarray:
        """x on a scale, and otherwise its `ratio` to the typical value, or that of their odds."""
        if self.typical is None:
            return x
        if self.whole is None:
            return ratio(x, self.typical)
        bottom, top = -MARGIN * self.whole, (1 + MARGIN) * self.whole
        return ratio(
            (x - bottom) * (top - self.typical), (top - x).clip(0) * (self.typical - bottom)
        )

    def share(self, x: np.ndarray) -> np.ndarray:
        """How far the level lies from the bad end towards the good one. A blank gets 0."""
        way = self.high - self.level(x) if self.cost else self.level(x) - self.low
        return np.fmax(np.minimum(way / (self.high - self.low), 1), 0)

    def formula(self) -> str:
        """`share` as a reader would work it out."""
        if self.typical is None:
            way = f"{self.high:g} - x" if self.cost else f"x - {self.low:g}"
            return f"({way}) / {self.high - self.low:g}".replace("- -", "+ ")
        x, m = "x", self.typical
        if self.whole:
            bottom, top = -MARGIN * self.whole, (1 + MARGIN) * self.whole
            x, m = "o", (m - bottom) / (top - m)
        if self.low == 0:
            text = f"{m:g} / ({x} + {m:g})" if self.cost else f"{x} / ({x} + {m:g})"
        else:
            level = f"{x} / (|{x}| + {m:g})"
            way = f"{self.high:.4g} - {level}" if self.cost else f"{level} + {-self.low:.4g}"
            text = f"({way}) / {self.high - self.low:.4g}"
        return f"{text}, o = (x + {-bottom:g}) / ({top:g} - x)" if self.whole else text

    def excess(self, x: np.ndarray) -> np.ndarray:
        """What still orders the numbers whose share has run out, with a blank below them all."""
        if self.typical is None:
            beyond = (x - x.clip(self.low, self.high)) / (self.high - self.low)
        else:
            beyond = np.where(abs(self.share(x) - 0.5) > 0.5 - 1e-9, x / (self.typical or 1), 0)
        return np.where(np.isnan(x), -1000, np.arcsinh(-beyond if self.cost else beyond))


def undominated(criteria: list[Criterion], numbers: np.ndarray) -> np.ndarray:
    """Up to FRONT rows that no other dominates, without copies, the nearest to the ideal first.

    Nearness never falls as a row improves, so the nearest row left is undominated. Each pick
    removes the rows that it covers in one pass, and no dominated row affects any pick.
    """
    goodness = np.fmax(numbers * [[-1 if c.cost else 1] for c in criteria], -np.inf)
    nearness = np.zeros(numbers.shape[1])
    for criterion, column in zip(criteria, goodness, strict=True):
        size = np.ptp(criterion.ends) if criterion.ends else criterion.whole or abs(column.max())
        nearness += (size or 1e-200) / (column.max() - column + (size or 1e-200))
    front: list[int] = []
    while len(front) < FRONT and (nearest := nearness.max()) >= 0:
        rows = np.flatnonzero(nearness == nearest)
        for column in goodness if len(rows) > 1 else []:
            rows = rows[column[rows] == column[rows].max()]
        front.append(rows[0])
        nearness[(goodness <= goodness[:, rows[:1]]).all(axis=0)] = -1
    return np.array(front, dtype=int)


class Ranker:
    """What every method starts from: the criteria that have weight and tell rows apart."""

    def __init__(self, problem: Problem, kept: np.ndarray | bool = False) -> None:
        self.problem, self.rows = problem, len(problem.names)
        self.expectations = problem.expectations.T
        speaks = (np.ptp(self.expectations, axis=1) > 0) | kept
        self.used = np.flatnonzero((problem.weights > 0) & speaks)
        self.weights = problem.weights[self.used] / math.fsum(problem.weights[self.used])
        self.criteria = [problem.criteria[j] for j in self.used]


class Scoring(Ranker):
    """Shares (criteria `used`, rows), from which any weights give an order."""

    def __init__(self, problem: Problem) -> None:
        blank, scaled = problem.missing.T, np.array([bool(c.ends) for c in problem.criteria])
        super().__init__(problem, kept=(scaled | blank.any(axis=1)) & ~blank.all(axis=1))
        self.expectations[blank] = np.nan
        self.numbers = self.expectations[self.used]
        self.front = undominated(self.criteria, self.numbers) if self.criteria else self.used
        self.yardsticks = self._fitted(self.numbers, self.front)
        self.shares = _shares(self.yardsticks, self.numbers)

    def ranks(self, weights: np.ndarray, top: int | None = None) -> np.ndarray:
        """Ranks from 1, ties sharing the lowest. Only those down to `top` are told apart.

        Equal scores are compared again without the criteria on which the rows agree, which keeps
        every digit, and then by `Yardstick.excess`. So a dominated row always comes after.
        """

        def finer(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
            return weights @ where_unequal(self.shares[:, rows], group)

        def beyond(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
            pairs = zip(self.yardsticks, self.numbers[:, rows], strict=True)
            excess = np.reshape([yardstick.excess(x) for yardstick, x in pairs], (-1, len(rows)))
            return weights @ where_unequal(excess, group)

        return ranked(self.score(weights), [finer, beyond], top)

    def score(self, weights: np.ndarray) -> np.ndarray:
        """The sum of each row's points, added in the same order for every row."""
        return (weights[:, None] * self.shares).sum(axis=0)

    def ranks_if(self, outcomes: dict, weights: np.ndarray, top: int) -> np.ndarray:
        """The ranks if some criteria held other numbers, by the same yardsticks."""
        other = copy(self)
        other.numbers, other.shares = self.numbers.copy(), self.shares.copy()
        for j, x in outcomes.items():
            other.numbers[j], other.shares[j] = x, self.yardsticks[j].share(x)
        return other.ranks(weights, top)

    def by_range(self) -> np.ndarray:
        """The shares if each criterion's known range were its scale, unless it has one."""
        shares = self.shares.copy()
        for j, (criterion, x) in enumerate(zip(self.criteria, self.numbers, strict=True)):
            if not criterion.ends and np.nanmin(x) < np.nanmax(x):
                shares[j] = Yardstick(criterion.cost, np.nanmin(x), np.nanmax(x)).share(x)
        return shares

    def hopefuls(self) -> np.ndarray:
        """The rows that would be first with the best values in their blanks, the strongest first.

        A filled row may move the typical values, so the strongest are scored afresh.
        """
        rows = np.flatnonzero(np.isnan(self.numbers).any(axis=0))
        best = np.reshape([_best_possible(criterion) for criterion in self.criteria], (-1, 1))
        filled = np.where(np.isnan(self.numbers[:, rows]), best, self.numbers[:, rows])
        hopes, scores = self.weights @ _shares(self.yardsticks, filled), self.score(self.weights)
        wins, order = hopes >= scores.max() * (1 - TIE), np.argsort(-hopes, kind="stable")
        for i in order[:10]:
            rivals = self.numbers[:, np.r_[self.front, scores.argmax()]]
            table = np.column_stack([filled[:, i], rivals])
            yardsticks = self._fitted(table, undominated(self.criteria, table))
            wins[i] = 0 in leaders(self.weights @ _shares(yardsticks, table))
        return rows[order[wins[order]]]

    def _fitted(self, numbers: np.ndarray, front: np.ndarray) -> list[Yardstick]:
        """Here a blank stands in as the median, so that its row still counts among the others."""
        yardsticks = []
        for criterion, x in zip(self.criteria, numbers, strict=True):
            known, best = x[front], np.nanmin(x) if criterion.cost else np.nanmax(x)
            known = known if best in known else np.r_[known, best]  # only if the front was cut
            middle = np.nanquantile(known, 0.5, method="higher" if criterion.cost else "lower")
            yardsticks.append(Yardstick.fitted(criterion, np.nan_to_num(known, nan=middle)))
        return yardsticks


def _shares(yardsticks: list[Yardstick], numbers: np.ndarray) -> np.ndarray:
    pairs = zip(yardsticks, numbers, strict=True)
    return np.reshape([yardstick.share(x) for yardstick, x in pairs], numbers.shape)


def _best_possible(criterion: Criterion) -> float:
    """The good end of the criterion's scale, or else of its known range."""
    span = criterion.ends or criterion.scale or criterion.values.span
    return float(np.min(span) if criterion.cost else np.max(span))


def leaders(scores: np.ndarray) -> tuple[int, ...]:
    """The rows of the highest score."""
    return tuple(np.flatnonzero(scores >= scores.max() * (1 - TIE)).tolist())


def runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal keys begins, and its length."""
    edges = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    return edges[:-1], edges[1:] - edges[:-1]


def where_unequal(terms: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The terms, with 0 where all the rows of a group have the same."""
    starts, lengths = runs(group)
    least, most = (end.reduceat(terms, starts, axis=-1) for end in (np.minimum, np.maximum))
    return terms * (least < most).repeat(lengths, axis=-1)


def ranked(gains: np.ndarray, tie_breaks: Iterable[Gains], top: int | None) -> np.ndarray:
    """Ranks by falling gain. Each tie-break in turn is repeated for as long as it splits a tie."""
    top = min(top or len(gains), len(gains))
    leading = gains >= np.partition(gains, -top)[-top] * (1 - 1e-9)
    rank = np.where(leading, 1, len(gains))
    tied = np.concatenate(_split(rank, np.flatnonzero(leading), gains[leading]))
    for tie_break in tie_breaks:
        rows, stuck = tied[np.argsort(rank[tied])], [tied[:0]]
        while len(rows := rows[rank[rows] <= top]):
            rows, unsplit = _split(rank, rows, tie_break(rows, rank[rows]))
            stuck.append(unsplit)
        tied = np.concatenate(stuck)
    return rank


def _split(rank: np.ndarray, rows: np.ndarray, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Order each group of equal rank by gain, in place.

    Returns the rows that are in a smaller tie than before, and those whose tie did not split.
    """
    order = np.lexsort((-gains, rank[rows]))
    rows, gains = rows[order], gains[order]
    drops = np.concatenate([[0], np.cumsum(gains[:-1] - gains[1:] > TIE * abs(gains[:-1]))])
    (old, old_lengths), (new, new_lengths) = runs(rank[rows]), runs(rank[rows] + drops)
    rank[rows] += new.repeat(new_lengths) - old.repeat(old_lengths)
    size, size_before = new_lengths.repeat(new_lengths), old_lengths.repeat(old_lengths)
    return rows[(size > 1) & (size < size_before)], rows[(size > 1) & (size == size_before)]
