"""How a ranking answers to the uncertainty of its cells and to changes of its weights."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evidential.core.jobs import progress
from evidential.errors import InputError, LimitError
from evidential.tools.rank.score import Ranker, Scoring
from evidential.tools.show.figures import figure, grid, labels
from evidential.tools.show.report import Report
from evidential.tools.show.text import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from evidential.tools.rank.cluster import Clustering

LEADERS = 10  # the ranks whose chances stability() gives
FIRM = 0.9  # a lone winner that is first in this share of the draws
MAX_CRITERIA = 12  # in a figure
MAX_CELLS = {"unclustered": 2_000_000_000, "cluster": 100_000_000}  # drawn in all
OVERHEAD = 500  # drawing a criterion at all costs about as much as so many of its cells
RIVALS = 10
TAKERS = 5  # the criteria tried for each rival, those on which it leads the most
PRECISION = 1e-5  # of the total weight


def allowed_draws(ranker: Ranker, method: str, draws: int | None) -> int:
    """The number of draws, from 100 to 1,000 unless given, if their cost is within the limit."""
    most = MAX_CELLS[method] // ((ranker.rows + OVERHEAD) * max(len(ranker.used), 1))
    draws = min(max(most // 25, 100), 1000) if draws is None else draws
    if not isinstance(draws, Integral) or draws < 1:
        raise InputError(f"draws must be a positive whole number, not {draws!r}")
    if draws > most:
        raise LimitError(
            f"{method!r} allows {most:,} draws of a table of this size, not {draws:,}; ask for "
            "fewer draws, or rank a shortlist"
        )
    return int(draws)


def rank_chances(
    ranker: Scoring | Clustering, draws: int, ranks: int, concentration: float, seed: int
) -> np.ndarray:
    """(rows, ranks): how often each row takes each leading rank. Tied rows share their ranks."""
    rng, counts = np.random.default_rng(seed), np.zeros((ranker.rows, ranks))
    criteria = enumerate(ranker.criteria)
    vague = {j: c for j, c in criteria if c.missing.any() or np.ptp(c.values.span, axis=1).any()}
    for _ in progress(range(draws), "Drawing"):
        weights = ranker.weights
        if np.isfinite(concentration) and len(weights):
            weights = rng.dirichlet(concentration * weights)
        outcomes = {j: c.values.draw(c.codes, rng) for j, c in vague.items()}
        rank = ranker.ranks_if(outcomes, weights, ranks)
        leading = np.flatnonzero(rank <= ranks)
        first = rank[leading, None] - 1
        size = np.bincount(rank)[first + 1]
        counts[leading] += ((first <= range(ranks)) & (range(ranks) < first + size)) / size
    return counts / draws


def smallest_change(ranker: Scoring | Clustering) -> np.ndarray | None:
    """The nearest weights found that unseat a winner, by total weight moved; else None."""
    winners = ranker.ranks(ranker.weights, top=1) == 1

    def unseats(trial: np.ndarray) -> bool:
        return bool((ranker.ranks(trial, top=1)[winners] > 1).any())

    found, high = None, 1.0
    for taker, givers in _routes(ranker, winners):
        if unseats(_moved(ranker.weights, taker, givers, high)):
            low = 0.0
            while high - low > PRECISION:
                middle = (low + high) / 2
                changed = unseats(_moved(ranker.weights, taker, givers, middle))
                low, high = (low, middle) if changed else (middle, high)
            found = _moved(ranker.weights, taker, givers, high)
    return found


def _routes(ranker: Scoring | Clustering, winners: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """A criterion on which a close rival leads, and the others from where it trails the most.

    Points are linear in the weights, so under the default the first route is the shortest of all.
    """
    if isinstance(ranker, Scoring):
        parts = ranker.shares
    else:  # within a tier, the expectations decide
        logs = [column.logs[column.place] for column in ranker.columns]
        parts = ranker.masses + 1e-9 * np.reshape(logs, ranker.masses.shape)
    leads = (parts - parts[:, [winners.argmax()]]).T
    leads = leads[(leads > 0).any(axis=1)]
    if not len(leads):
        return
    # Giving up criteria in turn, a rival gains along a concave broken line: see where it meets 0.
    order = np.argsort(leads, axis=1)
    rates = leads.max(axis=1, keepdims=True) - np.take_along_axis(leads, order, axis=1)
    given = ranker.weights[order]
    owed = -(leads @ ranker.weights)[:, None] - (np.cumsum(given * rates, axis=1) - given * rates)
    needed = (owed / np.maximum(rates, 1e-200)).clip(0, given).sum(axis=1)
    for rival in np.argsort(needed)[:RIVALS]:
        for taker in order[rival, ::-1][:TAKERS]:
            if leads[rival, taker] > 0:
                yield taker, order[rival][order[rival] != taker]


def _moved(weights: np.ndarray, taker: int, givers: np.ndarray, amount: float) -> np.ndarray:
    """The weights once the givers, in turn, have given so much."""
    spare = weights[givers] * (1 - 1e-9)  # at weight 0, a criterion would be left out
    given = (amount - (np.cumsum(spare) - spare)).clip(0, spare)
    moved = weights.copy()
    moved[givers] -= given
    moved[taker] += given.sum()
    return moved


class Stability(Report):
    """What chance, other weights and the other method would make of a ranking."""

    def __init__(
        self, ranking: Any, second: dict[str, Any], draws: int, concentration: float, seed: int
    ) -> None:
        """Try a `Ranking`. `second` holds the other method's `Ranker`, under its name."""
        ranker, names, ranks = ranking.ranker, ranking.table.index, min(LEADERS, len(ranking.rows))

        def winners(ranker: Any, weights: np.ndarray) -> list[str]:
            return names[ranker.ranks(weights, top=1)[ranking.rows] == 1].tolist()

        self.best, self.draws, self.weights = ranking.best, draws, ranking.weights
        others = {name: winners(other, other.weights) for name, other in second.items()}
        self.best_by_method = {ranking.method: self.best} | others
        self.methods_agree = all(best == self.best for best in others.values())

        counts = rank_chances(ranker, draws, ranks, concentration, seed)[ranking.rows]
        chances = pd.DataFrame(counts, names, pd.RangeIndex(1, ranks + 1, name="rank"))
        likely = chances[1] >= min(0.01, chances[1].max())
        self.chances = chances[(ranking.table["rank"] <= ranks) | likely]
        spread = ranking.advantage.std(ddof=0).rename("influence")
        self.influence = spread / (spread.sum() or 1)

        self.weight_change, self.changed_weights, self.changed_best = None, None, []
        if (trial := smallest_change(ranker)) is not None:
            self.weight_change = float(abs(trial - ranker.weights).sum() / 2)
            self.changed_weights = self.weights.copy().rename("weight that changes the winner")
            self.changed_weights.iloc[ranker.used] = trial
            self.changed_best = winners(ranker, trial)

    @property
    def verdict(self) -> str:
        """Whether the choice is a tie, firm or open, and the chances that say so."""
        first, draws = self.chances[1], f"of {self.draws:,} draws"
        chances = listing([f"{first[name]:.0%}" for name in self.best[:6]])
        if len(self.best) > 1:
            return f"It is a tie between {listing(self.best)}, first in {chances} {draws}."
        chance = f"{self.best[0]} is first in {chances} {draws}"
        if first.iloc[0] >= FIRM:
            return f"The choice is firm: {chance}."
        rival = first.iloc[1:].idxmax()
        often = "more often, " if first[rival] > first.iloc[0] else ""
        return f"The choice is open: {chance}, and {rival} is first {often}in {first[rival]:.0%}."

    def headline(self) -> str:
        """One line each on chance, weights, influence and method."""
        lines, most = [self.verdict], self.influence.idxmax()
        if self.weight_change is None:
            lines.append("No change of weights was found that changes the winner.")
        else:
            moved = f"{self.weight_change:.1%}" if self.weight_change >= 0.001 else "under 0.1%"
            lines.append(f"Moving {moved} of the weight puts {listing(self.changed_best)} first.")
        if self.influence.any():
            share = f"{self.influence[most]:.1%} of the influence"
            lines.append(f"{most} has {share}, for {self.weights[most]:.1%} of the weight.")
        picks = ", ".join(f"{m} picks {listing(best)}" for m, best in self.best_by_method.items())
        lines.append(f"The methods {'agree' if self.methods_agree else 'disagree'}: {picks}.")
        return "\n".join(lines)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The chances, and the criteria's weights and influence."""
        columns = [self.weights, self.influence, self.changed_weights]
        return {"Chance of each rank": self.chances, "Criteria": pd.concat(columns, axis=1)}

    def to_dict(self) -> dict[str, Any]:
        """Plain data."""
        return super().to_dict() | {"chances": self.chances.to_dict("index")}

    def plot(self) -> Figure:
        """Each leader's chance of each rank, beside each criterion's weight and influence."""
        chances = self.chances.head(20)
        criteria = self.tables()["Criteria"].nlargest(MAX_CRITERIA, "weight")
        with figure(8.8, 1.7 + 0.24 * max(len(chances), len(criteria))) as picture:
            left, right = picture.subplots(1, 2, width_ratios=[5, 3.8])
            grid(left, chances, chances.map(lambda p: f"{100 * p:.0f}" if p > 0.005 else ""))
            left.set_xticks(range(chances.shape[1]), labels(chances.columns))
            left.set_yticks(range(len(chances)), labels(chances.index))
            left.set(xlabel="rank", title="Chance of each rank, %")

            criteria.set_axis(labels(criteria.index)).plot.barh(ax=right, width=0.8, legend=False)
            right.set(xlabel="share", title="Weight and real influence")
            right.invert_yaxis()
            picture.legend(loc="outside lower right", ncols=3)
        return picture
