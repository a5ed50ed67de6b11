"""How finely numbers are written: what rounding may hide, and what may match by chance."""

import numpy as np

MIN_WAYS = 20_000  # a match is no accident if the cells could have been filled in so many ways
SUM_TOLERANCE = 0.02  # four masses, each rounded to two decimals, can be so far from 1
NOISE = 1e-12  # relative differences up to this are the computer's rounding

_PLACES = 10.0 ** np.arange(7)  # a number with more decimals counts as unrounded


def sums_to_one(sums: np.ndarray | float) -> np.ndarray:
    """Whether each sum is 1, but for the rounding of its terms."""
    return np.abs(np.asarray(sums) - 1) <= SUM_TOLERANCE + NOISE


def last_place(values: np.ndarray) -> np.ndarray:
    """The place of each number's last digit: 0.01 for 2.25, 1 for 300, and 0 for 1/3."""
    scaled = values[..., None] * _PLACES
    whole = abs(scaled - scaled.round()) <= NOISE * abs(scaled)
    return whole.any(axis=-1) / _PLACES[whole.argmax(axis=-1)]


def common_step(values: np.ndarray) -> np.ndarray:
    """For each column of (rows, columns), the largest number of which all are multiples."""
    known = np.nan_to_num(values)
    largest = abs(known).max(axis=0)
    unit = NOISE * 10 ** np.ceil(np.log10(np.where(largest > 0, largest, 1)))
    return unit * np.maximum(np.gcd.reduce((known / unit).round().astype(np.int64)), 1)
