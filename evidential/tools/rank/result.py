"""Rank alternatives whose evaluations are uncertain, and explain the order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evidential.compendium.style import PALETTE
from evidential.errors import InputError
from evidential.ranking import baselines
from evidential.ranking.problem import Problem
from evidential.tools.rank.score import Ranker, Scoring, leaders
from evidential.tools.rank.stability import MAX_CRITERIA, Stability, allowed_draws
from evidential.tools.read.criteria import read_alternatives
from evidential.tools.read.table import Source
from evidential.tools.read.weights import Weights
from evidential.tools.show.figures import figure, grid, labels
from evidential.tools.show.report import Report
from evidential.tools.show.text import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from evidential.tools.rank.cluster import Clustering

K_RANGE = (2, 10)


def rank(
    source: Source,
    *,
    weights: Weights | None = None,
    cost: Iterable[str] | str | None = None,
    grades: Mapping[str, float] | None = None,
    worst: Any = None,
    best: Any = None,
    method: str = "unclustered",
    k_min: int | None = None,
    k_max: int | None = None,
    **reading: Any,
) -> Ranking:
    """Rank the rows of a CSV, TSV or xlsx file or a DataFrame, whose columns are criteria.

    `weights` (by name, in the order of the columns, or a matrix of pairwise judgements), `cost`
    (the criteria where less is better), and `worst` and `best` (the ends of a criterion's scale)
    override the table's own rows. `grades` names another scale than very poor (1) to very good
    (9). `k_min` and `k_max`, 2 and 10 unless given, bound the number of clusters of
    `method="cluster"`. `reading` takes the options of `read_table`.

    >>> offers = pd.DataFrame(
    ...     {"price": ["220-230", 240, 300], "quality": ["P", "G", "G or VG"]}, index=list("xyz")
    ... )
    >>> rank(offers, weights={"price": 0.6, "quality": 0.4}, cost=["price"]).best
    ['y']
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    k_range = _k_range(method, k_min, k_max)
    problem = read_alternatives(
        source, weights=weights, cost=cost, grades=grades, worst=worst, best=best, **reading
    )
    return rank_problem(problem, method, k_range)


def rank_problem(problem: Problem, method: str, k_range: tuple[int, int] = K_RANGE) -> Ranking:
    """Rank a table that has been read."""
    return _by_clusters(problem, k_range) if method == "cluster" else METHODS[method](problem)


def _k_range(method: str, k_min: int | None, k_max: int | None) -> tuple[int, int]:
    for name, k in {"k_min": k_min, "k_max": k_max}.items():
        if k is not None and method != "cluster":
            raise InputError(f"{name} belongs to the method 'cluster', not to {method!r}")
        if k is not None and not (isinstance(k, Integral) and 2 <= int(k) <= 100):
            raise InputError(f"{name} must be a whole number from 2 to 100, not {k!r}")
    low = int(k_min or K_RANGE[0])
    high = int(k_max or max(low, K_RANGE[1]))
    if low > high:
        raise InputError(f"k_min ({low}) is above k_max ({high})")
    return low, high


def _clustering(problem: Problem, k_range: tuple[int, int] = K_RANGE) -> Clustering:
    from evidential.tools.rank.cluster import Clustering  # numba is slow to import

    return Clustering(problem, k_range)


def _by_points(problem: Problem) -> Ranking:
    scoring = Scoring(problem)
    ranks, score = scoring.ranks(scoring.weights), scoring.score(scoring.weights)
    relative = score / score.max() if score.any() else np.ones(len(score))
    notes = [*_other_readings(scoring), *_blanks_and_ends(scoring, ranks)]
    return Ranking("unclustered", scoring, (ranks, relative, score), notes)


def _by_clusters(problem: Problem, k_range: tuple[int, int] = K_RANGE) -> Ranking:
    clustering, notes = _clustering(problem, k_range), []
    plausibility, error = clustering.plausibility()
    for criterion, masses in zip(clustering.criteria, clustering.masses, strict=True):
        name, expectation = repr(criterion.name), criterion.expectation
        if len(filled := expectation[criterion.missing]):
            notes.append(f"In {name}, a missing cell counts as {filled[0]:.6g}.")
        if expectation.min() <= 0:
            notes.append(f"{name} reaches 0 or below, so its ratios are to a typical size.")
        if not masses.any():
            notes.append(f"{name} forms one cluster, so it counts only in breaking ties.")
    if error:
        notes.append(
            "The normaliser was sampled, so all plausibilities share a "
            f"relative standard error of {100 * error:.2g}%. The order is exact."
        )
    columns = clustering.ranks(clustering.weights), plausibility, plausibility
    return Ranking("cluster", clustering, columns, notes, error)


def _by_baseline(method: str, problem: Problem) -> Ranking:
    score = getattr(baselines, method)(problem)
    ranks = pd.Series(score).rank(method="min", ascending=False).to_numpy(dtype=int)
    scaled = (score - score.min()) / np.ptp(score) if np.ptp(score) else np.ones(len(score))
    note = (
        f"{method} ranks by its own score. The column 'plausibility' is only that score rescaled "
        "to run from 0 to 1, and cannot be compared with another method's."
    )
    return Ranking(method, Ranker(problem), (ranks, scaled, score), [note])


METHODS: dict[str, Callable[[Problem], Ranking]] = {  # the first is the default
    "unclustered": _by_points,
    "cluster": _by_clusters,
    **{
        name: partial(_by_baseline, name)
        for name in ("beynon", "hua", "ma", "aras", "topsis", "electre", "vikor")
    },
}
RERUN: dict[str, Callable] = {"unclustered": Scoring, "cluster": _clustering}  # with any weights


def _other_readings(scoring: Scoring) -> Iterator[str]:
    """Who would be first if one criterion, or all of them, were read by range and not by ratios."""
    score, names = scoring.score(scoring.weights), scoring.problem.names
    shifts = scoring.weights[:, None] * (scoring.by_range() - scoring.shares)
    moving = {repr(c.name): s for c, s in zip(scoring.criteria, shifts, strict=True) if s.any()}
    singly: dict[tuple[int, ...], list[str]] = {}
    for name, shift in moving.items():
        singly.setdefault(leaders(score + shift), []).append(name)
    cases = {rows: listing(columns, word="or") for rows, columns in singly.items()}
    if (rows := leaders(score + shifts.sum(axis=0))) not in cases:
        cases[rows] = listing([*moving])
    outcomes = [
        f"with {columns} read by range, {listing([names[row] for row in rows])} would "
        + ("tie" if rows[1:] else "win")
        for rows, columns in cases.items()
        if not set(rows) <= set(leaders(score))
    ]
    if outcomes:
        yield (
            f"The winner depends on reading values as ratios: {'; '.join(outcomes[:6])}. By range, "
            "a column's worst value earns no points and its best earns them all. To settle it, "
            "give such a column a worst and a best value of your own."
        )


def _blanks_and_ends(scoring: Scoring, ranks: np.ndarray) -> Iterator[str]:
    """Where a cell earned nothing, or no more than the end of its scale."""
    if blanks := [repr(c.name) for c in scoring.criteria if c.missing.any()]:
        yield f"A blank earns no points (in {listing(blanks)})."
        alone = (ranks == 1) & ((ranks == 1).sum() == 1)
        if rows := [row for row in scoring.hopefuls().tolist() if not alone[row]]:
            names = listing([scoring.problem.names[row] for row in rows])
            yield f"{names} could win once {'their' if rows[1:] else 'its'} blanks are known."
    for criterion, x in zip(scoring.criteria, scoring.numbers, strict=True):
        if criterion.ends and ((x < min(criterion.ends)) | (x > max(criterion.ends))).any():
            yield f"In {criterion.name!r}, a value beyond worst or best earns that end's points."


def _general_notes(problem: Problem, method: str, weights: np.ndarray) -> Iterator[str]:
    for criterion, given, used in zip(problem.criteria, problem.weights, weights, strict=True):
        if given and not used and len(problem.names) > 1:
            state = "wholly missing" if criterion.missing.all() else "constant in expectation"
            yield f"{criterion.name!r} is {state}, and was left out."
    if weights.any() and len(empty := np.flatnonzero(problem.missing.all(axis=1))):
        names = [repr(problem.names[row]) for row in empty.tolist()]
        yield f"Ranked without a single known value: {listing(names)}."
    if method != "unclustered" and any(criterion.ends for criterion in problem.criteria):
        yield f"The method {method} makes no use of worst and best."
    if (ratio := problem.consistency_ratio) is not None:
        advice = ", above the usual 0.1: they contradict each other" if ratio > 0.1 else ""
        yield f"The pairwise judgements have a consistency ratio of {ratio:.3f}{advice}."


class Ranking(Report):
    """The order of the alternatives, and what led to it. docs/ranking.md describes the fields."""

    def __init__(
        self, method: str, ranker: Any, columns: tuple, notes: list[str], error: float = 0.0
    ) -> None:
        """Label and sort the ranks, plausibilities and scores that a method's `Ranker` gave."""
        self.method, self.ranker, self.problem = method, ranker, ranker.problem
        self.read = self.problem.read
        self.rows = columns[0].argsort(kind="stable")  # each row's place in the source
        names = pd.Index(self.problem.names, name="alternative")
        table = dict(zip(("rank", "plausibility", "score"), columns, strict=True))
        self.table = pd.DataFrame(table, names).iloc[self.rows]
        self.best = self.table.index[self.table["rank"] == 1].tolist()
        criteria = pd.Index([c.name for c in self.problem.criteria], name="criterion")
        self.weights = pd.Series(0.0, criteria, name="weight")
        self.weights.iloc[ranker.used] = ranker.weights
        self.expectations = pd.DataFrame(ranker.expectations.T, names, criteria).iloc[self.rows]
        self.notes = [*notes, *_general_notes(self.problem, method, self.weights.to_numpy())]
        self.normaliser_error, self.consistency_ratio = error, self.problem.consistency_ratio

    @cached_property
    def tiers(self) -> pd.DataFrame:
        """Each alternative's cluster on each criterion, or else its place there; 1 is best."""
        level = self.expectations.to_numpy(copy=True)
        if self.method == "cluster":
            level[:, self.ranker.used] = self.ranker.tiers.T[self.rows]
        badness = level * np.where(self.problem.cost, 1, -1)
        tiers = pd.DataFrame(badness, self.table.index, self.weights.index)
        return tiers.rank(method="dense", na_option="bottom").astype(int)

    @cached_property
    def points(self) -> pd.DataFrame:
        """Each criterion's points, out of its weight. A row's points sum to its score."""
        if self.method != "unclustered":
            raise InputError(f"only 'unclustered' gives points, not {self.method!r}")
        return self._by_criterion(self.ranker.weights[:, None] * self.ranker.shares)

    @cached_property
    def advantage(self) -> pd.DataFrame:
        """Each criterion's points, or under `cluster` its part in log Pl, less their mean."""
        if self.method not in RERUN:
            raise InputError(f"only 'unclustered' and 'cluster' give this, not {self.method!r}")
        parts = self._by_criterion(self.ranker.parts) if self.method == "cluster" else self.points
        return parts - parts.mean()

    @property
    def reasons(self) -> pd.DataFrame:
        """The winner beside the best of the rest, criterion by criterion."""
        pair = [0, len(self.best)][: 1 + (len(self.best) < len(self.table))]
        reasons = pd.DataFrame(
            {"direction": np.where(self.problem.cost, "cost", "benefit"), "weight": self.weights}
        )
        for role, place in zip(("winner", "runner-up"), pair, strict=False):
            reasons[f"{role} ({self.table.index[place]})"] = self.expectations.iloc[place]
        if self.method == "unclustered":
            rules = [yardstick.formula() for yardstick in self.ranker.yardsticks]
            reasons["share of x"] = pd.Series(rules, self.weights.index[self.ranker.used], object)
            for role, place in zip(("winner", "runner-up"), pair, strict=False):
                reasons[f"{role}'s points"] = self.points.iloc[place]
        elif self.method == "cluster" and len(pair) == 2:
            lead = self.advantage.iloc[0] - self.advantage.iloc[pair[1]]
            reasons["lead in plausibility, %"] = 100 * np.expm1(lead)
        return reasons

    def stability(
        self, draws: int | None = None, concentration: float = 50, seed: int = 0
    ) -> Stability:
        """How far to trust the winner, if cells are drawn at random and the weights vary.

        Weights are Dirichlet around the given ones: at a concentration of 50, a weight of 0.4 has
        a deviation of 0.07. `draws` is 1,000 for a small table, and at least 100.
        """
        if self.method not in RERUN:
            raise InputError(f"stability needs 'unclustered' or 'cluster', not {self.method!r}")
        if not concentration > 0:
            raise InputError(f"concentration must be positive, not {concentration!r}")
        draws = allowed_draws(self.ranker, self.method, draws)
        second = {name: make(self.problem) for name, make in RERUN.items() if name != self.method}
        return Stability(self, second, draws, concentration, seed)

    def headline(self) -> str:
        """What was read, the winner, why it won, and the notes."""
        best = self.best
        if len(best) > 1:
            lead = f"{listing(best)} tie for first place by the method {self.method}."
        else:
            lead = f"{best[0]} ranks first of {len(self.table):,} by the method {self.method}."
        why = self._why() if len(best) < len(self.table) else ""
        return "\n".join(filter(None, [self.read, lead, why, *self.notes]))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The order, the reasons for the winner, the points if there are any, and the tiers."""
        tables = {"Ranking": self.table, "Why the winner won": self.reasons}
        if self.method == "unclustered":
            tables["Points (each out of its criterion's weight)"] = self.points
        return tables | {"Tiers (1 is best)": self.tiers}

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return {
            "read": self.read,
            "method": self.method,
            "best": self.best,
            "table": self.table.to_dict("index"),
            "weights": self.weights.to_dict(),
            "consistency_ratio": self.consistency_ratio,
            "points": self.points.to_dict("index") if self.method == "unclustered" else None,
            "tiers": self.tiers.to_dict("index"),
            "normaliser_error": self.normaliser_error,
            "notes": self.notes,
        }

    def plot(self, top: int = 15) -> Figure:
        """The leading alternatives' scores, beside their tiers on the weightiest criteria."""
        table, weights = self.table.head(top), self.weights
        shown = weights[weights.rank(method="first", ascending=False) <= MAX_CRITERIA]
        widths = [4, 0.8 + 0.6 * len(shown)]
        with figure(sum(widths), 1.7 + 0.24 * len(table)) as picture:
            left, right = picture.subplots(1, 2, width_ratios=widths)
            left.plot(table.score.to_numpy(), range(len(table)), "o", color=PALETTE[0])
            places = map("{}. {}".format, table["rank"], labels(table.index))
            left.set_yticks(range(len(table)), list(places))
            left.set(xlabel="score", ylim=(len(table) - 0.5, -0.5))
            left.set_title(f"Order by the method {self.method}")
            left.grid(axis="y", color="0.9")
            left.locator_params(axis="x", nbins=4)

            leading, worst = self.tiers[shown.index].head(top), self.tiers[shown.index].max()
            grid(right, ((worst - leading) / (worst - 1)).fillna(0), leading.map("{:,}".format))
            names = list(map("{} ({:.0%})".format, labels(shown.index, 20), shown))
            right.set_xticks(range(len(shown)), names, rotation=30, ha="right")
            right.set(yticks=[], title="Tier (1 is best)")
        return picture

    def _why(self) -> str:
        rival, ending = len(self.best), ""
        pair = self.expectations.iloc[[rival, 0]] * np.where(self.problem.cost, -1, 1)
        gap = pair.diff().iloc[1][self.weights > 0]
        if self.method == "cluster":
            tiers = (self.tiers.iloc[rival] - self.tiers.iloc[0])[gap.index]
            gap = tiers if tiers.any() else gap
            if not tiers.any():
                ending = " They share every tier, so the tied rows were compared again."
        elif self.method == "unclustered":
            ours, theirs = self.table.score.iloc[[0, rival]].map("{:.4f}".format)
            ending = f" It scores {ours} against {theirs}, out of 1"
            ending += ", which is all but a tie." if ours == theirs else "."
        sides = {"better": gap > 0, "worse": gap < 0, "not comparable": gap.isna()}
        said = [f"{k} on {listing([*gap.index[on]])}" for k, on in sides.items() if on.any()]
        standing = ", and ".join(said) or "no different in expectation"
        return f"Against {self.table.index[rival]}, {self.best[0]} is {standing}.{ending}"

    def _by_criterion(self, parts: np.ndarray) -> pd.DataFrame:
        """Label (criteria used, rows), with 0 for the other criteria."""
        used = self.weights.index[self.ranker.used]
        table = pd.DataFrame(parts.T[self.rows], self.table.index, used)
        return table.reindex(columns=self.weights.index, fill_value=0.0)
