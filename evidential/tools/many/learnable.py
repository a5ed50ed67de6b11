"""Whether a log shows enough to learn from."""

import numpy as np

from evidential.tools.many.log import ENOUGH, ROUNDING, UNKNOWN, Integers, Log

FEW = 16  # sources; with more, some are taken to speak of the same thing
RELATED = 3.0  # standard deviations by which two sources must agree, or disagree, beyond chance
_SAMPLE = 2000  # problems on which that is judged


def obstacle(log: Log, known: Integers) -> str:
    """Why nothing can be learnt, as a sentence; or no text, if something can."""
    if np.count_nonzero(np.diff(log.starts)) < ENOUGH:
        return f"Fewer than {ENOUGH} problems are too few to learn from."
    unaided = np.all(known == UNKNOWN)
    if log.graded and unaided and log.sources <= FEW and not _any_related(log):
        return "No two sources agree or disagree more than by chance, so none can judge another."
    return ""


def _any_related(log: Log) -> bool:
    """Whether the probabilities of some two sources lean the same way, or opposite ways.

    Those of a sensor that tells A|B from C|D and of one that tells A|C from B|D do neither.
    """
    shared = np.flatnonzero(np.diff(log.starts) > 1)
    problems = shared[:: len(shared) // _SAMPLE + 1]
    reports = np.isin(log.problem, problems)
    leaning = np.zeros((len(problems), log.sources, log.hypotheses))
    place = np.searchsorted(problems, log.problem[reports]), log.source[reports]
    leaning[place] = log.shares[reports] - 1 / log.hypotheses
    alike = np.triu(leaning @ leaning.swapaxes(1, 2), 1)  # (problems, sources, sources)
    luck = np.sqrt(np.sum(alike**2, axis=0))
    return bool(np.any(abs(alike.sum(axis=0)) > RELATED * luck + ROUNDING))
