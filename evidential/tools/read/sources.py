"""Sources of evidence: one row a source, one column a focal set such as A|C or {A, C}."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from evidential.core.evidence import Array, Evidence
from evidential.errors import InputError
from evidential.tools.read.cells import fold, listed, objects, spelling, tidy
from evidential.tools.read.structure import NAMES, rough, sample, summary_rows
from evidential.tools.read.table import Source, Table, counted, read_table

SUM_TOLERANCE = 0.02
_WHOLE_FRAME = {"Θ", "θ", "ϴ", "ϑ", "Ω", "*"}
_WRAPPED = re.compile(r"[mM] ?\((.*)\)|\{([^{}]*)\}|\(([^()]*)\)|\[([^][]*)\]")
_PERCENT = re.compile(r"(?i)(?<!^\d)(?<!^\d\d)[ ,_]*[(\[（]?([ie]n )?([%％]|percent)[)\]）]?$|^% ")
_RELIABILITY = re.compile(r"(?i)reliabilit(y|ies)(\W*(in )?%\W*)?")
_GLUE = re.compile(r"[^\w.]*|_|[ _-]\w{1,5}[ _-]|or|[uUv]|[或和与及か].?|または")
# Blood groups and compass points are spelled like sets, and are none.
_NO_SETS = ({"A", "B", "AB", "O"}, {"A", "B", "AB", "0"}, {"NE", "SW"}, {"NO", "SW"}, {"NE", "SO"})
# No structure tells a word for the whole frame from a hypothesis.
_IGNORANCE = re.compile(
    r"(?i)\W*(th[eê]ta|omega|(whole )?frame.*|any|all|both|either|(un|not )sure|do.*n.t know|"
    r"(uncertain|unknown|undecid|ignoran|indetermin|unsicher|ungewiss|unbekannt|unwissen|onzeker|"
    r"onbekend|incert|inconnu|desconoc|niepewn|неопредел)\w*|wei(ss|ß) nicht|ne sait? pas|no s[eé]|"
    r"不[确確][定実].?|未知|不知道|不明|全集)\W*"
)

Sources: TypeAlias = Source | Sequence[Mapping[Any, float]] | Mapping[str, Mapping[Any, float]]


@dataclass(frozen=True, eq=False)
class SourceTable:
    """The sources of one problem."""

    names: list[str]
    evidence: Evidence  # (sources, sets)
    reliability: Array | None  # (sources,)
    read: str


def read_sources(
    source: Sources, frame: Any = None, *, reliability: Any = None, **reading: Any
) -> SourceTable:
    """Read a path, a DataFrame, a list of mass functions, or a dict of them by name."""
    typed = isinstance(source, Sequence | Mapping) and not isinstance(source, str)
    table = read_table(_from_dicts(source) if typed else source, **reading)
    names, table = _settle_first_column(table).named()
    trust, origin, table = _reliability(table, names, reliability, listed(frame))
    evidence, written = masses_of(table, frame, names, by_row=typed)
    for row in () if typed else summary_rows(written[:, :-1].round(12), names, extremes=False):
        table.doubt(names[row], "sums up the other rows", row)
    sizes = counted(len(names), "source"), counted(len(evidence.sets), "focal set")
    content = f"{', '.join(sizes)} and {len(evidence.frame):,} hypotheses{origin}"
    return SourceTable(names, evidence, trust, table.describe(content))


def _from_dicts(source: Any) -> Any:
    rows = source if isinstance(source, Mapping) else {f"m{i}": m for i, m in enumerate(source, 1)}
    if not rows or not all(hasattr(masses, "items") for masses in rows.values()):
        raise InputError("there are no sources; give a list of mass functions such as [{'A': 1}]")
    frame = pd.DataFrame([dict(masses) for masses in rows.values()])
    sets = (sorted(listed(key)) if isinstance(key, tuple | frozenset) else [key] for key in frame)
    header = ["", *("|".join(listed(members)) for members in sets)]
    cells = read_table(frame.set_axis(range(frame.shape[1]), axis=1)).columns
    table = Table("the sources", header, [objects(rows), *cells], np.arange(1, len(rows) + 1))
    unknown = frame.count(axis=1).to_numpy() < [len(masses) for masses in rows.values()]
    table.refuse(unknown, 0, "a mass of {} is unknown (NaN); leave it out for 0, or put it on Θ")
    return table


def _settle_first_column(table: Table) -> Table:
    """Numbers in the first column are names if the rows sum to 1 without them, and else masses."""
    stated = table.names is not None or table.labels or NAMES.fullmatch(table.header[0])
    if stated or any(np.isnan(rough(sample(cells))).any() for cells in table.columns):
        return table
    first, *rest = (rough(cells[:30]) for cells in table.columns)
    rest = [x for h, x in zip(table.header[1:], rest, strict=True) if not _RELIABILITY.fullmatch(h)]
    codes = (first % 1 == 0).all() and len(set(first)) == len(first)
    named = codes and _near(np.median(np.nansum(rest, axis=0)) / np.array([1, 100])).any()
    return replace(table, names=table.header[0] if named else False)


def _reliability(table: Table, names: list[str], given: Any, frame: Any) -> tuple[Any, str, Table]:
    """Each source's reliability, where they come from, and the table without their column."""
    trust, origins = np.ones(len(names)), []
    titles = [title for title in table.header if _RELIABILITY.fullmatch(title)]
    for title in (title for title in titles[:1] if title not in frame):
        trust = _fractions(table, column := table.find(title))
        trust = np.nan_to_num(trust / (100 if "%" in title and (trust > 1).any() else 1), nan=1)
        table.refuse(trust > 1, column, "a reliability runs from 0 to 1 or 100%, but this is {}")
        table, origins = table.without([column]), [f"the column {title!r}"]
    for row, value in ({} if given is None else table.by_name(given, names, "reliability")).items():
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise table.error(f"a reliability runs from 0 to 1, but {names[row]!r} has {value!r}")
        trust[row] = value
    origin = " and ".join(origins + ["the option"] * (given is not None))
    return (trust, f", with reliabilities from {origin}", table) if origin else (None, "", table)


def masses_of(table: Table, frame: Any, names: Any, by_row: bool) -> tuple[Evidence, Array]:
    """The masses, rescaled and as written. `by_row` lets each row spell a set in its own way."""
    cells = np.column_stack([_fractions(table, column) for column in range(len(table.header))])
    units = np.array([100 if _PERCENT.search(title) else 1 for title in table.header])
    cells = cells / units if _near(np.nansum(cells[:1] / units)) else cells
    sums = _sums(table, names, np.nan_to_num(cells))
    hypotheses, masks = _focal_sets(table, frame)
    firsts: dict[int, int] = {}
    for column, mask in enumerate(masks):
        if (first := firsts.setdefault(mask, column)) != column:
            both = ~np.isnan(cells[:, first] + cells[:, column]) | (not by_row)
            table.refuse(both, column, f"the same set as {table.header[first]!r}; give it once")
            cells[:, first] = np.fmax(cells[:, first], cells[:, column])
    masses = np.nan_to_num(cells.take(list(firsts.values()), axis=1))
    return Evidence(hypotheses, tuple(firsts), masses / sums[:, None]), masses


def _fractions(table: Table, column: int) -> np.ndarray:
    """A column's masses, NaN where the cell is empty or a dash."""
    cells, (values, other) = table.columns[column], table.numbers(column)
    table.refuse(other, column, "{} is not a number; correct it, or give --ignore or --ignore-rows")
    unknown = np.isnan(values) & (cells.dtype == object)  # pandas holds an empty cell as NaN
    unknown[unknown] = [cell not in ("", "-", "–", "—") for cell in cells[unknown]]
    table.refuse(unknown, column, "the mass is unknown ({}); leave it empty for 0, or put it on Θ")
    table.refuse((values < 0) | (values > 1e6), column, "the mass {} is negative, or far above 1")
    return values


def _sums(table: Table, names: Any, masses: np.ndarray) -> np.ndarray:
    """Each row's sum, such that the order of the columns cannot matter. It must be near 1."""
    sums = np.sort(masses).sum(axis=1).round(14)
    if _near(sums).all():
        return sums
    total = sums[row := int(_near(sums).argmin())]
    extra = _near(sums[:, None] - masses).all(axis=0) | (masses.min(axis=0) > 1)
    if _near(total / 100):
        advice = "write percentages with their sign, as in 55%"
    elif len(masses) > 1 and _near(masses.sum(axis=0)).all():
        advice = "the columns sum to 1, so give transpose=True or --transpose"
    elif extra.any() and (sums > 1).all():
        title = table.header[extra.argmax()]
        advice = f"leave {title!r} out with ignore= or --ignore, or head it 'reliability' if it is"
    elif 0 < total < 1:
        advice = f"an empty or NaN cell counts as 0; put the other {1 - total:.6g} on Θ if unknown"
    else:
        advice = "if it is a note or a total, give --ignore-rows; for a stray column, --ignore"
    raise table.error(f"the masses of {str(names[row])!r} sum to {total:.6g}, not 1; {advice}", row)


def _near(sums: Any) -> Any:
    return np.abs(sums - 1) <= SUM_TOLERANCE + 1e-12


def _focal_sets(table: Table, frame: Any) -> tuple[tuple[str, ...], list[int]]:
    """The frame (as declared, then sorted), and the bit mask of the set that each column names."""
    declared, members = _declared(frame), []
    for column, name in enumerate(_bare_headings(table.header, declared)):
        try:
            members.append(_members(name, declared))
        except InputError as error:
            raise table.error(error, column=column) from None
    if complete := any(name in declared for names in members for name in names):
        members = [_within(names, declared) for names in members]
    hypotheses = tuple(dict.fromkeys(declared + sorted({h for names in members for h in names})))
    spellings = {fold(name).replace(" ", ""): name for name in reversed(hypotheses)}
    for name in hypotheses[len(declared) :]:
        twin = spellings[fold(name).replace(" ", "")]
        doubt = "" if table.keeps(name) else _doubt(name, twin, hypotheses, members)
        if doubt or complete:
            cause = f"{name!r} {doubt or f'is not in the declared frame {declared}; correct it'}"
            column = next(j for j, names in enumerate(members) if name in names)
            raise table.error(f"{cause}, or list all the hypotheses with --frame", column=column)
    if len(hypotheses) < 2:
        only = f"only {hypotheses[0]!r}" if hypotheses else "no hypothesis"
        raise table.error(f"the frame has {only}; declare the others with frame= or --frame")
    bits = {name: 1 << position for position, name in enumerate(hypotheses)}
    return hypotheses, [sum(bits[h] for h in set(names or hypotheses)) for names in members]


def _bare_headings(header: list[str], declared: list[str]) -> list[str]:
    """The headings without a percent sign, or a word that they all share: 'mass A', 'mass A|B'."""
    names = [n if n in declared else _PERCENT.sub("", n) or n for n in map(spelling, header)]
    marked = [name for name in names if name not in _WHOLE_FRAME]
    start = re.sub(r"[^\s_(:]*$", "", os.path.commonprefix(marked))
    end = re.sub(r"^[^\s_()\[]*", "", os.path.commonprefix([name[::-1] for name in marked])[::-1])
    bare = [name.removeprefix(start).removesuffix(end) for name in names]
    before, after = (set(re.split(" ?[|∪,;] ?", "|".join(x))) - _WHOLE_FRAME for x in (names, bare))
    return bare if len(after) < len(before) and not before <= set(declared) else names


def _declared(frame: Any) -> list[str]:
    names = list(map(spelling, listed(frame)))
    for place, name in enumerate(names):
        if name in ("", "Θ", "*") or "|" in name or name in names[:place]:
            raise InputError(f"frame: {name!r} is named twice, or cannot name a hypothesis")
    return sorted(names) if isinstance(frame, set | frozenset) else names


def _members(text: str, declared: list[str]) -> list[str]:
    """The hypotheses in a set's name; none stands for the whole frame."""
    if text in declared:
        return [text]
    if wrapped := _WRAPPED.fullmatch(text):
        return _members("".join(wrapped.groups("")).strip(), declared)
    if text in ("", "∅", "Ø"):
        raise InputError("this is the empty set, or a hypothesis is missing beside a separator")
    if len(parts := re.split("[|∪｜]" if re.search("[|∪｜]", text) else "[,;，、]", text)) > 1:
        groups = [_members(part.strip(), declared) for part in parts]
        return sum(groups, []) if all(groups) else []
    if any(text.count(left) != text.count(right) for left, right in ("()", "{}", "[]")):
        raise InputError("a bracket is not closed; write a set as A|C, or put quotes around it")
    return [] if tidy(text) in _WHOLE_FRAME else [text]


def _within(names: list[str], frame: list[str]) -> list[str]:
    """Given the complete frame, AB can only be a set, and 'unknown' the whole frame."""
    if any(name not in frame and _IGNORANCE.fullmatch(name) for name in names):
        return []
    return sum(([name] if name in frame else _parts(name, frame) or [name] for name in names), [])


def _parts(name: str, hypotheses: Iterable[str]) -> list[str]:
    """The other hypotheses of which a name is made, as in AB, 'A or B' and A/B; else none."""
    inside = sorted((h for h in hypotheses if h in name and h != name), key=len, reverse=True)
    pieces = re.split(f"({'|'.join(map(re.escape, inside))})", name) if inside else [name]
    parts, glue = pieces[1::2], pieces[2:-1:2]
    if len(parts) < 2 or pieces[0] or pieces[-1] or not all(map(_GLUE.fullmatch, glue)):
        return []
    compound = not any(glue) and any(len(part) > 1 and part[0].islower() for part in parts[1:])
    return [] if compound or "0" in parts[1:] else parts


def _doubt(name: str, twin: str, hypotheses: tuple[str, ...], members: list[list[str]]) -> str:
    """Why a name that only the columns give may not be the hypothesis it seems, if it may not."""
    if twin != name:
        return f"and {twin!r} differ only in letter case or spacing; spell them alike"
    greek = any(re.match("(?i)alpha|beta|delta", other) for other in hypotheses[:50])
    if _IGNORANCE.fullmatch(name) and [] not in members and not greek:
        return "may mean the whole frame; head it Θ if so"
    parts = _parts(name, hypotheses)
    if "".join(parts) == name:  # names such as II or 11, or a set written A|B, show AB to be a name
        doubled = any(2 * other in hypotheses for other in parts)
        written = max(map(len, members)) > 1 or ([] in members and len(hypotheses) == 3)
        parts = [] if doubled or written or any(s <= set(hypotheses) for s in _NO_SETS) else parts
    elif not parts:  # a set may also hold hypotheses that have no column
        letters = all(re.fullmatch("A?B?C?D?E?F?", other) for other in hypotheses)
        loose = list(name) if letters else re.split(r" (?:or|u|and) | ?[+/&] ?", name)
        parts = loose if all(loose) and not set(loose).isdisjoint(hypotheses) else []
    return f"looks like a set; write {'|'.join(parts)} if so" if len(parts) > 1 else ""
