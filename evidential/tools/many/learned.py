"""Learn from many problems how each source errs, and which sources err together.

The model is Dawid and Skene's: for each source, a table of how often it names each hypothesis
when each is true. docs/many.md explains what is added to it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from evidential.core.compiling import compiled
from evidential.core.evidence import Array

Integers = NDArray[np.intp]

MIN_PROBLEMS = 30  # to learn from; and for a source to be compared with others
MAX_COMPARED = 1000  # copies are sought among this many sources, the busiest
_PAIRS = 1e8  # pairs of reports in one comparison of the sources; past it, problems are sampled
_SETTLED = 0.005  # the share of the belief that may still be to move when fitting stops
_SAMPLE = 2000  # reports, or known answers, on which the probabilities are calibrated


class Log(NamedTuple):
    """Reports in the order of their problems. Problems, sources and hypotheses count from 0."""

    starts: Integers  # (problems + 1,): where each problem's reports begin
    problem: Integers  # (reports,)
    source: Integers  # (reports,)
    favourite: Integers  # (reports,): the hypothesis to which the report gives most
    shares: Array  # (reports, hypotheses): its probabilities; no rows if the reports are votes
    seen: Integers  # (sources,): the number of reports
    shape: tuple[int, int, int]  # problems, sources, hypotheses


def leaders(scores: Array) -> NDArray[np.bool_]:
    """Each row's largest entry, and any that tie with it."""
    scores = np.asfortranarray(scores)  # numpy is slow along short rows that are stored together
    return scores >= scores.max(axis=1, keepdims=True) - 1e-9


def _normalised(values: NDArray[Any]) -> Array:
    return values / values.sum(axis=1, keepdims=True)


def _votes(log: Log, weight: Array) -> NDArray[Any]:
    """The weighted votes: (problems, hypotheses)."""
    problems, _, k = log.shape
    votes = np.bincount(log.favourite * problems + log.problem, weight, k * problems)
    return votes.reshape(k, problems).T


@compiled
def _meetings(log: Log, slot: NDArray[np.uintp], size: int, answer: Integers) -> tuple[Any, Any]:
    """Confusion counts (s, answer, named), and how often t differs from and repeats an error of s.

    `slot` numbers each report's source. The slot `size` and the answer -1 are not judged.
    """
    starts, named, k = log.starts, log.favourite, log.shape[2]
    tables, pairs = np.zeros((size, k + 1, k)), np.zeros((size, size + 1, 2), np.int32)
    for p in np.flatnonzero(answer >= 0):
        first, end = np.uintp(starts[p]), np.uintp(starts[p + 1])  # unsigned indices are faster
        for r in range(first, end):
            s, j = slot[r], named[r]
            if s < np.uintp(size):
                tables[s, answer[p], j] += 1
                for other in range(first, first if j == answer[p] else end):
                    pairs[s, slot[other], np.uintp(named[other] == j)] += 1
    return tables, pairs[:, :size]


def _shared_errors(log: Log, who: Integers, answer: Integers) -> tuple[Array, Array, Array]:
    """For each two sources: the errors shared beyond chance, their variance, and their most.

    The answer k, which is no hypothesis, makes every report an error, and so measures agreement.
    """
    (_, sources, k), n = log.shape, len(who)
    slot = np.full(sources, n, np.uintp)
    slot[who] = np.arange(n)
    crowd = np.diff(log.starts) * (answer >= 0)
    if (work := crowd @ crowd.clip(max=n)) > _PAIRS:
        answer = np.where(np.random.default_rng(0).random(len(answer)) < _PAIRS / work, answer, -1)
    tables, pairs = _meetings(log, slot[log.source], n, answer)
    errors = (tables * (1 - np.eye(k + 1, k))).reshape(n, k * (k + 1))
    habits = tables / tables.sum(axis=2, keepdims=True).clip(min=1)
    chance = errors / errors.sum(axis=1, keepdims=True).clip(min=1) @ habits.reshape(errors.shape).T
    hits, misses = pairs[..., 1] * (1 - chance), pairs[..., 0] * chance
    most = hits + pairs[..., 0] - misses
    np.fill_diagonal(hits, 0)
    shared, variance = hits - misses, hits + chance * (misses - hits)
    return (shared + shared.T) / 2, (variance + variance.T) / 2, (most + most.T) / 2


def _kappa(shared: Array, variance: Array, most: Array) -> Array:
    """Cohen's kappa of two sources' errors, or 0 if luck could give it to one of so many pairs."""
    return shared * (shared > np.sqrt(4 * np.log1p(len(most)) * (variance + 0.5))) / (most + 1e-9)


def _in_step(log: Log, who: Integers) -> NDArray[np.bool_]:
    """Whether two sources' probabilities vary in step around what each usually gives."""
    cell = log.source * log.shape[2] + log.favourite
    blend = log.shares @ np.arange(log.shape[2])
    unusual = blend - np.bincount(cell, blend)[cell] / np.bincount(cell)[cell]
    x = csr_array((unusual, log.source, log.starts), log.shape[:2])[:, who]
    energy = ((x * x).T @ (x != 0)).toarray()
    return (x.T @ x).toarray() > 0.95 * np.sqrt(energy * energy.T) + 1e-9


def _groups(linked: NDArray[np.bool_]) -> Integers:
    """Each source's group of directly or indirectly linked ones."""
    return connected_components(csr_array(linked))[1]


def _outvoted(log: Log, members: Integers, witnesses: Integers) -> bool:
    """Whether witnesses agree in their dissent from a group, as they would not if it were right."""
    (_, sources, k), answer = log.shape, np.full(log.shape[0], -1)
    r = np.flatnonzero(np.isin(np.arange(sources), members)[log.source])
    cells, votes = np.unique(log.problem[r] * k + log.favourite[r], return_counts=True)
    agreed = cells[np.argsort(votes, kind="stable")[np.sum(votes < 2) :]]
    answer[agreed // k] = agreed % k  # the last, with most votes, stands
    shared, variance, _ = map(np.sum, _shared_errors(log, witnesses, answer))
    return bool(shared > 2.5 * np.sqrt(2 * variance + len(witnesses) ** 2))


def _first_guess(log: Log, who: Integers, echo: Array) -> Integers:
    """The vote, in which sources that echo one another share about one say."""
    say = np.ones(log.shape[1])
    for _ in range(3):
        say[who] /= say[who] + echo @ say[who]
    return _votes(log, say[log.source]).argmax(axis=1)


def _clusters(log: Log, known: Integers) -> Integers:
    """Each source's cluster: twins share one, as do those that give the same wrong answers.

    Accurate sources seem to do that too, wherever the first guess is wrong. So such a group stands
    only if the others show it wrong. The loosest is tried first, and another group is one witness.
    """
    (problems, sources, k), seen = log.shape, log.seen
    busiest = np.argsort(-seen, kind="stable")[:MAX_COMPARED]
    who = busiest[seen[busiest] >= MIN_PROBLEMS]
    shared, variance, most = _shared_errors(log, who, np.full(problems, k))
    agreement, cluster = _kappa(shared, variance, most), np.arange(sources)
    if not agreement.any() and not len(log.shares):
        return cluster
    guess = _first_guess(log, who, agreement**2 * most / (most.diagonal()[:, None] + 1e-9))
    errors = _kappa(*_shared_errors(log, who, np.where(known >= 0, known, guess)))
    twin = _groups(_in_step(log, who)) if len(log.shares) else np.arange(len(who))
    group = _groups((errors > 0.5) | (twin == twin[:, None]))
    suspects = [group == g for g in np.flatnonzero(np.bincount(group) > 1)]
    for inside in sorted(suspects, key=lambda inside: agreement[inside][:, inside].max()):
        first = np.unique(group, return_index=True)[1]
        if np.ptp(twin[inside]) and not _outvoted(log, who[inside], who[first[~inside[first]]]):
            group[inside] = len(who) + twin[inside]
    _, first, member = np.unique(group, return_index=True, return_inverse=True)
    cluster[who] = who[first[member]]
    return cluster


def _weights(log: Log, cluster: Integers) -> Array:
    """Each report's share of the one vote that its cluster has on its problem."""
    weight = np.ones(len(log.source))
    shared = np.flatnonzero((np.bincount(cluster)[cluster] > 1)[log.source])
    voice = cluster[log.source[shared]] * log.shape[0] + log.problem[shared]
    _, same, sizes = np.unique(voice, return_inverse=True, return_counts=True)
    weight[shared] = 1 / sizes[same]
    return weight


class Habits(NamedTuple):
    """What is learnt about the sources. The tables are (sources, named, true)."""

    counts: Array  # confusion tables
    record: Array  # (sources, 2): right answers and reports, with those of a usual source added
    even: float  # pseudo-counts for each true hypothesis, which err evenly at the record's rate
    typical: Array  # the probabilities that a source gives when it names a favourite
    trust: float  # how far the sources' probabilities hold, from 0 to 1
    prior: Array  # (hypotheses,): how common each is, but for a factor


@compiled(error_model="numpy")
def _answers(log: Log, habits: Habits, weight: Array, belief: Array) -> Array:
    """Bayes' rule on each problem's reports: (problems, hypotheses).

    The habits were counted from `belief`. A problem's own part in them is taken out again, or a
    report would vouch for itself.
    """
    counts, record, even, typical, trust, prior = habits
    starts, _, source, favourite, shares, _, (_, _, k) = log
    totals, same, answers = counts.sum(axis=1) + even, np.eye(k), np.empty_like(belief)
    chance, odds, scores = np.empty(k), np.empty(k), np.zeros(k)
    for p in range(len(belief)):
        first, end = np.uintp(starts[p]), np.uintp(starts[p + 1])
        for h in range(k):
            odds[h], scores[h] = prior[h], 0
        for r in range(first, end):
            s, j = np.uintp(source[r]), np.uintp(favourite[r])
            right = even * (record[s, 0] - belief[p, j]) / (record[s, 1] - 1)
            wrong = (even - right) * (1 / (k - 1))
            for h in range(k):
                others = counts[s, j, h] - belief[p, h] + wrong + same[j, h] * (right - wrong)
                chance[h] = others / (totals[s, h] - belief[p, h])
            for h in range(k if len(shares) else 0):
                chance[h] *= min(max(1 + trust * (shares[r, h] / typical[s, j, h] - 1), 0.1), 10)
            for h in range(k if weight[r] < 1 else 0):
                chance[h] **= weight[r]
            for h in range(k):
                odds[h] *= chance[h]
            if end - first > 16 and (end - r) % np.uintp(16) == 1:  # a long product would underflow
                for h in range(k):
                    odds[h], scores[h] = 1, scores[h] + np.log(odds[h])
        if end - first > 16:
            np.exp(scores - scores.max(), odds)
        total = odds.sum()
        for h in range(k):
            answers[p, h] = odds[h] / total
    return answers


def _strength(counts: Array, expected: Any) -> float:
    """Pseudo-counts that pull counts (rows, k, ...) to their expected shares: few if they stray.

    It is the moment estimate of a Dirichlet prior, from Pearson's chi-squared less its noise.
    """
    n, free = np.einsum("sk...->s...", counts)[:, None], counts.shape[1] - 1
    chance = free * np.minimum(n, 1).sum()
    strayed = np.sum((counts - n * expected) ** 2 / (np.maximum(n, 1) * expected))
    excess = max(strayed - chance - np.sqrt(2 * chance), 1e-9)
    return min(max(free * np.maximum(n - 1, 0).sum() / excess, 2.0), 1000.0)


def _evenly(accuracy: Array, k: int) -> Array:
    """Confusion tables whose errors are spread evenly: (sources, hypotheses, hypotheses)."""
    return np.where(np.eye(k), accuracy[:, None, None], (1 - accuracy[:, None, None]) / (k - 1))


class Model(NamedTuple):
    """What expectation-maximisation ends with."""

    before: Array  # (problems, hypotheses): the answers from which the habits were counted
    habits: Habits
    belief: Array  # (problems, hypotheses): the answers that follow from the habits


def _fit(log: Log, weight: Array, belief: Array, known: Integers) -> Model:
    """Estimate the habits from the answers, and the answers from the habits, in turn."""
    (problems, sources, k), seen, graded = log.shape, log.seen, len(log.shares) > 0
    cell, given = log.source * k + log.favourite, np.flatnonzero(known >= 0)
    said = csr_array((np.ones(len(cell)), cell, log.starts), (problems, sources * k)).T
    claimed, lead = np.zeros((0, k, k)), np.full(sources, 1 - 1 / k)  # a claim's lead over chance
    if graded:
        claimed = np.stack([np.bincount(cell, h, sources * k) for h in log.shares.T], axis=1)
        claimed = claimed.reshape(sources, k, k)
        lead = (np.einsum("skk->s", claimed) - seen / k) / seen.clip(min=1)
    typical, moved = claimed, 0.0
    for turn in range(50):
        before = belief.copy()
        before[given] = np.eye(k)[known[given]]
        counts, common = (said @ before).reshape(sources, k, k), np.ones(problems) @ before
        right = np.einsum("skk->s", counts)
        held = (np.sum(right - seen / k) + 20) / (lead @ seen + 20)  # as if some claims had held
        trust = min(max(held, 0.0), 1.0)
        usual = np.minimum(1 / k + trust * lead, 0.95)
        if turn < 3:  # later, the sources that were trusted would confirm their own trust
            alike = _strength(np.c_[right, seen - right], np.c_[usual, 1 - usual])
            even = _strength(counts, _evenly((right + alike * usual) / (seen + alike), k))
        if graded:
            typical = claimed + even * _evenly(0.999 * lead + 1 / k, k)
            typical /= typical.sum(axis=2, keepdims=True)
        record = np.c_[right + alike * usual, seen + alike]
        prior = common + _strength(common[None], 1 / k) / k
        habits = Habits(counts, record, even, typical, trust, prior)
        step = belief - (belief := _answers(log, habits, weight, before))
        last, moved = moved, np.abs(step).sum() / 2 / problems
        if moved**2 <= _SETTLED * (last - moved):  # the rest of a geometric series
            break
    return Model(before, habits, belief)


def _meaning(model: Model, cluster: Integers, known: Integers) -> Integers:
    """The hypothesis that each learnt class stands for, which no likelihood can tell.

    It is the one that most sources name for that class, unless the known answers say otherwise.
    """
    _, habits, belief = model
    k, counts = belief.shape[1], habits.counts / np.bincount(cluster)[cluster, None, None]
    support = k * np.einsum("sjk,sik->kj", _normalised(leaders(counts)), counts) / counts.sum()
    support += belief[known >= 0].T @ np.eye(k)[known[known >= 0]] / 5
    return linear_sum_assignment(support + 1e-6 * np.eye(k), maximize=True)[1]


def _tempered(belief: Array, fits: Array, guess: float, slips: Array) -> tuple[float, float]:
    """The power of the belief, near `guess`, and the share of blind guessing that foretell best.

    `fits` is the chance of what happened under each hypothesis: (cases, hypotheses).
    """
    scores, fits = np.log(belief + 1e-300, order="F"), np.asfortranarray(fits)
    blind, best = slips[:, None] * fits.mean(axis=1) + 1e-300, (np.inf, 1.0, 0.0)
    for power in 0.9 ** np.arange(60):
        foretold = (_normalised(np.exp(power * scores)) * fits).sum(axis=1)
        loss = -np.log((1 - slips[:, None]) * foretold + blind).sum(axis=1)
        loss += np.log(power / guess) ** 2 + 10 * slips
        if loss.min() > best[0]:
            break
        best = loss.min(), power, slips[loss.argmin()]
    return best[1:]


def _calibrated(log: Log, model: Model, weight: Array, known: Integers) -> Array:
    """The probabilities, made as sure as best foretells left-out reports, then known answers.

    A hard problem misleads many sources at once, so the plain product is too sure.
    """
    before, habits, belief = model
    k, alone = log.shape[2], np.flatnonzero(weight == 1)
    r = np.random.default_rng(0).choice(alone, min(len(alone), _SAMPLE), replace=False)
    each, shares = np.arange(len(r) + 1), log.shares[r] if len(log.shares) else log.shares
    apart = Log(each, each[:-1], log.source[r], log.favourite[r], shares, log.seen, log.shape)
    own = _answers(apart, habits._replace(prior=np.ones(k)), weight[r], before[log.problem[r]])
    power, slip = _tempered(belief[log.problem[r]] / own, own, 1, np.zeros(1))
    if len(given := np.flatnonzero(known >= 0)[:_SAMPLE]):
        slips = np.r_[0, np.geomspace(0.002, 0.5, 20)]
        power, slip = _tempered(belief[given], np.eye(k)[known[given]], power, slips)
    return (1 - slip) * _normalised(np.asfortranarray(belief) ** float(power)) + slip / k


def learn(log: Log, known: Integers) -> tuple[Array, Integers]:
    """Probabilities (problems, hypotheses) and each source's cluster. `known` is -1 if unknown."""
    cluster = _clusters(log, known)
    weight = _weights(log, cluster)
    model = _fit(log, weight, _normalised(leaders(_votes(log, weight))), known)
    if np.any(np.diff(order := _meaning(model, cluster, known)) < 0):
        model = _fit(log, weight, model.belief[:, order.argsort()], known)
    return _calibrated(log, model, weight, known), cluster
