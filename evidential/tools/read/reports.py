"""A long table of reports on many problems, and their known answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evidential.core.evidence import Evidence
from evidential.tools.advice import counted
from evidential.tools.read.cells import objects, spelling, texts, tidy
from evidential.tools.read.glance import rough, sample
from evidential.tools.read.grid import Table
from evidential.tools.read.masses import masses_of
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.vocabulary import REMARKS

_PLAIN_LABEL = re.compile(r"(?i)^(?:(\d+)\.0|\?|#?n/a|nan|null)$")
WIDE = (
    "there seems to be a column of votes for each source. Give one vote a row, under the headings "
    "problem, source, vote; from a DataFrame with the problems as its index, that is "
    "table.stack().rename_axis(['problem', 'source']).reset_index(name='vote')"
)
_SAY_SO = "say so with names= or --names"
_SOURCE = "worker|source|sensor"


@dataclass(frozen=True, eq=False)
class Reports:
    """What sources said about many problems: one vote or one mass function a row."""

    problems: np.ndarray
    sources: np.ndarray
    votes: np.ndarray | None
    evidence: Evidence | None  # (rows, sets)
    read: str


def read_reports(source: Source, by: Any = None, frame: Any = None, **reading: Any) -> Reports:
    """A long table: the problem, the source, then a column of votes or one for each focal set."""
    if isinstance(source, pd.DataFrame) and all(source.index.names):
        source = source.reset_index(drop=source.index.names[0] in source)
    table = read_table(source, **reading)
    remarks = [name for name in table.header[3:] if REMARKS.fullmatch(name)]
    table = table.without([table.find(n) for n in remarks if not table.keeps(n)], "remarks")
    if len(table.header) < 3:
        raise table.error("expected columns for the problem, the source, and its vote or masses")
    stated, voted = table.find(table.names) if table.names else None, len(table.header) == 3
    problem = _key(table, "task|item|problem", stated) if by is None else table.find(by)
    who = _key(table, _SOURCE, problem) if stated is None else stated
    table = _one_spelling(table, range(3) if voted else [problem, who], problem)
    if stated is None:
        _check_shape(table, problem, who)
    if voted and (silent := _empty(table.columns[3 - problem - who])).any():
        table = table.take(~silent)
    for j in problem, who:
        table.refuse(_empty(table.columns[j]), j, "the cell is empty; fill it, or --ignore-rows")
    keys, rest = (table.columns[problem], table.columns[who]), table.without([problem, who])
    for j, cells in enumerate([] if voted else map(sample, rest.columns)):
        if cells and np.isnan(rough(cells)).all():
            others = ", ".join(repr(name) for name in rest.header if name != rest.header[j])
            advice = f"if they are the votes, leave out {others} with --ignore, and else this one"
            raise rest.error(f"this column holds words, not masses; {advice}", column=j)
    headings = table.header[problem], table.header[who]
    where = f"the problem in column {headings[0]!r} and the source in {headings[1]!r}"
    read = table.describe(f"{counted(len(table), 'vote' if voted else 'report')}, with {where}")
    evidence = None if voted else masses_of(rest, frame, keys[1], by_row=False)[0]
    return Reports(*keys, rest.columns[0] if voted else None, evidence, read)


def _check_shape(table: Table, problem: int, source: int) -> None:
    """Refuse a table whose would-be sources are votes, as where each source has a column."""
    head = [texts(cells[:200]) for cells in table.columns]
    headed = re.fullmatch(_SOURCE, table.header[source], re.I)
    rest = [j for j in range(len(head)) if j not in (problem, source)]
    names, votes = [*filter(None, head[source])], {text for j in rest for text in head[j]}
    like_votes = 2 * sum(name in votes for name in names) >= len(names)
    if headed and not like_votes:
        return
    keys = pd.DataFrame({j: table.columns[j] for j in (problem, source, rest[0])})
    alone = keys[problem].is_unique and (like_votes or keys[source].nunique() > 1)
    repeats = keys.duplicated([problem, source]).mean() > 0.2
    # Numbered sources may coincide with numbered votes, but each reports once on a problem.
    numbered = "".join(names).isdecimal() and (headed or set(head[problem]) - votes and not repeats)
    if alone or (like_votes and not numbered):
        raise table.error(f"{WIDE}. If this column does name the sources, {_SAY_SO}", column=source)
    if repeats and len(rest) == 1 and not headed and not keys.duplicated([problem, *rest]).any():
        raise table.error(f"if this column names the sources, {_SAY_SO}", column=rest[0])


def read_truth(source: Source) -> dict[Any, Any]:
    """Known answers by problem, from a table of these two columns with a header."""
    table = read_table(source)
    if len(table.header) != 2:
        raise table.error("the known answers must have two columns: the problem and its answer")
    table, truth = _one_spelling(table, [0, 1], 0), dict[Any, Any]()
    table = table.take(~_empty(table.columns[1]))
    for row, (problem, answer) in enumerate(zip(*(c.tolist() for c in table.columns), strict=True)):
        if truth.setdefault(problem, answer) != answer:
            raise table.error(f"{problem!r} already has the answer {truth[problem]!r}", row)
    return truth


def _one_spelling(table: Table, columns: Iterable[int], problem: int) -> Table:
    """A file's labels, such that 7.0 is 7 and n/a is empty. Two typed nearly alike are refused."""
    cells = list(table.columns)
    for j in columns if table.index is None else ():
        codes, found = pd.factorize(objects(texts(cells[j])))
        labels = objects(_PLAIN_LABEL.sub(r"\1", spelling(tidy(label))) for label in found)
        cells[j], seen = labels[codes], dict[str, str]()
        for code, label in enumerate(labels if j != problem else ()):
            if (other := seen.setdefault(label.casefold().rstrip("."), label)) != label:
                cause = f"differs from {other!r} only in case or a full stop"
                table.doubt(label, cause, int(np.argmax(codes == code)))
    return replace(table, columns=cells)


def _key(table: Table, headings: str, taken: int | None) -> int:
    """The first free column with one of these headings, or else the first free column."""
    free = [j for j in range(len(table.header)) if j != taken]
    return next((j for j in free if re.fullmatch(headings, table.header[j], re.I)), free[0])


def _empty(cells: np.ndarray) -> np.ndarray:
    return cells == "" if cells.dtype == object else cells != cells
