"""A table of probabilities from each source, problems by hypotheses, as `predict_proba` gives."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from evidential.errors import InputError
from evidential.tools.advice import counted, option, quoted
from evidential.tools.read.labels import Labels, mixed_types
from evidential.tools.read.precision import SUM_TOLERANCE
from evidential.tools.read.reports import Reports
from evidential.tools.show.text import listing

Tables = Mapping[Hashable, pd.DataFrame | np.ndarray | Sequence[Sequence[float]]]


def read_probabilities(tables: Tables, frame: Sequence[Hashable] = ()) -> Reports:
    """The tables' rows as reports. An empty row is no report, but its problem keeps its place."""
    each = _frames(tables, frame)
    long = pd.concat(each.values())
    problems = Labels.of(long.index.to_flat_index().to_numpy())
    source = np.repeat(np.arange(len(each)), [len(table) for table in each.values()])
    sources = pd.Index(list(each), tupleize_cols=False)
    hypotheses = pd.Index(list(dict.fromkeys([*frame, *long])), tupleize_cols=False)
    _check_names(problems.names, sources, hypotheses)

    filled = long.notna().any(axis=1).to_numpy()
    problem, source = problems.codes[filled], source[filled]
    shares = long[filled].reindex(columns=hypotheses).fillna(0).to_numpy()
    sums = shares.sum(axis=1)
    if (wrong := ~(abs(sums - 1) <= SUM_TOLERANCE) | (shares < 0).any(axis=1)).any():
        row = wrong.argmax()
        raise InputError(
            f"source {sources[source[row]]}, problem {problems.names[problem[row]]}: probabilities "
            f"must be at least 0 and sum to 1, and these are {listing(shares[row].tolist())}"
        )
    read = f"Read {counted(len(shares), 'report')} from {counted(len(each), 'table')}"
    return Reports(
        Labels(problem, problems.names),
        Labels(source, sources),
        hypotheses,
        said=np.arange(len(shares)),
        masses=shares / sums[:, None],
        read=f"{read} of probabilities.",
        graded=True,
    )


def _check_names(problems: pd.Index, sources: pd.Index, hypotheses: pd.Index) -> None:
    """Refuse tables that write one problem or hypothesis in two ways."""
    for kind, names in {"problems": problems, "sources": sources, "columns": hypotheses}.items():
        if cause := mixed_types(names):
            raise InputError(f"the {kind} {cause}")


def _frames(tables: Tables, frame: Sequence[Hashable]) -> dict[Hashable, pd.DataFrame]:
    """Each source's table as a DataFrame of numbers. `frame` names the columns of arrays."""
    wanted = "give each source a table of problems by hypotheses"
    try:
        each = {name: pd.DataFrame(table) for name, table in tables.items()}
        if all(table.shape[1] == 1 for table in each.values()):
            raise ValueError(_what_is_there(each))
        each = {name: table.astype(float) for name, table in each.items()}
    except (TypeError, ValueError) as cause:
        raise InputError(f"{wanted}: {cause}") from None
    for name, table in each.items():
        if len(twice := table.columns[table.columns.duplicated()].unique()):
            raise InputError(f"source {name} has several columns named {quoted(twice)}; keep one")

    arrays = [each[name] for name, table in tables.items() if not isinstance(table, pd.DataFrame)]
    if len({array.shape for array in arrays}) > 1:
        raise InputError("the arrays differ in shape; give DataFrames, or NaN for a missing report")
    if len(frame) and len(arrays) == len(each):
        if not len(set(frame)) == len(frame) == arrays[0].shape[1]:
            width = arrays[0].shape[1]
            raise InputError(f"frame must name the arrays' {width} columns, in order and each once")
        for array in arrays:
            array.columns = pd.Index(frame, tupleize_cols=False)
    return each


def _what_is_there(each: Mapping[Hashable, pd.DataFrame]) -> str:
    if not each:
        return "there is no source"
    sources = option("vote", [str(name) for name in each])
    return (
        "there seems to be a column of votes for each source. "
        f"Give pandas.DataFrame(reports).rename_axis('problem'), with {sources}"
    )
