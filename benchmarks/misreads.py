"""How often honest tables are refused, and how often rows of summaries are found.

These are the rates in docs/files.md. Run: python benchmarks/misreads.py [SEED] [SHARE OF TRIALS]
"""

import sys
from collections.abc import Callable
from string import ascii_lowercase

import numpy as np
import pandas as pd

from evidential.errors import InputError
from evidential.tools.read.criteria import read_alternatives
from evidential.tools.read.sources import read_sources

NAMES = [f"Q{first}{second}" for first in "aeiou" for second in ascii_lowercase]  # give no hint

Shape = tuple[int, int]
Draw = Callable[[np.random.Generator, Shape], np.ndarray]


def whole(low: int, high: int, step: float = 1) -> Draw:
    """Multiples of a step, from `low` to `high` times that step."""
    return lambda rng, shape: (rng.integers(low, high + 1, shape) * step).round(9)


def masses(steps: int) -> Draw:
    """Rows that sum to 1, in so many steps."""

    def draw(rng: np.random.Generator, shape: Shape) -> np.ndarray:
        shares = rng.dirichlet(np.ones(shape[1]), shape[0])
        return rng.multinomial(steps, shares) / steps

    return draw


def lognormal(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    return rng.lognormal(3, 0.5, shape).round()


def growing(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Small whole numbers in columns that all grow with one size."""
    size = rng.lognormal(0, 0.6, (shape[0], 1))
    return np.ceil(size * rng.uniform(2, 10, shape[1]) * rng.lognormal(0, 0.2, shape))


HONEST = {
    "scores from 1 to 5": whole(1, 5),
    "scores from 1 to 10": whole(1, 10),
    "scores from 0 to 2": whole(0, 2),
    "scores from -3 to 3": whole(-3, 3),
    "masses in steps of 0.1": masses(10),
    "masses in steps of 0.05": masses(20),
    "multiples of 10": whole(1, 10, 10),
    "multiples of 0.1": whole(1, 10, 0.1),
    "lognormal whole numbers": lognormal,
    "columns that grow with one size": growing,
}
AMOUNTS = {"scores from 1 to 9": whole(1, 9), "three-digit amounts": whole(100, 999)}
SUMMARIES = {
    "sums": lambda values: [values.sum(axis=0)],
    "means to one decimal": lambda values: [values.mean(axis=0).round(1)],
    "means to two decimals": lambda values: [values.mean(axis=0).round(2)],
    "means to no decimal": lambda values: [values.mean(axis=0).round()],
    "least and greatest": lambda values: [values.min(axis=0), values.max(axis=0)],
}


def is_refused(values: np.ndarray, as_masses: bool = False) -> bool:
    table = pd.DataFrame(values, NAMES[: len(values)], list("pqrstu")[: values.shape[1]])
    try:
        read_sources(table) if as_masses else read_alternatives(table, cost=[])
    except InputError:
        return True
    return False


def tables(draw: Draw, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Tables of 3 to 30 rows and 2 to 6 columns."""
    return [draw(rng, (rng.integers(3, 31), rng.integers(2, 7))) for _ in range(count)]


def main(seed: int = 0, share: float = 1) -> None:
    rng = np.random.default_rng(seed)
    count = round(1000 * share)
    for kind, draw in HONEST.items():
        refused = sum(is_refused(t, "masses" in kind) for t in tables(draw, count, rng))
        print(f"Honest, {kind}: {refused} of {count:,} refused", flush=True)
    count = round(150 * share)
    for summary, last_rows in SUMMARIES.items():
        for kind, draw in AMOUNTS.items():
            made = [np.vstack([t, *last_rows(t)]) for t in tables(draw, count, rng)]
            print(f"{kind} with {summary}: {sum(map(is_refused, made))} of {count} refused")


if __name__ == "__main__":
    main(*(kind(text) for kind, text in zip((int, float), sys.argv[1:], strict=False)))
