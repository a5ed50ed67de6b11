"""Sources of evidence: one row a source, one column a focal set such as A|C or {A, C}."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd

from evidential.core.evidence import Array, Evidence
from evidential.errors import InputError
from evidential.tools.advice import counted
from evidential.tools.read.amounts import Amounts
from evidential.tools.read.by_name import by_name
from evidential.tools.read.cells import cell_text, objects
from evidential.tools.read.frames import from_frame
from evidential.tools.read.glance import SAMPLE, is_number, rough, sample
from evidential.tools.read.grid import Suspect, Table
from evidential.tools.read.header import blaming_the_header
from evidential.tools.read.masses import fractions, masses_of
from evidential.tools.read.options import Names, PerName, Reading, listed
from evidential.tools.read.precision import sums_to_one
from evidential.tools.read.row_names import named
from evidential.tools.read.summaries import summary_rows
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.vocabulary import NAMES

_RELIABILITY = re.compile(r"(?i)reliabilit(y|ies)(\W*(in )?%\W*)?")

# A key is a name, a number or a set of them. Any, since a Mapping's keys are invariant.
MassFunction: TypeAlias = Mapping[Any, float]
MassFunctions: TypeAlias = Sequence[MassFunction] | Mapping[str, MassFunction]
Sources: TypeAlias = Source | MassFunctions


@dataclass(frozen=True, eq=False)
class SourceTable:
    """The sources of one problem."""

    names: list[str]
    evidence: Evidence  # (sources, sets)
    reliability: Array | None  # (sources,)
    read: str


def read_sources(
    source: Sources,
    frame: Names = None,
    *,
    reliability: PerName | None = None,
    **reading: Unpack[Reading],
) -> SourceTable:
    """Read a path, a DataFrame, a list of mass functions, or a dict of them by name."""
    typed = False
    if not isinstance(source, str | os.PathLike | pd.DataFrame | Table):
        source, typed = _from_dicts(source), True
    whole = read_table(source, **reading)
    with blaming_the_header(whole):
        names, table = named(_settle_first_column(whole))
        trust, origins, table = _reliability(table, names, reliability, listed(frame))
        evidence, written = masses_of(table, frame, names, by_row=typed)
    if not typed:
        free = written[:, :-1]  # the last mass follows from the others
        rows = summary_rows(free, names, extremes=False)
        table.doubt_all(Suspect(names[row], "sums up the other rows", row) for row in rows)
    content = f"{counted(len(names), 'source')}, {counted(len(evidence.sets), 'focal set')}"
    content += f" and {len(evidence.frame):,} hypotheses"
    if origins:
        content += f", with reliabilities from {' and '.join(origins)}"
    return SourceTable(names, evidence, trust if origins else None, table.describe(content))


def _from_dicts(source: MassFunctions) -> Table:
    if not isinstance(source, Sequence | Mapping):
        kinds = "the path of a file, a DataFrame or mass functions"
        raise InputError(f"expected {kinds}, not {type(source).__name__}")
    rows = source if isinstance(source, Mapping) else {f"m{i}": m for i, m in enumerate(source, 1)}
    if not rows or not all(hasattr(masses, "items") for masses in rows.values()):
        raise InputError("there are no sources; give a list of mass functions such as [{'A': 1}]")
    frame = pd.DataFrame([dict(masses) for masses in rows.values()])
    header = ["", *map(_set_name, frame)]
    columns = [objects(rows), *from_frame(frame).columns]
    table = Table("the sources", header, columns, np.arange(1, len(rows) + 1))
    unknown = frame.count(axis=1).to_numpy() < [len(masses) for masses in rows.values()]
    table.refuse(unknown, 0, "a mass of {} is unknown (NaN); leave it out for 0, or put it on Θ")
    return table


def _set_name(key: object) -> str:
    return "|".join(sorted(listed(key))) if isinstance(key, tuple | frozenset) else cell_text(key)


def _settle_first_column(table: Table) -> Table:
    """Numbers in the first column are names if the rows sum to 1 without them, and else masses."""
    if table.names is not None or table.labels or NAMES.fullmatch(table.header[0]):
        return table
    if not all(is_number(text) for cells in table.columns for text in sample(cells)):
        return table
    first, *rest = (rough(cells[:SAMPLE]) for cells in table.columns)
    titles = table.header[1:]
    masses = [cells for t, cells in zip(titles, rest, strict=True) if not _RELIABILITY.fullmatch(t)]
    typical_sum = np.median(np.nansum(masses, axis=0))
    codes = (first % 1 == 0).all() and len(set(first)) == len(first)
    if codes and (sums_to_one(typical_sum) or sums_to_one(typical_sum / 100)):
        return replace(table, names=table.header[0])
    return replace(table, names=False)


def _reliability(
    table: Table, names: list[str], given: PerName | None, frame: list[str]
) -> tuple[Array, list[str], Table]:
    """Each source's reliability, where they come from, and the table without their column."""
    trust, origins = np.ones(len(names)), []
    title = next(filter(_RELIABILITY.fullmatch, table.header), None)
    if title is not None and title not in frame:
        column = table.header.index(title)
        trust = _reliability_column(table, column)
        table = table.without([column])
        origins.append(f"the column {title!r}")
    if given is not None:
        for row, value in by_name(table, given, names, "reliability").items():
            if not isinstance(value, Real) or not 0 <= float(value) <= 1:
                cause = f"a reliability runs from 0 to 1, but {names[row]!r} has {value!r}"
                raise table.error(cause)
            trust[row] = value
        origins.append("the option")
    return trust, origins, table


def _reliability_column(table: Table, column: int) -> Array:
    trust = fractions(Amounts(table), column)
    if "%" in table.header[column] and (trust > 1).any():
        trust = trust / 100
    table.refuse(trust > 1, column, "a reliability runs from 0 to 1 or 100%, but this is {}")
    return np.nan_to_num(trust, nan=1)
