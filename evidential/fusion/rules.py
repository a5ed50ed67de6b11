"""The one table of fusion rules, and `combine`, which runs any of them on a batch of problems."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evidential.core import CORES, in_threads, progress
from evidential.core.dempster import conflict, conjunction, lattice, self_combination, unchanged
from evidential.core.divergence import bjs, jousselme, rb_divergence
from evidential.core.evidence import (
    Array,
    Evidence,
    deng_entropy,
    most_probable,
    plausibility,
)
from evidential.errors import InputError, LimitError, TotalConflictError
from evidential.fusion import others

if TYPE_CHECKING:
    from evidential.fusion.cluster import Arithmetic

Method = str | Callable[..., Mapping[frozenset, float]]

ORDERS = ("farthest", "arrival")
DOUBT = 1 / 10  # a doubted source is at most 10 to 1 against any hypothesis
ODDS = 1 / 6  # of doubt against belief, before the sources are compared; less if K is less
MAX_SOURCES = 5000  # for the rules that compare every pair of sources
MAX_FOCAL_SETS = 5000  # for those that compare every pair of focal sets too
MAX_TERMS = 2 * 10**9  # in the sums that compare the sources: 10 to 20 seconds

_CHUNK = 2**20  # numbers held for one chunk of problems
_BRIEF = 2**25  # terms summed for one, which then takes well under a second
_WORTH_A_THREAD = 2**14


class Combination(NamedTuple):
    """What a rule makes of sources of shape (..., sources, sets)."""

    fused: Evidence  # (..., sets); NaN where a rule meets total conflict
    weights: Array  # (..., sources); 0 for a vacuous source
    labels: NDArray[np.int64]  # (..., sources): the first source of each one's cluster, or -1


def _shares(support: NDArray[Any]) -> tuple[Array, NDArray[np.int64]]:
    """Weights in proportion to the support (problems, sources), and no clusters."""
    total = support.sum(axis=1, keepdims=True)
    return support / np.where(total > 0, total, 1), np.broadcast_to(-1, support.shape)


def doubted(q: Array) -> Array:
    """Commonalities (sets, ...), raised the more the farther they lie below the source's top."""
    top = q.max(axis=0)
    return q + DOUBT * (top - q) ** 2 / top


def discounted(sources: Evidence) -> Combination:
    """Dempster's rule on the sources and on doubted ones, mixed by how well each lot agrees."""
    sources = sources.on(dict.fromkeys([*sources.sets, sources.whole]))  # doubt goes to the frame
    plain, agreement = conjunction(sources, unchanged)
    wary, wary_agreement = conjunction(sources, doubted)
    share = _chance_of_doubt(1 - np.exp(agreement), wary_agreement - agreement)[..., None]
    masses = share * wary.masses + (1 - share) * np.nan_to_num(plain.masses)
    return Combination(replace(wary, masses=masses), *_shares(sources.informative))


def _chance_of_doubt(clash: Array, gain: Array) -> Array:
    """Bayes's rule: prior odds of K, up to `ODDS`, times exp(gain), as a probability."""
    prior = np.minimum(clash, ODDS)
    return prior / (prior + np.exp(-gain))


def trust(sources: Evidence, fused: Evidence) -> Array:
    """The chance that `discounted` took each source at its word, if the winner is true."""
    allowed = plausibility(sources).T
    kept = (allowed / doubted(allowed))[most_probable(fused)].T
    with np.errstate(divide="ignore"):
        doubt = _chance_of_doubt(conflict(sources), -np.log(kept).sum(axis=0))
    return (1 - doubt * (1 - kept)).mean(axis=1) * sources.informative


def _dempster(sources: Evidence) -> Combination:
    return Combination(conjunction(sources)[0], *_shares(sources.informative))


def _averaged(sources: Evidence, weights: Array, labels: NDArray[np.int64]) -> Combination:
    """The weighted average (Eq. 42), combined once for each informative source (Eq. 43)."""
    copies = sources.informative.sum(axis=1)
    average = np.einsum("pj,pjs->ps", weights, sources.masses)
    average[copies == 0] = sources.masses[copies == 0, 0]
    fused = self_combination(replace(sources, masses=average), np.maximum(copies, 1))
    return Combination(fused, weights, labels)


def _weighted(support: Callable[[Evidence], Any]) -> Callable[[Evidence], Combination]:
    """The rule that weighs each informative source by its support (problems, sources)."""
    return lambda sources: _averaged(sources, *_shares(support(sources) * sources.informative))


def _total(pairwise: Array, sources: Evidence) -> Array:
    """Each source's sum over the informative sources, kept above 0 so that it can divide."""
    return np.einsum("pij,pj->pi", pairwise, sources.informative.astype(float)).clip(1e-150)


def _closeness(divergence: Callable[[Evidence], Array]) -> Callable[[Evidence], Array]:
    """The support of the BJS and RB rules: 1 / the mean divergence, up to a factor."""
    return lambda sources: 1 / _total(divergence(sources), sources)


def _deng(sources: Evidence) -> Array:
    """Deng et al.'s support: the sum of 1 - Jousselme's distance to the others."""
    return _total(1 - jousselme(sources) - np.eye(sources.masses.shape[-2]), sources)


def _xiao(sources: Evidence) -> Array:
    """Xiao's full method: the BJS support times exp(Deng entropy)."""
    entropy = np.where(sources.informative, deng_entropy(sources), 0)
    return _closeness(bjs)(sources) * np.exp(entropy - entropy.max(axis=-1, keepdims=True))


def _cluster(sources: Evidence, *options: Any) -> Combination:
    from evidential.fusion.cluster import credibility  # it imports numba, which is slow

    return _averaged(sources, *credibility(sources, *options))


def _cluster_terms(sources: Evidence) -> int:
    from evidential.fusion.cluster import terms

    return terms(sources)


class Rule(NamedTuple):
    """A row of the table: a rule's function and its limits."""

    function: Callable[..., Any]  # Evidence (problems, sources, sets) -> Combination, unless plain
    terms: Callable[[Evidence], int] | None = None  # summed for each pair of sources, if compared
    max_sets: float = math.inf
    plain: bool = False  # takes one problem as a list of dicts, and checks its own limits


RULES = {
    "discounted": Rule(discounted),
    "cluster": Rule(_cluster, _cluster_terms),
    "dempster": Rule(_dempster),
    "murphy": Rule(_weighted(lambda m: 1.0)),
    "deng": Rule(_weighted(_deng), lambda m: len(m.sets), MAX_FOCAL_SETS),
    "bjs": Rule(_weighted(_closeness(bjs)), lambda m: len(m.sets)),
    "xiao": Rule(_weighted(_xiao), lambda m: len(m.sets)),
    "rb": Rule(_weighted(_closeness(rb_divergence)), lambda m: m.widest**2, MAX_FOCAL_SETS),
    "yager": Rule(others.yager, plain=True),
    "dubois-prade": Rule(others.dubois_prade, plain=True),
    "pcr6": Rule(others.pcr6, plain=True),
    "cautious": Rule(others.cautious, plain=True),
}
# The fusion paper's rule and those that it is compared with.
METHODS = ("cluster", "dempster", "murphy", "deng", "bjs", "xiao", "rb")


def name_of(method: Method) -> str:
    """A rule's name in results and messages."""
    return method if isinstance(method, str) else getattr(method, "__name__", "your rule")


def check_options(method: Method, mu: float, lam: float, alpha: float, order: str) -> None:
    """Refuse an unknown method or order, and parameters that are not positive numbers."""
    for name, value, known in ("method", method, tuple(RULES)), ("order", order, ORDERS):
        if value not in known and not (name == "method" and callable(value)):
            raise InputError(f"unknown {name} {value!r}; choose from {', '.join(known)}")
    for name, number in ("mu", mu), ("lam", lam), ("alpha", alpha):
        if not (isinstance(number, Real) and 0 < float(number) < 1e100):
            raise InputError(f"{name} must be a positive number, not {number!r}")


def _terms(sources: Evidence, method: str) -> int:
    """The terms summed to compare one problem's sources; refuses one that is past the limits."""
    (n, sets), rule = sources.masses.shape[-2:], RULES[method]
    if rule.terms is None:
        return 0
    each = max(rule.terms(sources), 1)
    for count, limit, what in (
        (sets, rule.max_sets, "focal sets"),
        (n, min(MAX_SOURCES, math.isqrt(2 * MAX_TERMS // each)), "sources like these"),
    ):
        if count > limit:
            raise LimitError(
                f"the method {method!r} takes at most {limit:,} {what}, and there are {count:,}; "
                "'discounted', 'murphy' and 'dempster' take more"
            )
    return n * n * each // 2


def _in_chunks(sources: Evidence, method: str, options: tuple[Any, ...]) -> Combination:
    """A rule on (problems, sources, sets), a chunk at a time and on every core."""
    (problems, n, _), terms = sources.masses.shape, _terms(sources, method)
    reach = len(lattice(sources.sets, len(sources.frame)).sets)
    work = problems * n * (reach + n * bool(terms))
    brief = terms < _BRIEF and 4 * work < problems * _CHUNK  # Ctrl-C waits for a thread's chunk
    threads = max(1, min(CORES, problems, work // _WORTH_A_THREAD)) if brief else 1
    count = threads * math.ceil(max(work / _CHUNK, problems * terms / _BRIEF) / threads)
    split = np.array_split(sources.masses, max(1, min(problems, count)))
    function = RULES[method].function

    def run(masses: Array) -> Combination:
        return function(replace(sources, masses=masses), *options)

    parts = in_threads(run, split, threads if threads > 1 else 0, "fusing")
    if len(parts) == 1:
        return parts[0]
    fused, weights, labels = zip(*parts, strict=True)
    masses = np.concatenate([part.masses for part in fused])
    return Combination(replace(fused[0], masses=masses), np.vstack(weights), np.vstack(labels))


def _checked(result: Any, frame: frozenset) -> dict[frozenset, float]:
    """What a plain function returned, if it is a mass function on the frame."""
    if not isinstance(result, Mapping):
        raise InputError(f"it returned {result!r:.60}, not a dict of masses by frozenset")
    for key, mass in result.items():
        if not (isinstance(key, frozenset) and key <= frame):
            raise InputError(f"it returned the key {key!r}, which is no frozenset of hypotheses")
        if not (isinstance(mass, Real) and float(mass) >= -1e-9):
            raise InputError(f"it returned the mass {mass!r} for {sorted(key)}")
        if not key and float(mass) > 1e-9:
            raise InputError(f"it left {float(mass):.6g} on the empty set; normalise, or move it")
    if not abs((total := math.fsum(result.values())) - 1) <= 1e-6:
        raise InputError(f"the masses that it returned sum to {total:.8g}, not 1")
    return {key: float(mass) / total for key, mass in result.items() if key and mass > 0}


def _as_dicts(keys: Sequence[Any], rows: list[list[float]]) -> list[dict[Any, float]]:
    return [{key: mass for key, mass in zip(keys, row, strict=True) if mass} for row in rows]


def _one_by_one(sources: Evidence, method: Method, names: Sequence[Any] | None) -> Combination:
    """A plain function on each problem. One with a parameter `frame` is given the hypotheses."""
    function = method if callable(method) else RULES[method].function
    frame, results = frozenset(sources.frame), []
    if "frame" in inspect.signature(function).parameters:
        function = partial(function, frame=frame)
    keys = [frozenset(np.array(sources.frame, object)[row > 0]) for row in sources.members]
    count = len(sources.masses)
    for p in progress(range(count), "fusing"):
        rows = sources.masses[p].tolist()
        try:
            results.append(_checked(function(_as_dicts(keys, rows)), frame))
        except TotalConflictError:
            results.append({frame: math.nan})
        except Exception as error:
            where = f"problem {p + 1}" if count > 1 else "these sources"
            where = where if names is None else f"problem {names[p]}"
            if isinstance(error, LimitError):
                raise LimitError(f"{where}: {error}") from None
            where += f", {_as_dicts(sources.names, np.round(rows, 4).tolist())!s:.400}"
            cause = error if isinstance(error, InputError) else f"it raised {error!r}"
            raise InputError(f"{name_of(method)} fails on {where}: {cause}") from error
    focal = list(dict.fromkeys(key for result in results for key in result)) or [frame]
    masses = np.array([[result.get(key, 0.0) for key in focal] for result in results])
    masses[np.isnan(masses).any(axis=-1)] = np.nan
    sets = tuple(sum(1 << i for i, h in enumerate(sources.frame) if h in key) for key in focal)
    fused = Evidence(sources.frame, sets, masses.reshape(-1, len(sets)))
    return Combination(fused, *_shares(sources.informative))


def combine(
    sources: Evidence,
    method: Method = "cluster",
    mu: float = 1.0,
    lam: float = 1.0,
    alpha: float = 1.0,
    order: str = "farthest",
    arithmetic: "Arithmetic | None" = None,
    *,
    names: Sequence[Any] | None = None,
) -> Combination:
    """Fuse each problem's sources (..., sources, sets) by a rule of `RULES` or a plain function.

    `mu` to `arithmetic` belong to the cluster rule. `names` are the problems', for messages.

    >>> from evidential.core.evidence import pignistic
    >>> sources = Evidence.of([{"A": 0.9, "B": 0.1}, {"A": 0.1, "B": 0.9}, {"A": 0.5, "B": 0.5}])
    >>> pignistic(combine(sources).fused).round(4).tolist()
    [0.5, 0.5]
    """
    check_options(method, mu, lam, alpha, order)
    *shape, n, sets = sources.masses.shape
    flat = replace(sources, masses=sources.masses.reshape(-1, n, sets))
    if callable(method) or RULES[method].plain:
        fused, weights, labels = _one_by_one(flat, method, names)
    else:
        options = (mu, lam, alpha, order == "farthest", arithmetic) if method == "cluster" else ()
        fused, weights, labels = _in_chunks(flat, method, options)
    fused = replace(fused, masses=fused.masses.reshape(*shape, len(fused.sets)))
    return Combination(fused, weights.reshape(*shape, n), labels.reshape(*shape, n))
