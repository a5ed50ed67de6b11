"""The known answers to some problems, from a table."""

from collections.abc import Hashable

import pandas as pd

from evidential.tools.advice import quoted
from evidential.tools.read.grid import Table
from evidential.tools.read.labels import BLANK, Labels, positions
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.votes import labels_of


def read_truth(
    source: Source, problems: pd.Index, hypotheses: pd.Index
) -> dict[Hashable, Hashable]:
    """Known answers by problem. A file's first row is among them, be it a header or not.

    A header names no problem that has reports, so it is ignored as any such row is.
    """
    if not isinstance(source, pd.DataFrame):
        table = read_table(source, header=False)
    else:
        table = read_table(source.reset_index() if source.shape[1] == 1 else source)
    asked, answers = _columns(table, problems, hypotheses)
    rows = pd.DataFrame({"problem": asked.codes, "answer": answers.codes})
    rows = rows[(rows != BLANK).all(axis=1)].drop_duplicates()
    if len(again := rows[rows.problem.duplicated()]):
        torn = quoted(asked.names[again.problem.unique()].tolist())
        cause = f"these problems have two different answers: {torn}; give each one"
        raise table.error(cause, again.index[0])
    given = asked.names[rows.problem].tolist(), answers.names[rows.answer].tolist()
    return dict(zip(*given, strict=True))


def _columns(table: Table, problems: pd.Index, hypotheses: pd.Index) -> tuple[Labels, Labels]:
    """The only column that names problems and the only other that names hypotheses, or the two."""
    columns = [labels_of(table, [j]) for j in range(len(table.header))]
    asked = [column for column in columns if _names_any(column, problems)]
    if len(asked) == 1:
        answers = [c for c in columns if c is not asked[0] and _names_any(c, hypotheses)]
        if len(answers) == 1:
            return asked[0], answers[0]
    if len(columns) > 2:
        columns = [column for column in columns if len(column.names)]
    if len(columns) != 2:
        cause = f"it is not clear which of the {len(columns)} columns to read"
        raise table.error(f"{cause}; save just two, the problem and then its answer")
    return columns[0], columns[1]


def _names_any(column: Labels, names: pd.Index) -> bool:
    return bool((positions(column.names.tolist(), names) >= 0).any())
