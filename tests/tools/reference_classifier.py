"""Plain forms of the compiled parts of our mass generator."""

import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_t

from evidential.tools.classify.student import FREEDOM
from evidential.tools.classify.trees import LEAF, MIXED


def shares(nodes, row, classes, index=0):
    """One tree's class shares, by recursion; both branches where there is no reading."""
    attribute, child, cut, share = nodes[index].tolist()
    if attribute == LEAF:
        return np.eye(classes)[child]
    if attribute != MIXED and not np.isnan(row[attribute]):
        return shares(nodes, row, classes, child + (row[attribute] > cut))
    first, second = (shares(nodes, row, classes, child + i) for i in (0, 1))
    return share * first + (1 - share) * second


def log_joint(model, counts, row, seen):
    """log(class size times the Student density of the seen readings), for each class."""
    seen = seen & ~np.isnan(row)
    if not seen.any():
        return np.log(counts)
    shapes = np.linalg.inv(model.precisions)[:, seen][:, :, seen]
    densities = [
        multivariate_t(mean[seen], shape, df=FREEDOM).logpdf(row[seen])
        for mean, shape in zip(model.means, shapes, strict=True)
    ]
    return np.log(counts) + densities


def distance(model, row):
    """The least squared Mahalanobis distance of the readings present, per reading."""
    seen = ~np.isnan(row)
    shapes = np.linalg.inv(model.precisions)[:, seen][:, :, seen]
    offsets = (row - model.means)[:, seen]
    least = min(x @ np.linalg.solve(shape, x) for x, shape in zip(offsets, shapes, strict=True))
    return (FREEDOM + least) / (FREEDOM + seen.sum())


def posterior(model, counts, row, seen):
    return softmax(log_joint(model, counts, row, seen))
