"""Ratings that the paper lacks: triangular densities, scipy's distributions and observations.

scipy's two families of distributions share no base class, so a `law` has no type.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from evidential.errors import InputError
from evidential.ranking.densities import (
    NODE_WEIGHTS,
    NODES,
    PIECES,
    STEPS,
    TAIL,
    UNCUT,
    Range,
    centred,
    integrate,
    within,
)
from evidential.ranking.values import Value, distribution

MAX_ATOMS = 1000  # a discrete distribution with more is cut into pieces like a density


def triangular(least: float, mode: float, most: float, cut: Range = UNCUT) -> Value:
    """A triangular density, cut to a range."""
    if not least <= mode <= most or least == most:
        raise InputError("write triangular(least, mode, greatest), in rising order")
    low, high = within(cut, (least, most))
    peak = min(max(mode, low), high)
    edges = np.unique([np.linspace(*side, PIECES // 2 + 1) for side in ((low, peak), (peak, high))])
    pieces = integrate(lambda x: np.interp(x, (least, mode, most), (0, 1, 0)), edges)
    return distribution(pieces, (low, high))


def frozen(law: Any) -> Value:
    """A scipy.stats distribution: a frozen one, such as norm(0, 1), or one like Normal()."""
    mean, quantile = law.mean(), getattr(law, "ppf", None) or law.icdf
    if np.ndim(mean) or not np.isfinite(mean):
        raise InputError("the distribution has no single finite expectation")
    ends = np.array(law.support(), dtype=float)
    span = tuple(np.where(np.isfinite(ends), ends, quantile(np.array([TAIL, 1 - TAIL]))))
    pieces = _atoms(law, quantile)
    if pieces is None:
        levels = (1 - np.cos(np.pi * STEPS)) / 2
        centres = quantile(levels[:-1, None] + np.diff(levels)[:, None] * NODES) @ NODE_WEIGHTS
        edges = np.r_[ends[0], quantile(levels[1:-1]), ends[1]]
        pieces = centred(np.diff(levels), centres, edges)
    lost = mean - pieces[:, 0] @ pieces[:, 1:].mean(axis=1)
    end = -1 if lost > 0 else 0  # what the quadrature misses lies in that tail
    if np.isinf(ends[end]):
        pieces[end, 1:] += lost / pieces[end, 0]
    else:
        pieces[:, 1:] += lost
    return distribution(pieces, span)


def observations(sample: np.ndarray) -> Value:
    """The empirical distribution of some finite numbers."""
    points, counts = np.unique(sample, return_counts=True)
    pieces = np.column_stack([counts / counts.sum(), points, points])
    return distribution(pieces, (points[0], points[-1]))


def _atoms(law: Any, quantile: Callable[[np.ndarray], np.ndarray]) -> np.ndarray | None:
    """The points of a discrete distribution, unless it has too many."""
    family = getattr(law, "dist", law)
    if hasattr(family, "xk"):
        points, probability = family.xk + (law.support()[0] - family.xk[0]), family.pk
    elif hasattr(family, "pmf") and (hasattr(law, "ppf") or np.isinf(law.pdf(law.median()))):
        # scipy's newer classes all have a pmf; the discrete ones have an infinite density.
        low, high = quantile(np.array([1e-9, 1 - 1e-9]))
        if high - low >= MAX_ATOMS:
            return None
        points = low + np.arange(round(high - low) + 1)
        # With a fractional loc, rounding moves a point off the lattice, where pmf gives 0.
        probability = np.diff(law.cdf(points + 0.5), prepend=0) if low % 1 else law.pmf(points)
    else:
        return None
    return np.column_stack([probability / probability.sum(), points, points])[probability > 0]
