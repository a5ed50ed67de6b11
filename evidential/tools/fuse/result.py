"""`fuse` and `compare`: from a table of sources to a decision that explains itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import compress, count
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evidential.compendium.style import PALETTE
from evidential.core.dempster import conflict
from evidential.core.evidence import (
    Evidence,
    belief,
    discount,
    most_probable,
    pignistic,
    plausibility,
)
from evidential.errors import InputError, LimitError, TotalConflictError
from evidential.fusion.discounted import trust
from evidential.fusion.rules import RULES, Method, name_of
from evidential.tools.fuse.choice import Choice
from evidential.tools.read.sources import Sources, SourceTable, read_sources
from evidential.tools.show.figures import figure, labels
from evidential.tools.show.latex import latex
from evidential.tools.show.report import Report
from evidential.tools.show.text import listing, on_one_line, without_mathematics

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_BARS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Fusion(Report):
    """The fused evidence, and the part that each source had in it."""

    method: str
    best: list[str]  # the most probable hypotheses; ties are kept
    probability: pd.Series  # pignistic, by hypothesis
    belief: pd.Series
    plausibility: pd.Series
    mass: pd.Series  # by focal set, written A|C
    weights: pd.Series  # by source; they sum to 1 unless every source is vacuous
    say: pd.Series  # the trust left in it, or else its weight over an equal share
    clusters: list[list[str]]  # the sources that agree, under `discounted` and `cluster`
    favours: pd.Series  # by source: its own most probable hypotheses
    conflict: float  # of the original sources, whatever the method
    read: str
    _given: SourceTable  # for fusing again with a late reading

    def headline(self) -> str:
        """What was read, the winner, the conflict, and who disagrees."""
        winner, each = ("Best", "") if len(self.best) == 1 else ("Tied for best", " each")
        lines = [
            self.read,
            f"{winner}: {', '.join(self.best)}, with probability {self.probability.max():.4f}"
            f"{each} (method {self.method}).",
            f"Conflict among the sources: {self.conflict:.4f}.",
            self._dissent(),
            self._discounted_most(),
        ]
        return "\n".join(filter(None, lines))

    def _dissent(self) -> str:
        evidence = self._given.evidence
        votes = most_probable(evidence)[evidence.informative]
        against = votes[~votes[:, self.probability.index.isin(self.best)].any(axis=1)]
        if 2 * len(against) <= len(votes):
            return ""
        by_rival = pd.Series(against.sum(axis=0), evidence.frame).sort_index()
        return (
            f"Most sources disagree with the winner: {len(against):,} of {len(votes):,} favour "
            f"another hypothesis, most often {by_rival.idxmax()}."
        )

    def _discounted_most(self) -> str:
        say = self.say[self.favours != ""]
        if say.empty:
            return "Every source is vacuous, so nothing is known."
        if say.min() > say.max() - 0.005:
            return ""
        least = say.index[say <= say.min() + 1e-9]
        return f"Discounted most: {listing(least, 4)}, to {say.min():.0%} of {self._full_say()}."

    def _full_say(self) -> str:
        return "full trust" if self.method == "discounted" else "an equal say"

    def tables(self) -> dict[str, pd.DataFrame]:
        """Hypotheses, sources and focal sets."""
        hypotheses = pd.concat([self.belief, self.probability, self.plausibility], axis=1)
        sources = pd.concat([self.favours.replace("", "(vacuous)"), self.weights, self.say], axis=1)
        if self.clusters:
            number = {name: k for k, names in enumerate(self.clusters, start=1) for name in names}
            sources.insert(1, "cluster", pd.Series(number, dtype="Int64"))
        tables = {
            "Hypotheses": hypotheses.sort_values("probability", ascending=False, kind="stable"),
            "Sources": sources,
            "Fused mass": self.mass.sort_values(ascending=False, kind="stable").to_frame(),
        }
        return {title: table.round(12) for title, table in tables.items()}

    def to_latex(self) -> str:
        """The three tables in LaTeX, with the focal sets in set notation."""
        return "\n".join(latex(table, self.probability.index) for table in self.tables().values())

    def plot(self) -> "Figure":
        """Belief to plausibility for each hypothesis, beside each source's say."""
        hypotheses, sources = list(self.tables().values())[:2]
        best = hypotheses.head(MAX_BARS)
        least = sources.nsmallest(MAX_BARS, "say") if len(sources) > MAX_BARS else sources
        clusters = least["cluster"].fillna(0) if self.clusters else [1] * len(least)
        with figure(9, 1.6 + 0.25 * max(len(best), len(least))) as picture:
            left, right = picture.subplots(1, 2)
            rows = range(len(best))
            left.barh(rows, best.plausibility, color="0.85", label="plausibility")
            left.barh(rows, best.belief, color="0.45", label="belief")
            left.plot(best.probability, rows, "k|", ms=14, label="probability", clip_on=False)
            left.set_xlim(0, 1)
            _label(left, best.index, "Hypotheses after fusion", len(hypotheses))
            colours = [PALETTE[(k - 1) % len(PALETTE)] for k in clusters]
            right.barh(range(len(least)), least.say, color=colours)
            right.axvline(1, color="black", linestyle=":", label=self._full_say())
            title = "Each source's say" if least is sources else "The sources with least say"
            _label(right, least.index, title + ", by cluster" * bool(self.clusters), len(sources))
        return picture


def _label(axes: "Axes", names: pd.Index, title: str, total: int) -> None:
    axes.set_yticks(range(len(names)), labels(names, 24))
    axes.invert_yaxis()
    axes.set_title(title + f" ({len(names)} of {total:,})" * (total > len(names)))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3)


def fuse_evidence(evidence: Evidence, names: Sequence[str], choice: Choice) -> Fusion:
    """Fuse masses (sources, sets) that are taken on trust."""
    return _fusion(SourceTable(list(names), evidence, None, ""), choice)


def _fusion(given: SourceTable, choice: Choice) -> Fusion:
    method = choice.method
    stated = given.evidence.focal()
    evidence = stated if given.reliability is None else discount(stated, given.reliability).focal()
    fused, weights, cluster = choice.combine(evidence)
    if np.isnan(fused.masses).any():
        raise TotalConflictError(
            f"total conflict: every hypothesis is ruled out by some source, so {name_of(method)!r} "
            "is undefined; the methods 'discounted', 'cluster' and 'murphy' can fuse these"
        )
    fused, say = fused.focal(), weights * evidence.informative.sum()
    votes = most_probable(stated) & stated.informative[:, None]
    ballots = pd.Series(map(bytes, votes))
    favours = ballots.map({b: ", ".join(sorted(compress(fused.frame, b))) for b in set(ballots)})
    if method == "discounted":
        say = trust(evidence, fused) * (1 if given.reliability is None else given.reliability)
        weights, cluster = say / (say.sum() or 1), ballots.where(stated.informative).factorize()[0]
    hypotheses = pd.Index(fused.frame, name="hypothesis")
    sources, members = pd.Index(given.names, name="source"), np.array(given.names, object)
    groups = pd.Series(cluster).groupby(cluster).indices
    return Fusion(
        name_of(method),
        sorted(compress(fused.frame, most_probable(fused))),
        pd.Series(pignistic(fused), hypotheses, name="probability").clip(upper=1),
        pd.Series(belief(fused), hypotheses, name="belief"),
        pd.Series(plausibility(fused), hypotheses, name="plausibility").clip(upper=1),
        pd.Series(fused.masses, pd.Index(fused.names, name="focal set"), name="mass"),
        pd.Series(weights, sources, name="weight"),
        pd.Series(say, sources, name="say"),
        [members[rows].tolist() for label, rows in sorted(groups.items()) if label >= 0],
        favours.set_axis(sources).rename("favours"),
        float(conflict(stated)),
        given.read,
        given,
    )


def _read(sources: Any, method: Method, frame: Any, **reading: Any) -> SourceTable:
    """Read the sources. An earlier `Fusion` among them stands for its own sources."""
    listed = sources.values() if isinstance(sources, Mapping) else sources
    listed = list(listed) if isinstance(sources, Mapping | list | tuple) else []
    series = [(m.name, m.index.name) for m in listed if isinstance(m, pd.Series)]
    if ("mass", "focal set") in series and len(listed) > 1 and method != "dempster":
        raise InputError(
            "an earlier result's mass would count as one source, however many it holds; to add a "
            "late reading, give the result itself, as in fuse([earlier, late])"
        )
    if not (parts := [m._given for m in listed if isinstance(m, Fusion)]):
        return read_sources(sources, frame, **reading)
    if isinstance(sources, Mapping):
        late = {name: m for name, m in sources.items() if not isinstance(m, Fusion)}
    else:
        taken = {name for part in parts for name in part.names}
        unused = (f"m{k}" for k in count(len(taken) + 1) if f"m{k}" not in taken)
        late = {next(unused): m for m in listed if not isinstance(m, Fusion)}
    if late:
        known = parts[0].evidence.frame
        parts.append(read_sources(late, known if frame is None else frame, **reading))
    elif any(option is not None for option in (frame, *reading.values())):
        raise InputError("earlier results keep their frame and reliabilities; give neither again")
    return _joined(parts)


def _joined(parts: list[SourceTable]) -> SourceTable:
    """The sources of all the parts as one problem."""
    frame, names = parts[0].evidence.frame, pd.Index([n for part in parts for n in part.names])
    if odd := {h for part in parts for h in set(part.evidence.frame) ^ set(frame)}:
        raise InputError(
            f"the earlier result and the rest differ in the hypothesis {min(odd)!r}; fuse the "
            "earlier sources again, with every hypothesis in frame="
        )
    if names.has_duplicates:
        raise InputError(f"two sources are named {names[names.duplicated()][0]!r}; rename one")
    each = [part.evidence.within(frame) for part in parts]
    sets = tuple(dict.fromkeys(s for m in each for s in m.sets))
    evidence = Evidence(frame, sets, np.vstack([m.on(sets).masses for m in each]))
    known = [np.ones(len(p.names)) if p.reliability is None else p.reliability for p in parts]
    read = f"Read {len(names):,} sources, with those of an earlier fusion."
    return SourceTable(names.tolist(), evidence, np.concatenate(known), read)


def fuse(
    sources: Sources | Sequence[Any],
    method: Method | None = None,
    *,
    frame: Iterable[str] | str | None = None,
    reliability: Any = None,
    order: str | None = None,
    mu: float | None = None,
    lam: float | None = None,
    alpha: float | None = None,
    **reading: Any,
) -> Fusion:
    """Fuse the sources in a file, a DataFrame or a list of mass functions.

    `method` is "discounted" by default, or another of `RULES`, or a function from a list of dicts
    {frozenset: mass} to one. `frame` declares hypotheses that no column names, and `reliability`
    gives sources a trust below 1. `order`, `mu`, `lam` and `alpha` belong to "cluster", and select
    it if no method is named. `reading` goes to `read_table`.

    >>> fused = fuse([{"A": 0.8, "A|B": 0.2}, {"B": 0.9, "A|B": 0.1}, {"A": 0.7, "A|B": 0.3}])
    >>> fused.best, fused.clusters
    (['A'], [['m1', 'm3'], ['m2']])
    >>> fuse([fused, {"B": 0.9, "A|B": 0.1}]).best  # a late reading
    ['B']
    """
    given: dict[str, Any] = {"mu": mu, "lam": lam, "alpha": alpha, "order": order}
    options = {name: value for name, value in given.items() if value is not None}
    if method is None:
        method = "cluster" if options else "discounted"
    table = _read(sources, method, frame, reliability=reliability, **reading)
    return _fusion(table, Choice.of(method, **options))


class Comparison(pd.DataFrame):
    """Every rule's answer. `attrs["notes"]` says why a rule has none."""

    @property
    def _constructor(self) -> type["Comparison"]:
        return Comparison

    def __repr__(self) -> str:
        table = pd.DataFrame(self).rename(columns=on_one_line)
        return "\n".join([repr(table), *self.attrs.get("notes", [])])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.attrs.get("notes", []))
        return without_mathematics(f"{super()._repr_html_()}{notes}")

    def to_latex(self, *args: Any, **options: Any) -> Any:
        """As pandas's, with names escaped and focal sets in set notation."""
        return latex(self, self.attrs.get("frame", ()), *args, **options)


def compare(
    sources: Sources | Sequence[Any],
    *rules: Method,
    show: str = "probability",
    frame: Iterable[str] | str | None = None,
    **options: Any,
) -> Comparison:
    """A row for each of `RULES` and each function given, and a column for each hypothesis.

    `show` may also be "belief", "plausibility", or "mass" by focal set. The options are `fuse`'s.
    """
    if show not in (fields := ("probability", "belief", "plausibility", "mass")):
        raise InputError(f"show must be one of {', '.join(fields)}, not {show!r}")
    popped = {name: options.pop(name, None) for name in ("mu", "lam", "alpha", "order")}
    settings = {name: value for name, value in popped.items() if value is not None}
    methods, notes = list(dict.fromkeys([*RULES, *rules])), []
    given = _read(sources, "discounted", frame, **options)
    rows: dict[str, pd.Series | None] = {}
    for method in methods:
        name = name_of(method)
        name += f" ({len(rows) - len(RULES) + 1})" * (name in rows)
        try:
            rows[name] = getattr(_fusion(given, Choice.of(method, **settings)), show)
        except (TotalConflictError, LimitError) as cause:
            rows[name] = None
            notes.append(f"No answer from {name}: {cause}.")
    if len(notes) == len(methods):
        raise LimitError(notes[0])
    table = Comparison(pd.concat(rows, axis=1).fillna(0).T.reindex(pd.Index(rows, name="rule")))
    table.attrs = {"notes": notes, "frame": given.evidence.frame}
    return table
