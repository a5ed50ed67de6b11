"""Our masses: groves of trees and discriminants, each a source on a subset of the attributes."""

from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from evidential.core.evidence import Evidence, discount
from evidential.tools.classify.folds import inner_folds
from evidential.tools.classify.panel import RELIABILITY, SOURCES, Opinions, Panel
from evidential.tools.classify.standard import standard_form

FEWEST_GROVES = 4  # Only trees read the attributes that a discriminant leaves out.
TREES = 192  # shared among the groves
INNER_TREES = 4  # in each grove of an inner fold, which need only tell the better kind of source
POWERS = np.geomspace(0.5, 4, 10)  # by which a blend of the two kinds may be tempered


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
        readings, labels = self.scale_(X)[rows], np.argsort(self.classes_)[y[rows]]
        held, (probabilities, reliability) = held_out_opinions(readings, labels)
        groves = count_groves(probabilities, labels[held])
        self.panel_ = Panel(readings, labels, groves, SOURCES - groves, TREES // groves)
        chosen = np.r_[:groves, SOURCES + groves : 2 * SOURCES]
        opinions = Opinions(probabilities[:, chosen], reliability[:, chosen])
        self.held_out_ = self._masses(opinions), y[rows[held]]
        return self

    def _masses(self, opinions: Opinions) -> Evidence:
        classes = range(len(self.classes_))
        ordered = opinions.probabilities[..., np.argsort(self.classes_)]
        bayesian = Evidence(tuple(map(str, classes)), tuple(1 << k for k in classes), ordered)
        return discount(bayesian, opinions.reliability)

    def evidence(self, X: np.ndarray, screen: bool = True) -> Evidence:
        """Masses (rows, sources, classes + 1) for X; `screen=False` sets none aside."""
        readings = self.scale_(X)
        if screen:
            readings = self.panel_.screen(readings)
        return self._masses(self.panel_.opinions(readings))

    def atypical(self, X: np.ndarray) -> np.ndarray:
        """True for each reading of X (rows, columns) that is set aside."""
        readings, marks = self.scale_(X), np.zeros(X.shape, bool)
        lost = np.isnan(self.panel_.screen(readings))
        marks[:, self.scale_.columns] = lost & ~np.isnan(readings)
        return marks

    def sources(self) -> list[tuple[str, np.ndarray]]:
        """Each source's kind, and the columns that it reads."""
        groves = len(self.panel_.groves)
        kinds = ["trees"] * groves + ["discriminant"] * (SOURCES - groves)
        columns = [np.sort(self.scale_.columns[marks]) for marks in self.panel_.subsets]
        return list(zip(kinds, columns, strict=True))


def held_out_opinions(readings: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, Opinions]:
    """The rows that inner folds hold out, and what every grove and every discriminant says."""
    folds, classes = inner_folds(y), y.max() + 1
    rows = sum(len(test) for _, test in folds)
    probabilities = np.empty((rows, 2 * SOURCES, classes))
    reliability = np.empty((rows, 2 * SOURCES))
    held: list[int] = []
    for train, test in folds:
        panel = Panel(readings[train], y[train], SOURCES, SOURCES, INNER_TREES)
        places = slice(len(held), len(held) + len(test))
        probabilities[places], reliability[places] = panel.opinions(panel.screen(readings[test]))
        held.extend(test)
    return np.array(held, int), Opinions(probabilities, reliability)


def count_groves(probabilities: np.ndarray, y: np.ndarray) -> int:
    """How many sources should be groves, from held-out (rows, groves + discriminants, classes).

    Each count is weighed by the likelihood of its blend of the two kinds, at the blend's best
    power: otherwise the bolder kind would win, even where it is more often wrong.
    """
    groves, discriminants = (kind.mean(axis=1) for kind in np.split(probabilities, 2, axis=1))
    counts, fits = np.arange(FEWEST_GROVES, SOURCES + 1), []
    for count in counts:
        blend = (count * groves + (SOURCES - count) * discriminants) / SOURCES + 1 - RELIABILITY
        tempered = log_softmax(POWERS[:, None, None] * np.log(blend), axis=-1)
        fits.append(tempered[:, np.arange(len(y)), y].sum(axis=1).max())
    return round(softmax(fits) @ counts)
