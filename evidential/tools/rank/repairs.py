"""Where `method="cluster"` departs from the paper's exact method, and by which repair.

The table is clustered again by `ranking/definitions.py`, which needs a distance matrix. Its masses
are combined in closed form, since a list of focal sets can grow exponentially.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from evidential.ranking import definitions as paper
from evidential.ranking.definitions import Partition
from evidential.tools.rank.cluster import Clustering
from evidential.tools.rank.masses import log_parts, masses_from_logs
from evidential.tools.show.text import listing

# Within these limits the comparison takes about a second.
MAX_CELLS = 1_000
MAX_PIECES = 2_500  # of the rows of one criterion

SHOWN = 10  # places of the exact order: all those of the paper's example

SORTED = "the values of {} were sorted before they were clustered"
SEPARATED = "clusters of {} overlapped in expectation, and were redrawn"
SPLIT = "a tie that clustering cannot split was settled by the rows' expectations"
RESCALED = "the weight of a constant criterion was shared among the others"


def repair_notes(clustering: Clustering, rank: np.ndarray) -> Iterator[str]:
    """The repairs that made the result differ from the exact method's; nothing if it does not."""
    if any(criterion.expectation.min() <= 0 for criterion in clustering.criteria):
        return  # the exact method is undefined, and another note says what was done
    if _too_large(clustering):
        yield (
            "This table is too large to be compared with the paper's exact method, so our "
            "repairs to that method may have acted."
        )
        return
    comparison = _Comparison(clustering, rank)
    everyone = list(range(clustering.rows))
    exact = comparison.order(everyone)
    if not comparison.repairs:
        return
    names = clustering.problem.names
    outcome = "gives the same order, but other tiers or plausibilities"
    if exact != comparison.our_order(everyone):
        places = [" = ".join(names[row] for row in tie[:SHOWN]) for tie in exact[:SHOWN]]
        outcome = f"gives another order, which begins {' > '.join(places)}"
    repairs = [text.format(listing([*on])) for text, on in comparison.repairs.items()]
    yield f"A repair acted: {'; '.join(repairs)}. The paper's exact method {outcome}."


def _too_large(clustering: Clustering) -> bool:
    pieces = [np.diff(c.values.start)[c.codes].sum() for c in clustering.criteria]
    return clustering.rows * len(pieces) > MAX_CELLS or max(pieces, default=0) > MAX_PIECES


class _Comparison:
    """Runs the exact method, and collects the repairs that act wherever its result is not ours."""

    def __init__(self, clustering: Clustering, rank: np.ndarray) -> None:
        self.clustering = clustering
        self.rank = rank
        self.weights = clustering.problem.weights[clustering.used]  # as given, and not rescaled
        self.repairs: dict[str, dict[str, None]] = {}  # each with its criteria, in order

    def our_order(self, rows: list[int]) -> Partition:
        """The rows by rank, with those of equal rank together."""
        return paper.descending(rows, -self.rank[rows])

    def order(self, rows: list[int]) -> Partition:
        """As `definitions.order`."""
        if len(rows) == 1 or not self.clustering.criteria:
            return [rows]
        k_range = self.clustering.k_range
        partitions = [paper.partition(c, rows, 0, k_range) for c in self.clustering.criteria]
        ties = paper.descending(rows, self._log_plausibility(rows, partitions))
        exact = ties
        if len(ties) > 1:
            exact = [part for tie in ties for part in self.order(tie)]
        differs = exact != self.our_order(rows)
        if differs or len(rows) == self.clustering.rows:  # all the rows' tiers show in the result
            self._explain(rows, partitions)
        if differs and len(ties) == 1 and not self._split_by_clusters(rows):
            self.repairs[SPLIT] = {}
        return exact

    def _log_plausibility(self, rows: list[int], partitions: Sequence[Partition]) -> np.ndarray:
        masses = np.zeros((len(partitions), self.clustering.rows))
        for j, clusters in enumerate(partitions):
            logs = np.array([self.clustering.columns[j].logs[c].mean() for c in clusters])
            cluster_masses = masses_from_logs(logs, np.zeros(len(logs)))
            for cluster, mass in zip(clusters, cluster_masses, strict=True):
                masses[j, cluster] = mass
        return log_parts(masses[:, rows], self.weights).sum(axis=0)

    def _split_by_clusters(self, rows: list[int]) -> bool:
        _, masses = self.clustering.cluster(np.array(rows), np.zeros(len(rows), np.int64))
        gains = log_parts(masses, self.clustering.weights).sum(axis=0)
        return len(paper.descending(rows, gains)) > 1

    def _explain(self, rows: list[int], partitions: Sequence[Partition]) -> None:
        """Collect the repairs that stand between these exact clusters and our tiers."""
        clustering = self.clustering
        if not np.allclose(self.weights, clustering.weights, rtol=1e-12, atol=0):
            self.repairs[RESCALED] = {}
        tiers, _ = clustering.cluster(np.array(rows), np.zeros(len(rows), np.int64))
        for j, criterion in enumerate(clustering.criteria):
            exact = _as_sets(partitions[j])
            ours = _as_sets(paper.descending(rows, tiers[j]))
            if ours == exact or np.ptp(criterion.expectation[rows]) == 0:
                continue
            in_order = sorted(rows, key=clustering.columns[j].place.__getitem__)
            after_sorting = _as_sets(paper.partition(criterion, in_order, 0, clustering.k_range))
            if after_sorting != exact:
                self.repairs.setdefault(SORTED, {})[repr(criterion.name)] = None
            if after_sorting != ours:
                self.repairs.setdefault(SEPARATED, {})[repr(criterion.name)] = None


def _as_sets(clusters: Partition) -> set[frozenset[int]]:
    return set(map(frozenset, clusters))
