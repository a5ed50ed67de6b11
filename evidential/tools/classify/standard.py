"""A standard form of a table, which no order, name or unit of its rows, columns or classes alters.

A model that is fitted on it draws the same rows and attributes, however the table was laid out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LINEAR = 3.0  # Readings keep their spacing within about this many typical deviations.
FAR = 1e30  # Readings are capped this many typical deviations away, so that they stay finite.
NO_SKEW = 1e-9  # A smaller skew is rounding, and mirrors no attribute.
BLANK = 1e3  # What a missing value sorts as: more than any reading after the inverse sinh.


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
    return centre, -unit if skew < -NO_SKEW else unit


def standard_form(X: np.ndarray, y: np.ndarray) -> tuple[Scale, np.ndarray, np.ndarray]:
    """The scale of X's columns that vary, and the standard orders of its classes and of its rows.

    >>> X = np.array([[7.0, 30.0], [7.0, 10.0], [7.0, 20.0]])
    >>> scale = standard_form(X, np.array([0, 1, 0]))[0]
    >>> scale.columns.tolist(), scale(X).astype(float).round(2).tolist()
    ([1], [[0.98], [-0.98], [0.0]])
    """
    varying = np.flatnonzero(np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0))
    centre, unit = np.reshape([_centre_and_unit(X[:, j]) for j in varying], (-1, 2)).T
    readings = np.nan_to_num(Scale(varying, centre, unit)(X), nan=BLANK)
    members = [np.flatnonzero(y == k) for k in range(y.max() + 1)]
    order = _column_order(readings, members)
    readings = readings[:, order]
    members = [rows[np.lexsort([rows, *readings[rows].T])] for rows in members]
    classes = np.argsort(_ranks([readings[rows].tobytes() for rows in members]), kind="stable")
    scale = Scale(varying[order], centre[order], unit[order])
    return scale, classes, np.concatenate([members[k] for k in classes])


def _ranks(keys: Sequence[bytes | tuple[int, tuple[bytes, ...]]]) -> np.ndarray:
    """Each key's place among the distinct keys."""
    place = {key: i for i, key in enumerate(sorted(set(keys)))}
    return np.array([place[key] for key in keys], dtype=int)


def _column_order(readings: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    """Columns by their values in each class; equal ones by the rows in which those values stand.

    While columns tie, each row adds a fingerprint of itself to its readings, and the columns are
    compared again. That ends when no tie is left, or none was broken.
    """
    marked = readings.astype(float)
    rank = np.zeros(readings.shape[1], dtype=int)
    while True:
        distinct = len(set(rank))
        rank = _ranks(list(zip(rank, _contents(marked, members), strict=True)))
        if len(set(rank)) in (len(rank), distinct):
            return np.argsort(rank, kind="stable")
        marked = readings + _fingerprints(readings, rank)[:, None]


def _contents(readings: np.ndarray, members: list[np.ndarray]) -> list[tuple[bytes, ...]]:
    """Each column's sorted values in each class, in a form that ignores the classes' order."""
    by_class = [np.sort(readings[rows], axis=0).astype(np.float32) for rows in members]
    columns = range(readings.shape[1])
    return [tuple(sorted(part[:, j].tobytes() for part in by_class)) for j in columns]


def _fingerprints(readings: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """A number for each row, which does not change when columns of equal rank are swapped."""
    return np.sort(np.sin(readings + np.sqrt(rank + 2)), axis=1).sum(axis=1)
