"""The sources of evidence: which attributes each reads, and what each says of a row."""

from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from evidential.tools.classify.discriminants import Discriminant
from evidential.tools.classify.screen import Screen
from evidential.tools.classify.trees import grow, tickets_by_merit

SOURCES = 16
PARTS = 4  # The attributes are dealt into this many parts, and most sources leave one out.
RELIABILITY = 0.99  # of a source with a reading: the rest is on the frame, so none has a veto
WORTH_A_THREAD = 2000  # With fewer rows, starting threads takes longer than growing the trees.


class Opinions(NamedTuple):
    """What each source says of each row."""

    probabilities: np.ndarray  # (rows, sources, classes)
    reliability: np.ndarray  # (rows, sources): 0 for a source that has no reading


def attribute_subsets(attributes: int) -> np.ndarray:
    """Marks (sources, attributes): four sources each leave out another quarter, a fifth none.

    >>> attribute_subsets(8).sum(axis=1)[:5].tolist()
    [6, 6, 6, 6, 8]
    """
    if attributes == 1:
        return np.ones((SOURCES, 1), bool)
    rng = np.random.default_rng(0)
    subsets: list[np.ndarray] = []
    while len(subsets) < SOURCES:
        part = rng.permutation(attributes) % PARTS
        subsets += [part != left_out for left_out in range(PARTS + 1)]  # The last leaves none out.
    return np.array(subsets[:SOURCES])


class Panel:
    """Groves on the first subsets and discriminants on the last, with the screen of their rows."""

    def __init__(
        self, readings: np.ndarray, y: np.ndarray, groves: int, discriminants: int, trees: int
    ) -> None:
        subsets, columns = attribute_subsets(readings.shape[1]), np.ascontiguousarray(readings.T)
        tickets = tickets_by_merit(columns, y, seed=SOURCES)  # The groves take the seeds below it.
        tasks = [delayed(grow)(columns, y, tickets * subsets[s], trees, s) for s in range(groves)]
        self.groves = Parallel(_threads(len(y)), backend="threading")(tasks)
        self.discriminant = Discriminant.fit(readings, y)
        self.screen = Screen(self.discriminant.pooled(), readings, y)
        modelled = np.isin(np.arange(readings.shape[1]), self.discriminant.attributes)
        views = subsets[SOURCES - discriminants :] & modelled
        self.subsets = np.concatenate([subsets[:groves], views])

    def opinions(self, readings: np.ndarray) -> Opinions:
        """The groves' opinions of readings (rows, attributes), and then the discriminants'."""
        trees = np.stack([grove.probabilities(readings) for grove in self.groves], axis=1)
        usual = self.screen.within_edges(readings)  # Far out, the widest class would always win.
        densities = self.discriminant.probabilities(usual, self.subsets[len(self.groves) :])
        has_a_reading = ~np.isnan(readings) @ self.subsets.T
        return Opinions(np.concatenate([trees, densities], axis=1), RELIABILITY * has_a_reading)


def _threads(rows: int) -> int:
    """joblib's `n_jobs`: every core, unless the table is small or other workers have taken them."""
    in_a_worker = get_active_backend()[0].nesting_level > 0
    return 1 if in_a_worker or rows < WORTH_A_THREAD else -1
