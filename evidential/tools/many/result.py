"""`fuse_many`: a decision for each of many problems, and whom to trust."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from evidential.compendium.style import PALETTE
from evidential.core.evidence import Array, Evidence, pignistic
from evidential.errors import InputError, LimitError, TotalConflictError
from evidential.fusion.rules import RULES, Method, name_of
from evidential.tools.advice import counted
from evidential.tools.fuse.choice import Choice
from evidential.tools.many.learned import MIN_PROBLEMS, Integers, Log, leaders, learn
from evidential.tools.read.options import listed
from evidential.tools.read.precision import SUM_TOLERANCE
from evidential.tools.read.reports import WIDE, Reports, read_reports, read_truth
from evidential.tools.show.figures import figure, labels
from evidential.tools.show.report import Report
from evidential.tools.show.text import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CELLS = 10**8  # reports times hypotheses; and 5 times the cells of the confusion tables
MAX_BARS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Fusions(Report):
    """The answer to each problem, and what the problems show about each source."""

    method: str
    best: pd.Series  # by problem: the most probable hypothesis, or the first of those that tie
    probability: pd.DataFrame  # problems by hypotheses; a known answer has 1
    reliability: pd.Series  # by source: the expected share of its reports that favour the truth
    reports: pd.Series  # by source: how many problems it gave an opinion on
    clusters: list[list[Any]]  # every source once; those that err together share a list
    read: str

    def headline(self) -> str:
        """What was read, how sure the answers are, whom to trust and who copies whom."""
        problems, sources = self.tables().values()
        trusted = sources.reliability[sources.reports >= sources.reports.max() / 10].dropna()
        lines = [
            self.read,
            f"Fused {len(problems):,} problems from {len(sources):,} sources (method "
            f"{self.method}). The answers' mean probability is {problems.probability.mean():.2f}.",
        ]
        if len(tied := problems.index[problems.tied]):
            lines.append(f"Tied, so that the best is only the first of equals: {listing(tied)}.")
        if trusted.nunique() > 1:
            lines.append(
                f"Most reliable: {trusted.idxmax()}, right {trusted.max():.0%} of the time. "
                f"Least: {trusted.idxmin()}, {trusted.min():.0%}."
            )
        copies = sorted((c for c in self.clusters if len(c) > 1), key=len, reverse=True)
        lines += [f"These err together and count once: {listing(c)}." for c in copies[:5]]
        return "\n".join(lines)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Problems, and sources from the most reliable down. Only groups have a cluster number."""
        top = self.probability.max(axis=1)
        tied = leaders(self.probability.to_numpy()).sum(axis=1) > 1
        groups = enumerate((c for c in self.clusters if len(c) > 1), start=1)
        number = pd.Series({name: k for k, names in groups for name in names}, dtype="Int64")
        sources = pd.concat([self.reliability, self.reports], axis=1).assign(cluster=number)
        return {
            "Problems": self.best.to_frame().assign(probability=top, tied=tied),
            "Sources": sources.sort_values("reliability", ascending=False, kind="stable"),
        }

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values for JSON, with the names as text."""
        by_name = {
            name: value.dropna().rename(index=str).to_dict()
            for name, value in vars(self).items()
            if isinstance(value, pd.Series)
        }
        by_name["probability"] = self.probability.rename(index=str, columns=str).to_dict("index")
        return json.loads(json.dumps(vars(self) | by_name, default=str))

    def plot(self) -> "Figure":
        """Each source's reliability, with a colour for each group, and how sure the answers are."""
        problems, sources = self.tables().values()
        shown = sources[sources.index.isin(sources.nlargest(MAX_BARS, "reports").index)]
        with figure(9, 1.8 + 0.2 * len(shown)) as picture:
            left, right = picture.subplots(1, 2, width_ratios=[3, 2])
            bars = shown.reset_index(drop=True)
            for k, group in bars.groupby(bars.cluster.fillna(0)):
                colour = PALETTE[(k - 1) % 7] if k else "0.75"
                label = f"cluster {k}" if k else "on its own"
                left.barh(group.index, group.reliability, color=colour, label=label)
            left.set_yticks(bars.index, labels(shown.index, 24))
            busiest = f" (the {len(shown)} busiest of {len(sources):,})" * (len(sources) > MAX_BARS)
            left.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6), title="Whom to trust" + busiest)
            left.set_xlabel("reliability: the expected share of right reports")
            picture.legend(loc="outside lower center", ncols=6)
            right.hist(problems.probability, np.linspace(0, 1, 21), color="0.45")
            right.set(title="How sure", xlabel="probability of the best answer", ylabel="problems")
        return picture


def _positions(values: Any, names: pd.Index) -> Integers:
    """Where each value is among the names, by its text if need be, as from a file; else -1."""
    found = names.astype(object).get_indexer(pd.Index(values, dtype=object, tupleize_cols=False))
    if len(lost := np.flatnonzero(found < 0)):
        by_text = {str(name): k for k, name in enumerate(names)}
        texts = (str(values[i]) for i in lost)
        found[lost] = [
            by_text.get(text, by_text.get(text.removesuffix(".0"), -1)) for text in texts
        ]
    return found


def _numbered(values: Any, name: str, sort: bool = False) -> tuple[Integers, pd.Index]:
    codes, names = pd.factorize(values, sort=sort)
    return codes, pd.Index(names, name=name, tupleize_cols=False).infer_objects()


def _from_tables(tables: Mapping[Any, Any], frame: Any) -> tuple[Reports, pd.Index]:
    """Probability tables by source as reports, and their hypotheses. An empty row is no report."""
    try:
        each = {name: pd.DataFrame(table) for name, table in tables.items()}
        if each and all(table.shape[1] == 1 for table in each.values()):
            raise ValueError(WIDE)
        long = pd.concat(each.values()).astype(float)
    except (TypeError, ValueError) as cause:
        raise InputError(f"give each source a table of problems by hypotheses: {cause}") from None
    if len({each[name].shape for name in each if not isinstance(tables[name], pd.DataFrame)}) > 1:
        raise InputError("the arrays differ in shape; give DataFrames, or NaN for a missing report")
    if frame is not None and not any(isinstance(table, pd.DataFrame) for table in tables.values()):
        if len(set(frame)) != long.shape[1]:
            raise InputError(f"frame must name the arrays' {long.shape[1]} columns, in order")
        long.columns = frame
    names = pd.Index(list(each), tupleize_cols=False).repeat([len(t) for t in each.values()])
    long, names = long[kept := long.notna().any(axis=1).to_numpy()].fillna(0), names[kept]
    if (wrong := ~(abs(long.sum(axis=1) - 1) <= SUM_TOLERANCE) | (long < 0).any(axis=1)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"source {names[row]}, problem {long.index[row]}: probabilities must be at least 0 and "
            f"sum to 1, and these are {listing(long.iloc[row].tolist())}"
        )
    long = long.reindex(columns=list(dict.fromkeys([*(frame or ()), *long])), fill_value=0)
    evidence = _singletons(long.columns, long.to_numpy() / long.to_numpy().sum(1, keepdims=True))
    read = f"Read {len(long):,} reports from {counted(len(each), 'table')} of probabilities."
    problems = long.index.to_flat_index().to_numpy()
    return Reports(problems, names.to_numpy(), None, evidence, read), long.columns


def _singletons(hypotheses: pd.Index, masses: Array) -> Evidence:
    return Evidence(
        tuple(map(str, hypotheses)), tuple(1 << h for h in range(len(masses.T))), masses
    )


def _read(reports: Any, by: Any, frame: Any, **reading: Any) -> tuple[Reports, Integers, pd.Index]:
    """The reports, each one's row of their `evidence`, and the hypotheses in their own type."""
    frame = frame.tolist() if isinstance(frame, np.ndarray) else frame
    declared = listed(frame) if isinstance(frame, str) else None if frame is None else [*frame]
    if isinstance(reports, Mapping):
        if given := [name for name, value in (reading | {"by": by}).items() if value]:
            raise InputError(f"{given[0]}= is no option for a dict of probability tables")
        table, hypotheses = _from_tables(reports, declared)
        return table, np.arange(len(table.problems)), hypotheses
    table = read_reports(reports, by, frame, **reading)
    if table.evidence is not None:
        typed = {str(name): name for name in [*getattr(reports, "columns", ()), *(declared or ())]}
        hypotheses = pd.Index([typed.get(name, name) for name in table.evidence.frame])
        return table, np.arange(len(table.problems)), hypotheses
    said, hypotheses = _numbered(table.votes, "hypothesis", sort=True)
    whole = hypotheses.dtype == float and not any(hypotheses % 1)
    if whole and isinstance(reports, pd.DataFrame) and reports.select_dtypes("floating").empty:
        hypotheses = hypotheses.astype(int)  # nullable integers are read as floats
    if declared is not None:
        hypotheses = hypotheses.append(pd.Index(declared)[_positions(declared, hypotheses) < 0])
    if len(said) * len(hypotheses) > MAX_CELLS or len(hypotheses) > 1000:
        raise LimitError(
            f"{len(said):,} votes for {len(hypotheses):,} different answers are too many; is the "
            "right column read as the vote? by= and names= name the other two"
        )
    return (
        replace(table, evidence=_singletons(hypotheses, np.eye(len(hypotheses)))),
        said,
        hypotheses,
    )


def _known(truth: Any, problems: pd.Index, hypotheses: pd.Index) -> Integers:
    """The position of each problem's known answer, or -1."""
    known = np.full(len(problems), -1)
    if truth is None:
        return known
    if isinstance(truth, str | PathLike | pd.DataFrame):
        truth = read_truth(truth)
    elif not isinstance(truth, Mapping | pd.Series):
        if np.shape(truth) != known.shape or not problems.equals(pd.RangeIndex(len(known))):
            raise InputError("give the known answers by problem, as a dict or a Series")
        truth = dict(enumerate(truth))
    truth = pd.Series(truth, dtype=object).dropna()
    rows, answers = _positions([*truth.index], problems), _positions(truth.tolist(), hypotheses)
    if len(truth) and rows.max() < 0:
        raise InputError(f"truth names none of the problems, which are {listing(problems)}")
    if (strange := (answers < 0) & (rows >= 0)).any():
        raise InputError(
            f"the known answer {truth[strange].iloc[0]!r} is none of the hypotheses, "
            f"{listing(hypotheses)}; correct it, or declare it with frame="
        )
    known[rows[rows >= 0]] = answers[rows >= 0]
    if (torn := (rows >= 0) & (known[rows] != answers)).any():
        raise InputError(f"truth gives problem {truth.index[torn][0]} two answers")
    return known


def _once_each(pair: Integers, said: Integers, m: Evidence) -> tuple[Integers, Integers, Evidence]:
    """One report for each (problem, source) pair, in order; it says the mean of the pair's."""
    in_turn = np.all(pair[100:] > pair[:-100])  # then a merge sort has little to do
    order = np.argsort(pair, kind="stable" if in_turn else "quicksort")
    pair, said = pair[order], said[order]
    if (new := pair[1:] != pair[:-1]).all():
        return order, said, m
    starts = np.flatnonzero(np.r_[True, new, True])
    sizes, first = np.diff(starts), said[starts[:-1]]
    several = np.flatnonzero(sizes > 1)
    parts = csr_array((np.ones(len(said)), said, starts), (len(sizes), len(m.masses)))[several]
    first[several] = len(m.masses) + np.arange(len(several))
    means = parts @ m.masses / sizes[several, None]
    return order[starts[:-1]], first, replace(m, masses=np.vstack([m.masses, means]))


def _opinions(
    problem: Integers, source: Integers, said: Integers, m: Evidence, graded: bool, shape: Any
) -> Log:
    """The reports that favour some hypothesis."""
    shares = np.ascontiguousarray(pignistic(m))
    if not (heard := np.ptp(shares, axis=1) > 1e-9).all():
        problem, source, said = (values[heard[said]] for values in (problem, source, said))
    starts = np.r_[0, np.bincount(problem, minlength=shape[0]).cumsum()]
    favourite, seen = shares.argmax(axis=1)[said], np.bincount(source, minlength=shape[1])
    return Log(starts, problem, source, favourite, shares[said if graded else []], seen, shape)


def _by_rule(
    m: Evidence, said: Integers, problem: Integers, names: pd.Index, choice: Choice
) -> Array:
    """One rule on every problem. Problems with as many reports are fused as one batch."""
    sizes, probability = np.bincount(problem), np.empty((len(names), len(m.frame)))
    for size in np.unique(sizes):
        batch = m[said[sizes[problem] == size].reshape(-1, size)].focal()
        fused = choice.combine(batch, names[sizes == size].tolist()).fused
        probability[sizes == size] = pignistic(fused)
    if len(stuck := names[np.isnan(probability).any(axis=1)]):
        raise TotalConflictError(
            f"total conflict in {len(stuck):,} of {len(names):,} problems: {listing(stuck)}; there "
            f"{name_of(choice.method)!r} is undefined, "
            "and 'learned', 'discounted' and 'murphy' are not"
        )
    return probability


def fuse_many(
    reports: Any,
    method: Method = "learned",
    truth: Any = None,
    *,
    by: Any = None,
    frame: Any = None,
    mu: float = 1.0,
    lam: float = 1.0,
    alpha: float = 1.0,
    order: str = "farthest",
    **reading: Any,
) -> Fusions:
    """Fuse every problem in a long table, or in a dict of probability tables by source.

    The table's columns are the problem (`by`), the source (`names`), and then a vote or a mass for
    each focal set. `method` is "learned", or any that `fuse` takes, with the same options. `truth`
    gives the answers known so far, by problem.
    """
    if method != "learned" and not callable(method) and method not in tuple(RULES):
        raise InputError(f"unknown method {method!r}; choose from learned, {', '.join(RULES)}")
    if method == "learned" and (mu, lam, alpha, order) != (1, 1, 1, "farthest"):
        raise InputError("mu, lam, alpha and order belong to the method 'cluster'; name it")
    table, said, hypotheses = _read(reports, by, frame, **reading)
    if table.evidence is None or not len(said) or len(hypotheses) < 2:
        raise InputError("there is nothing to decide: give reports, and two hypotheses or frame=")
    problem, problems = _numbered(table.problems, "problem")
    source, sources = _numbered(table.sources, "source")
    known = _known(truth, problems, hypotheses)
    kept, said, evidence = _once_each(problem * len(sources) + source, said, table.evidence)
    problem, source = problem[kept], source[kept]
    shape = len(problems), len(sources), len(hypotheses)
    log = _opinions(problem, source, said, evidence, table.votes is None, shape)

    notes, cluster = [table.read], np.arange(len(sources))
    if repeats := len(table.problems) - len(kept):
        notes.append(f"In {repeats:,} rows a source reports again on a problem; the mean is used.")
    if method == "learned" and np.count_nonzero(np.diff(log.starts)) < MIN_PROBLEMS:
        notes.append(f"Fewer than {MIN_PROBLEMS} problems are too few to learn from.")
        method = "discounted"
    if method != "learned":
        choice = Choice.of(method, mu, lam, alpha, order)
        probability = _by_rule(evidence, said, problem, problems, choice)
    elif 5 * len(sources) * len(hypotheses) ** 2 > MAX_CELLS:
        raise LimitError(
            f"{len(sources):,} sources and {len(hypotheses):,} hypotheses are too many to learn "
            "about; the methods 'discounted' and 'murphy' take more"
        )
    else:
        probability, cluster = learn(log, known)
    if (given := known >= 0).any():
        probability[given] = np.eye(len(hypotheses))[known[given]]
        notes.append(f"The answers to {given.sum():,} problems were given.")

    right = np.bincount(log.source, probability[log.problem, log.favourite], len(sources))
    clusters: dict[int, list[Any]] = {}
    for name, number in zip(sources.tolist(), cluster.tolist(), strict=True):
        clusters.setdefault(number, []).append(name)
    return Fusions(
        name_of(method),
        pd.Series(hypotheses[leaders(probability).argmax(axis=1)], problems, name="best"),
        pd.DataFrame(probability, problems, hypotheses.rename("hypothesis")),
        pd.Series(right / np.where(log.seen, log.seen, np.nan), sources, name="reliability"),
        pd.Series(log.seen, sources, name="reports"),
        list(clusters.values()),
        " ".join(notes),
    )
