"""A long table of reports on many problems: votes, or a mass for each focal set."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evidential.core.evidence import Array, Evidence
from evidential.errors import LimitError
from evidential.tools.advice import MAX_LISTED, counted, option, quoted
from evidential.tools.read.cells import cell_text
from evidential.tools.read.grid import Table
from evidential.tools.read.labels import BLANK, Labels, positions
from evidential.tools.read.masses import masses_of
from evidential.tools.read.options import Names, Reading, listed
from evidential.tools.read.roles import Roles, roles_of
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.votes import check_one_each, check_spelling, labels_of

MAX_HYPOTHESES = 1000
MAX_CELLS = 10**8  # votes times hypotheses


@dataclass(frozen=True, eq=False)
class Reports:
    """What sources said about many problems. Each report has `said` a row of `masses`."""

    problems: Labels
    sources: Labels
    hypotheses: pd.Index
    said: NDArray[np.intp]  # (reports,)
    masses: Array  # (different reports, sets)
    read: str
    graded: bool  # False for votes
    sets: tuple[int, ...] | None = None  # as bit masks; None if they are the single hypotheses

    def evidence(self) -> Evidence:
        """The rows of `masses` as mass functions."""
        sets = self.sets or tuple(1 << h for h in range(len(self.hypotheses)))
        return Evidence(tuple(map(str, self.hypotheses)), sets, self.masses)


def declared(frame: Iterable[Hashable] | None) -> list[Hashable]:
    """The hypotheses of the option `frame`, in their own type."""
    if isinstance(frame, np.ndarray):
        return frame.tolist()
    return [*listed(frame)] if frame is None or isinstance(frame, str) else [*frame]


def read_reports(
    source: Source,
    by: Hashable = None,
    frame: Iterable[Hashable] | None = None,
    vote: Names = None,
    **reading: Unpack[Reading],
) -> Reports:
    """The reports in a table. `by` is the problem's column, and `vote` one of votes, or several."""
    if isinstance(source, pd.DataFrame) and all(source.index.names):
        source = source.reset_index(drop=source.index.names[0] in source)
    table, roles = roles_of(read_table(source, **reading), by, vote)
    dtypes = source.dtypes if isinstance(source, pd.DataFrame) else pd.Series()
    typed = {cell_text(name): name for name in dtypes.index}
    if not roles.votes:
        return _masses(table, roles, declared(frame), typed)
    # Whole numbers beside an empty cell are read as floats, whatever the DataFrame held.
    floats = {cell_text(name) for name, dtype in dtypes.items() if dtype.kind == "f"}
    whole = floats.isdisjoint(table.header[j] for j in roles.votes)
    return _votes(table, roles, declared(frame), typed, whole)


def _masses(
    table: Table, roles: Roles, frame: list[Hashable], typed: dict[str, Hashable]
) -> Reports:
    """The reports of a table with a column for each focal set."""
    problems, sources = _keys(table, roles, np.ones(len(table), bool), typed)
    sets = table.without([j for j in roles[:2] if isinstance(j, int)])
    evidence = masses_of(
        sets, frame or None, sources.names.to_numpy()[sources.codes], by_row=False
    )[0]
    typed = typed | {str(name): name for name in frame}
    hypotheses = pd.Index([typed.get(name, name) for name in evidence.frame], tupleize_cols=False)
    read = table.describe(f"{counted(len(table), 'report')}, with {roles.in_words(table)}")
    said = np.arange(len(table))
    return Reports(problems, sources, hypotheses, said, evidence.masses, read, True, evidence.sets)


def _votes(
    table: Table, roles: Roles, frame: list[Hashable], typed: dict[str, Hashable], whole: bool
) -> Reports:
    """The reports of a table with one column of votes, or one for each source."""
    votes = labels_of(table, roles.votes)
    check_spelling(table, roles.votes, votes)
    check_one_each(table, roles.votes, votes)
    cast = votes.codes != BLANK
    problems, sources = _keys(table, roles, cast, typed)
    (said, hypotheses), _ = votes.take(cast).sorted()
    if whole and hypotheses.dtype == float and not any(hypotheses % 1):
        hypotheses = hypotheses.astype(int)
    if frame:
        more = pd.Index(frame, tupleize_cols=False).unique()
        hypotheses = hypotheses.append(more[positions(more.tolist(), hypotheses) < 0])
    if len(hypotheses) > MAX_HYPOTHESES or len(said) * len(hypotheses) > MAX_CELLS:
        raise LimitError(
            f"{len(said):,} votes for {len(hypotheses):,} different answers are too many; if the "
            f"votes are not in {quoted([table.header[j] for j in roles.votes])}, name their column "
            f"with {option('vote')}"
        )
    read = table.describe(f"{counted(len(said), 'vote')}, with {roles.in_words(table)}")
    return Reports(problems, sources, hypotheses, said, np.eye(len(hypotheses)), read, False)


def _keys(
    table: Table, roles: Roles, cast: NDArray[np.bool_], typed: dict[str, Hashable]
) -> tuple[Labels, Labels]:
    """The problem and the source of each report. `cast` marks the cells that hold one, by row."""
    each = max(len(roles.votes), 1)
    reporting = np.asarray(cast.reshape(-1, each).any(axis=1)) if each > 1 else cast
    if roles.problem is None:
        problems = Labels.of(table.row_numbers if table.index is None else table.index)
    else:
        problems = _filled(table, roles.problem, reporting)
    if roles.source is None:
        names = [typed.get(table.header[j], table.header[j]) for j in roles.votes]
        sources = Labels(np.tile(np.arange(each), len(table)), pd.Index(names, tupleize_cols=False))
        problems = Labels(problems.codes.repeat(each), problems.names)
    else:
        sources = _filled(table, roles.source, reporting)
        check_spelling(table, [roles.source], sources)
    return problems.take(cast), sources.take(cast)


def _filled(table: Table, column: int, reporting: NDArray[np.bool_]) -> Labels:
    """A column of names, which no row that holds a report may leave empty."""
    labels = labels_of(table, [column])
    if rows := np.flatnonzero((labels.codes == BLANK) & reporting).tolist():
        advice = f"fill it in, or lose the report with {table.leave_out(rows=rows[:MAX_LISTED])}"
        raise table.error(f"the cell is empty{table.also(rows[1:])}; {advice}", rows[0], column)
    return labels
