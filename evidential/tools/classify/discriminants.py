"""A discriminant: a heavy-tailed density for each class, which can do without any reading."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from evidential.tools.classify.student import FREEDOM, log_densities

WIDEST = 64  # Of more attributes, those that part the class means best are modelled: bounds time.
MOST_SHRINKAGE = 0.9  # The pooled correlations shrink by attributes / rows, but never vanish.
ROWS_PER_ATTRIBUTE = 3  # A class with this many trusts its own covariance as much as the pooled.
LEAST_VARIANCE = 1e-3  # of the attribute's own: added to each class's, in case that is 0
DECIMALS = 9  # Attributes are compared to this many, so that the order of a sum breaks no tie.
_CHUNK = 2**20  # log densities held at once


class Discriminant(NamedTuple):
    """Student densities with covariances drawn toward the pooled one, and that to its diagonal."""

    attributes: np.ndarray  # (modelled,): their places among all attributes
    counts: np.ndarray  # (classes,): training rows
    means: np.ndarray  # (classes, modelled)
    precisions: np.ndarray  # (classes, modelled, modelled)
    log_weights: np.ndarray  # (classes,): log of the count over the covariance's root determinant

    @classmethod
    def fit(cls, readings: np.ndarray, y: np.ndarray) -> Self:
        """Fit to readings (rows, attributes), which may have gaps, and class indices y (rows,)."""
        counts, centre = np.bincount(y), _mean(readings, 0.0)
        means = np.array([_mean(readings[y == k], centre) for k in range(len(counts))])
        variance = _mean((readings - centre) ** 2, 0.0)
        variance[variance == 0] = 1
        parting = np.average((means - centre) ** 2, axis=0, weights=counts) / variance
        best = np.sort(np.argsort(-parting.round(DECIMALS), kind="stable")[:WIDEST])
        means = np.ascontiguousarray(means[:, best])
        covariances = _covariances(readings[:, best] - means[y], y, variance[best])
        log_weights = np.log(counts) - np.linalg.slogdet(covariances)[1] / 2
        return cls(best, counts, means, np.linalg.inv(covariances), log_weights)

    def pooled(self) -> Self:
        """The same classes with one covariance, the mean of theirs."""
        shared = np.average(np.linalg.inv(self.precisions), axis=0, weights=self.counts)
        precisions = np.tile(np.linalg.inv(shared), (len(self.counts), 1, 1))
        log_weights = np.log(self.counts) - np.linalg.slogdet(shared)[1] / 2
        return self._replace(precisions=precisions, log_weights=log_weights)

    def probabilities(self, readings: np.ndarray, views: np.ndarray) -> np.ndarray:
        """Posteriors (rows, views, classes), each from the attributes that its view marks."""
        joint = self._log_joint(readings[:, self.attributes], views[:, self.attributes])
        return softmax(joint, axis=-1)

    def surprise(self, modelled: np.ndarray) -> np.ndarray:
        """-log p(reading | the row's other readings), or NaN if missing: (rows, modelled)."""
        d = len(self.attributes)
        views = ~np.eye(d + 1, d, dtype=bool)  # all but one attribute in turn, then all
        joint = (self._log_joint(part, views) for part in self._chunks(modelled))
        density = np.concatenate([_log_sum(part) for part in joint])
        others, whole = density[:, :-1], density[:, -1:]
        return np.where(np.isnan(modelled), np.nan, others - whole)

    def distance(self, modelled: np.ndarray) -> np.ndarray:
        """Each row's squared Mahalanobis distance from the nearest class, per reading present."""
        no_views = np.empty((0, len(self.attributes)), bool)
        nearest = [
            log_densities(part, no_views, self.means, self.precisions)[1].min(axis=1)
            for part in self._chunks(modelled)
        ]
        return (FREEDOM + np.concatenate(nearest)) / (FREEDOM + np.sum(~np.isnan(modelled), axis=1))

    def _log_joint(self, modelled: np.ndarray, views: np.ndarray) -> np.ndarray:
        return log_densities(modelled, views, self.means, self.precisions)[0] + self.log_weights

    def _chunks(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.array_split(rows, 1 + len(rows) * self.means.size // _CHUNK)


def _covariances(residuals: np.ndarray, y: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Each class's covariance (classes, d, d), from the rows' offsets from their class means."""
    n, d = residuals.shape
    floor = np.diag((LEAST_VARIANCE + 1 / n**2) * variance)
    scatter, shrinkage = _scatter(residuals), min(MOST_SHRINKAGE, d / n)
    pooled = (1 - shrinkage) * scatter + shrinkage * np.diag(np.diag(scatter)) + floor
    covariances = []
    for k in range(y.max() + 1):
        own = residuals[y == k]
        rows = np.sum(~np.isnan(own), axis=0).min(initial=len(own))  # of the emptiest attribute
        trust = rows / (rows + ROWS_PER_ATTRIBUTE * d)
        covariances.append(trust * _scatter(own) + (1 - trust) * pooled + floor)
    return np.array(covariances)


def _mean(values: np.ndarray, default: np.ndarray | float) -> np.ndarray:
    """The mean of each column's values that are present, or the default if none is."""
    count = np.sum(~np.isnan(values), axis=0)
    return np.where(count > 0, np.nansum(values, axis=0, dtype=float) / count.clip(1), default)


def _scatter(residuals: np.ndarray) -> np.ndarray:
    """The covariance of residuals (rows, attributes) with gaps; never indefinite."""
    scaled = np.nan_to_num(residuals) / np.sqrt(np.sum(~np.isnan(residuals), axis=0).clip(1))
    return scaled.T @ scaled


def _log_sum(logs: np.ndarray) -> np.ndarray:
    """log(sum(exp)) over the last axis; scipy's `logsumexp` takes longer than the densities."""
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
