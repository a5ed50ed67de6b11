"""Student densities of many classes at once, with any readings integrated out.

Integrating readings out of a density with the precision matrix P takes a Schur complement: with H
the hidden attributes, L the Cholesky factor of P[H, H] and x the row's offset from the mean, the
squared distance x'Px falls by |inv(L) (Px)[H]|^2, and the log density by the sum of log diag(L).
L is built one hidden attribute at a time, so that all views share the work for what is missing.
"""

import math
from typing import NamedTuple

import numpy as np

from evidential.core.compiling import compiled

FREEDOM = 5.0  # Tails this heavy keep one odd reading from outweighing the rest of its row.


class Work(NamedTuple):
    """Work space for one row and one class."""

    offset: np.ndarray  # (attributes,): x, with 0 for what is missing
    pull: np.ndarray  # (attributes,): Px
    hidden: np.ndarray  # (attributes,): H
    factor: np.ndarray  # (attributes, attributes): L
    solved: np.ndarray  # (attributes,): inv(L) (Px)[H]


class Marginal(NamedTuple):
    """A row's place in a class's density once some readings are integrated out."""

    hidden: int  # how many
    distance: float  # the squared Mahalanobis distance of the others
    log_root: float  # the sum of log diag(L)


def log_densities(
    readings: np.ndarray, views: np.ndarray, means: np.ndarray, precisions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Log densities (rows, views, classes), and squared distances (rows, classes).

    A view marks the attributes that it sees. The densities lack the term that depends on the class
    alone, half the log determinant of its precision matrix.
    """
    d = readings.shape[1]
    work = Work(np.empty(d), np.empty(d), np.empty(d, np.int64), np.empty((d, d)), np.empty(d))
    constants = [
        math.lgamma((FREEDOM + seen) / 2) - seen / 2 * math.log(FREEDOM * math.pi)
        for seen in range(d + 1)
    ]
    readings, views = np.ascontiguousarray(readings), np.ascontiguousarray(views)
    return _log_densities(readings, views, means, precisions, np.array(constants), work)


@compiled(error_model="numpy")
def _log_densities(
    readings: np.ndarray,
    views: np.ndarray,
    means: np.ndarray,
    precisions: np.ndarray,
    constants: np.ndarray,
    work: Work,
) -> tuple[np.ndarray, np.ndarray]:
    rows, d = readings.shape
    densities = np.empty((rows, len(views), len(means)))
    distances = np.empty((rows, len(means)))
    for row in range(rows):
        for k in range(len(means)):
            precision = precisions[k]
            present = _without_the_missing(readings[row], means[k], precision, work)
            distances[row, k] = present.distance
            for view in range(len(views)):
                marginal = present
                for j in range(d):
                    if not (views[view, j] or np.isnan(readings[row, j])):
                        marginal = _hide(j, marginal, precision, work)
                seen = d - marginal.hidden
                tail = (FREEDOM + seen) / 2 * np.log1p(max(marginal.distance, 0.0) / FREEDOM)
                densities[row, view, k] = constants[seen] - marginal.log_root - tail
    return densities, distances


@compiled(error_model="numpy", forceinline=True)
def _without_the_missing(
    row: np.ndarray, mean: np.ndarray, precision: np.ndarray, work: Work
) -> Marginal:
    """Start on a row and a class: the marginal of the readings that are present."""
    for j in range(len(row)):
        work.offset[j] = 0 if np.isnan(row[j]) else row[j] - mean[j]
        work.pull[j] = 0
    for j in range(len(row)):
        for i in range(len(row)):
            work.pull[i] += precision[j, i] * work.offset[j]
    distance = 0.0
    for j in range(len(row)):
        distance += work.pull[j] * work.offset[j]
    marginal = Marginal(0, distance, 0.0)
    for j in range(len(row)):
        if np.isnan(row[j]):
            marginal = _hide(j, marginal, precision, work)
    return marginal


@compiled(error_model="numpy", forceinline=True)
def _hide(j: int, before: Marginal, precision: np.ndarray, work: Work) -> Marginal:
    """Integrate attribute j out as well, by adding a row to the Cholesky factor."""
    _, pull, hidden, factor, solved = work
    new = before.hidden
    rest, pivot = pull[j], precision[j, j]
    for old in range(new):
        entry = precision[j, hidden[old]]
        for older in range(old):
            entry -= factor[new, older] * factor[old, older]
        entry /= factor[old, old]
        factor[new, old] = entry
        rest -= entry * solved[old]
        pivot -= entry**2
    root = np.sqrt(pivot)
    hidden[new], factor[new, new], solved[new] = j, root, rest / root
    return Marginal(new + 1, before.distance - solved[new] ** 2, before.log_root + np.log(root))
