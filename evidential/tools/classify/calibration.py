"""Turning fused probabilities, which are far too sure, into ones that mean what they say."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, softmax

# The grid that is searched. Sharpness is the power times the number of sources: at 1, the power
# about undoes the combining of n copies of one opinion.
SHARPNESS = np.geomspace(0.02, 50, 61)
FLOORS = expit(np.arange(-9, 3, 0.4))
USUAL_SHARPNESS = 1.5  # Sources that differ a little are worth a little more than one.
LEAST = 1e-300  # stands in for a probability of 0, which has no logarithm
DECIMALS = 6  # Losses are rounded, so that the order of a sum cannot break a tie.


class Calibration(NamedTuple):
    """p = (1 - floor) BetP^power / sum(BetP^power) + floor / K, which keeps the classes' order.

    >>> Calibration(power=0.5, floor=0.0)(np.array([[0.9, 0.1]])).round(2).tolist()
    [[0.75, 0.25]]
    """

    power: float
    floor: float

    def __call__(self, pignistic: np.ndarray) -> np.ndarray:
        """Probabilities (rows, classes) from pignistic ones."""
        tempered = softmax(self.power * np.log(pignistic.clip(LEAST)), axis=1)
        return (1 - self.floor) * tempered + self.floor / pignistic.shape[1]

    @classmethod
    def fit(cls, pignistic: np.ndarray, y: np.ndarray, sources: int) -> Self:
        """The grid's pair with the least log loss on held-out rows, under two weak priors.

        So that a few rows without an error do not give certainty, one more row counts as a guess,
        and the power is drawn toward the usual sharpness.
        """
        known, classes = ~np.isnan(pignistic[:, 0]), pignistic.shape[1]
        pignistic, y, floors = pignistic[known], y[known], FLOORS[:, None]
        losses = np.empty((len(SHARPNESS), len(FLOORS)))
        for i, sharpness in enumerate(SHARPNESS):
            true = cls(sharpness / sources, 0)(pignistic)[np.arange(len(y)), y]
            losses[i] = -np.log((1 - floors) * true + floors / classes).sum(axis=1)
        guess = np.log(FLOORS / classes) * (1 - 1 / classes) + np.log1p(-FLOORS) / classes
        losses -= guess
        losses += np.log(SHARPNESS / USUAL_SHARPNESS)[:, None] ** 2
        best, floor = np.unravel_index(losses.round(DECIMALS).argmin(), losses.shape)
        return cls(float(SHARPNESS[best] / sources), float(FLOORS[floor]))
