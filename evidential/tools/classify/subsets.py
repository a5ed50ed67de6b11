"""Our masses: groves of trees and discriminants, each a source on a subset of the attributes.

They are fitted on a standard form of the table, which no order, name or unit of its rows, columns
or classes alters. Seeded draws therefore pick the same rows and attributes for any layout.
"""

from typing import NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from scipy.special import softmax

from evidential.core.evidence import Evidence, discount
from evidential.tools.classify.discriminants import Discriminant, grow, tickets_by_merit

SOURCES = 16
FEWEST_GROVES = 4
TREES = 192  # shared among the groves
INNER_TREES = 4  # in each grove of an inner fold
RELIABILITY = 0.99  # of a source with a reading: the rest is on the frame, so none has a veto
LINEAR = 3.0  # Readings keep their spacing within about this many typical deviations.
FAR = 1e30  # Readings are capped this many typical deviations away.
FOLDS = 5
HELD_OUT = 2000  # Folds are drawn until about this many rows have been held out.
_WORTH_A_THREAD = 2000  # rows


class Scale(NamedTuple):
    """Centres attributes on their medians and draws in long tails, with an inverse sinh."""

    columns: np.ndarray  # (attributes,): where each stands in the user's table
    centre: np.ndarray
    unit: np.ndarray  # negative where the attribute is mirrored

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """The readings (rows, attributes) of X (rows, columns); NaN stays NaN."""
        with np.errstate(over="ignore"):
            deviation = np.clip((X[:, self.columns] - self.centre) / self.unit, -FAR, FAR)
        # Single precision drops the last digits, which depend on the units.
        return np.ascontiguousarray(LINEAR * np.arcsinh(deviation / LINEAR) + 0.0, np.float32)


def _centre_and_unit(column: np.ndarray) -> tuple[float, float]:
    """The median, and the median of the other values' distances from it, signed by the skew."""
    values = np.sort(column[~np.isnan(column)])
    centre = np.quantile(values, 0.5)
    deviation = values[values != centre] - centre
    unit = np.median(np.abs(deviation))
    skew = np.mean(np.arcsinh(deviation / unit))
    return centre, -unit if skew < -1e-9 else unit


def _ranks(keys: list) -> np.ndarray:
    """Each key's place among the distinct keys."""
    place = {key: i for i, key in enumerate(sorted(set(keys)))}
    return np.array([place[key] for key in keys], dtype=int)


def _column_order(readings: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    """Columns by their values in each class; equal ones by the rows in which those values stand."""
    marked = readings.astype(float)
    rank = np.zeros(readings.shape[1], dtype=int)
    while True:
        by_class = [np.sort(marked[rows], axis=0).astype(np.float32) for rows in members]
        keys = [(r, *sorted(part[:, j].tobytes() for part in by_class)) for j, r in enumerate(rank)]
        before, rank = rank, _ranks(keys)
        if len(set(rank)) in (len(rank), len(set(before))):
            return np.argsort(rank, kind="stable")
        mark = np.sort(np.sin(readings + np.sqrt(rank + 2)), axis=1).sum(axis=1, keepdims=True)
        marked = readings + mark


def standard_form(X: np.ndarray, y: np.ndarray) -> tuple[Scale, np.ndarray, np.ndarray]:
    """The scale of X's columns that vary, and the standard orders of its classes and of its rows.

    >>> X = np.array([[7.0, 30.0], [7.0, 10.0], [7.0, 20.0]])
    >>> scale = standard_form(X, np.array([0, 1, 0]))[0]
    >>> scale.columns.tolist(), scale(X).astype(float).round(2).tolist()
    ([1], [[0.98], [-0.98], [0.0]])
    """
    varying = np.flatnonzero(np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0))
    centre, unit = np.reshape([_centre_and_unit(X[:, j]) for j in varying], (-1, 2)).T
    readings = np.nan_to_num(Scale(varying, centre, unit)(X), nan=1e3)
    members = [np.flatnonzero(y == k) for k in range(y.max() + 1)]
    order = _column_order(readings, members)
    readings = readings[:, order]
    members = [rows[np.lexsort([rows, *readings[rows].T])] for rows in members]
    classes = np.argsort(_ranks([readings[rows].tobytes() for rows in members]), kind="stable")
    scale = Scale(varying[order], centre[order], unit[order])
    return scale, classes, np.concatenate([members[k] for k in classes])


def inner_folds(y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Stratified (training, held-out) rows. The only row of a class is never held out.

    >>> [held.tolist() for _, held in inner_folds(np.array([0, 0, 1]))] in ([[0], [1]], [[1], [0]])
    True
    """
    shuffled = np.random.default_rng(0).permutation(len(y))
    dealt = shuffled[np.argsort(y[shuffled], kind="stable")]
    dealt = dealt[np.bincount(y)[y[dealt]] > 1]
    count = max(FOLDS, len(y) // HELD_OUT)
    used = min(count, len(dealt), -(-HELD_OUT * count // len(y)))
    held = [dealt[fold::count] for fold in range(used)]
    return [(np.delete(np.arange(len(y)), rows), rows) for rows in held]


def attribute_subsets(attributes: int) -> np.ndarray:
    """Marks (sources, attributes): four sources each leave out another quarter, a fifth none.

    >>> attribute_subsets(8).sum(axis=1)[:5].tolist()
    [6, 6, 6, 6, 8]
    """
    rng = np.random.default_rng(0)
    quarters = np.array([rng.permutation(attributes) % 4 for _ in range(0, SOURCES, 5)])
    source = np.arange(SOURCES)
    return (quarters[source // 5] != source[:, None] % 5) | (attributes == 1)


class Panel:
    """Groves on the first subsets, then a discriminant on each of the subsets from `start` on."""

    def __init__(
        self, readings: np.ndarray, y: np.ndarray, groves: int, trees: int, start: int
    ) -> None:
        subsets, columns = attribute_subsets(readings.shape[1]), np.ascontiguousarray(readings.T)
        tickets = tickets_by_merit(columns, y, seed=SOURCES)
        tasks = [(columns, y, tickets * subsets[s], trees, s) for s in range(groves)]
        in_a_worker = get_active_backend()[0].nesting_level > 0  # The other cores are taken.
        threads = 1 if in_a_worker or len(y) < _WORTH_A_THREAD else -1
        self.groves = Parallel(threads, backend="threading")(delayed(grow)(*task) for task in tasks)
        self.discriminant = Discriminant(readings, y)
        modelled = np.isin(np.arange(readings.shape[1]), self.discriminant.attributes)
        self.subsets = np.concatenate([subsets[:groves], subsets[start:] & modelled])

    def opinions(self, readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each source's probabilities (rows, sources, classes) and reliability (rows, sources)."""
        trees = np.stack([grove.probabilities(readings) for grove in self.groves], axis=1)
        densities = self.discriminant.probabilities(readings, self.subsets[len(self.groves) :])
        reliability = RELIABILITY * (~np.isnan(readings) @ self.subsets.T)
        return np.concatenate([trees, densities], axis=1), reliability


def count_groves(probabilities: np.ndarray, y: np.ndarray) -> int:
    """How many sources should be groves, from held-out (rows, groves + discriminants, classes).

    Each count is weighed by the likelihood of its blend of the two kinds, at the blend's best
    power: otherwise the bolder kind would win, even where it is more often wrong.
    """
    groves, discriminants = (kind.mean(axis=1) for kind in np.split(probabilities, 2, axis=1))
    counts, fits = np.arange(FEWEST_GROVES, SOURCES + 1), []
    for count in counts:
        blend = (count * groves + (SOURCES - count) * discriminants) / SOURCES + 1 - RELIABILITY
        tempered = (softmax(power * np.log(blend), axis=1) for power in np.geomspace(0.5, 4, 10))
        fits.append(max(np.log(p[np.arange(len(y)), y]).sum() for p in tempered))
    return round(softmax(fits) @ counts)


class SubsetMasses:
    """Sixteen sources, each with mass on single classes and on the whole frame.

    A missing or atypical reading is integrated out of every source, and a source with no reading
    left is vacuous. Inner folds decide how many sources are groves.

    >>> X, y = np.arange(20.0)[:, None], np.arange(20) // 10
    >>> masses = SubsetMasses().fit(X, y).evidence(np.array([[1.0], [np.nan]])).masses
    >>> masses[:, 0].round(2).tolist()
    [[0.99, 0.0, 0.01], [0.0, 0.0, 1.0]]
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit to X (rows, columns) and the class indices y (rows,), 0 to K - 1.

        `held_out_` is the evidence on the inner folds' held-out rows, with their classes.
        """
        self.scale_, self.classes_, rows = standard_form(X, y)
        labels = np.argsort(self.classes_)[y[rows]]
        readings, folds = self.scale_(X)[rows], inner_folds(labels)
        held = np.concatenate([np.empty(0, int), *(test for _, test in folds)])
        parts = [(np.empty((0, 2 * SOURCES, len(self.classes_))), np.empty((0, 2 * SOURCES)))]
        for train, test in folds:
            both_kinds = Panel(readings[train], labels[train], SOURCES, INNER_TREES, start=0)
            parts.append(both_kinds.opinions(both_kinds.discriminant.screened(readings[test])))
        probabilities, reliability = map(np.concatenate, zip(*parts, strict=True))
        groves = count_groves(probabilities, labels[held])
        self.panel_ = Panel(readings, labels, groves, TREES // groves, start=groves)
        kept = np.r_[:groves, SOURCES + groves : 2 * SOURCES]
        self.held_out_ = self._masses(probabilities[:, kept], reliability[:, kept]), y[rows[held]]
        return self

    def _masses(self, probabilities: np.ndarray, reliability: np.ndarray) -> Evidence:
        classes = range(len(self.classes_))
        ordered = probabilities[..., np.argsort(self.classes_)]
        bayesian = Evidence(tuple(map(str, classes)), tuple(1 << k for k in classes), ordered)
        return discount(bayesian, reliability)

    def evidence(self, X: np.ndarray, screen: bool = True) -> Evidence:
        """Masses (rows, sources, classes + 1) for X; `screen=False` trusts every reading."""
        readings = self.scale_(X)
        if screen:
            readings = self.panel_.discriminant.screened(readings)
        return self._masses(*self.panel_.opinions(readings))

    def atypical(self, X: np.ndarray) -> np.ndarray:
        """True for each reading of X (rows, columns) that is set aside."""
        readings, marks = self.scale_(X), np.zeros(X.shape, bool)
        lost = np.isnan(self.panel_.discriminant.screened(readings))
        marks[:, self.scale_.columns] = lost & ~np.isnan(readings)
        return marks

    def sources(self) -> list[tuple[str, np.ndarray]]:
        """Each source's kind, and the columns that it reads."""
        panel = self.panel_
        return [
            ("trees" if s < len(panel.groves) else "discriminant", np.sort(self.scale_.columns[m]))
            for s, m in enumerate(panel.subsets)
        ]
