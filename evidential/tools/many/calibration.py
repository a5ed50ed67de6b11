"""How sure to be. A hard problem misleads many sources, so the plain product is too sure."""

from typing import NamedTuple

import numpy as np

from evidential.core.evidence import Array
from evidential.tools.many.bayes import answers
from evidential.tools.many.confusion import Model
from evidential.tools.many.log import UNKNOWN, Integers, Log, normalised

SAMPLE = 2000  # reports, or known answers, on which the probabilities are calibrated
POWERS = 0.9 ** np.arange(60)  # that are tried, from 1 down
SLIPS = np.r_[0, np.geomspace(0.002, 0.5, 20)]  # shares of blind guessing that are tried
SLIP_COST = 10  # in log likelihood, for a share of 1: a few known answers show no slip
_TINY = np.finfo(float).tiny


class Softening(NamedTuple):
    """A power of the probabilities, and a share of blind guessing that is mixed in."""

    power: float
    slip: float

    def __call__(self, belief: Array) -> Array:
        """The softened probabilities: (problems, hypotheses)."""
        powered = normalised(np.asfortranarray(belief) ** self.power)
        if not self.slip:
            return powered
        return (1 - self.slip) * powered + self.slip / belief.shape[1]


def softening(log: Log, model: Model, known: Integers) -> Softening:
    """The softening that best foretells left-out reports, and then the known answers."""
    alone = np.flatnonzero(model.said.weight == 1)  # a copy would give a left-out report away
    left_out = np.random.default_rng(0).choice(alone, min(len(alone), SAMPLE), replace=False)
    own = _chances(log, model, left_out)
    best = _best(model.belief[log.problem[left_out]] / own, own, 1, SLIPS[:1])
    if len(given := np.flatnonzero(known != UNKNOWN)[:SAMPLE]):
        happened = (known[given, None] == np.arange(log.hypotheses)).astype(float)
        best = _best(model.belief[given], happened, best.power, SLIPS)
    return best


def _chances(log: Log, model: Model, reports: Integers) -> Array:
    """Each report's chance under each hypothesis, but for a factor: (reports, hypotheses)."""
    one_each = model.said._replace(
        starts=np.arange(len(reports) + 1),
        source=log.source[reports],
        entry=log.entry[reports],
        statement=model.said.statement[reports],
        shares=log.shares[reports] if log.graded else log.shares,
        weight=np.ones(len(reports)),
    )
    habits = model.habits._replace(prior=np.ones(log.hypotheses))
    return answers(one_each, habits, model.before[log.problem[reports]])


def _best(belief: Array, fits: Array, guess: float, slips: Array) -> Softening:
    """The softening, with a power near `guess`, under which `belief` foretells best.

    `fits` is the chance of what happened under each hypothesis: (cases, hypotheses).
    """
    scores, fits = np.log(belief + _TINY, order="F"), np.asfortranarray(fits)
    blind = slips[:, None] * fits.mean(axis=1) + _TINY
    least, best = np.inf, Softening(1, 0)
    for power in POWERS:
        foretold = (normalised(np.exp(power * scores)) * fits).sum(axis=1)
        loss = -np.log((1 - slips[:, None]) * foretold + blind).sum(axis=1)
        loss += np.log(power / guess) ** 2 + SLIP_COST * slips
        if loss.min() > least:
            break
        least, best = loss.min(), Softening(float(power), slips[loss.argmin()])
    return best
