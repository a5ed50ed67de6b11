"""The known answers to some problems, from a table of two columns."""

from collections.abc import Hashable

import pandas as pd

from evidential.tools.advice import quoted
from evidential.tools.read.labels import BLANK
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.votes import labels_of


def read_truth(source: Source) -> dict[Hashable, Hashable]:
    """Known answers by problem. A file's first row is among them, be it a header or not.

    A header names no problem that has reports, so it is ignored as any such row is.
    """
    if not isinstance(source, pd.DataFrame):
        table = read_table(source, header=False)
    else:
        table = read_table(source.reset_index() if source.shape[1] == 1 else source)
    if len(table.header) != 2:
        cause = f"there are {len(table.header)} columns"
        raise table.error(f"{cause}; the known answers must have two, the problem and its answer")
    problems, answers = labels_of(table, [0]), labels_of(table, [1])
    rows = pd.DataFrame({"problem": problems.codes, "answer": answers.codes})
    rows = rows[(rows != BLANK).all(axis=1)].drop_duplicates()
    if len(again := rows[rows.problem.duplicated()]):
        torn = quoted(problems.names[again.problem.unique()].tolist())
        cause = f"these problems have two different answers: {torn}; give each one"
        raise table.error(cause, again.index[0])
    given = problems.names[rows.problem].tolist(), answers.names[rows.answer].tolist()
    return dict(zip(*given, strict=True))
