"""A labelled table: one row a case, one column its class, the others its attributes."""

import re
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from evidential.tools.advice import counted, option
from evidential.tools.read.amounts import Amounts
from evidential.tools.read.attributes import attribute
from evidential.tools.read.cells import texts
from evidential.tools.read.classes import check_classes, class_labels
from evidential.tools.read.faults import read_columns
from evidential.tools.read.grid import Table
from evidential.tools.read.header import blaming_the_header
from evidential.tools.read.options import Reading, listed
from evidential.tools.read.table import Source, read_table
from evidential.tools.read.vocabulary import IDENTIFIER

MIN_SUBJECTS = 10  # fewer cannot fill the folds evenly

_SUBJECT = re.compile(r"(?i)subject|patient|participant|unnamed:.*|#|")


class Labelled(NamedTuple):
    """Attributes by row number, NaN where missing; labels (rows,); and what was left out."""

    target: str
    attributes: pd.DataFrame
    labels: np.ndarray
    left_out: dict[str, str]  # column -> why
    unlabelled: list[int]  # row numbers
    subjects: pd.Series | None  # the coarsest identifier that repeats and can fill the folds
    read: str


def read_labelled(source: Source, target: str | int, **reading: Unpack[Reading]) -> Labelled:
    """Read the labelled rows, without the columns that would give the class away."""
    table = read_table(source, **reading)
    with blaming_the_header(table):
        for name in listed(reading.get("keep"), table.header):
            table.find(name)
        return _labelled(table, table.find(target, "target"))


def _labelled(table: Table, target: int) -> Labelled:
    labels = class_labels(table, target)
    unlabelled = table.row_numbers[labels == ""].tolist()
    table, labels = table.take(labels != ""), labels[labels != ""]
    check_classes(table, target, labels)
    identifiers = [j for j in _identifiers(table) if j != target]
    attributes, left_out = _attributes(table, target, identifiers, labels)
    table = replace(table, dropped=left_out)
    if unlabelled:
        note = f"{counted(len(unlabelled), 'row')} without a class"
        table = replace(table, skipped=(*table.skipped, note))
    content = f"{counted(len(table), 'row')} and {counted(len(attributes), 'column')} of attributes"
    frame = pd.concat(attributes, axis=1).set_axis(table.row_numbers)
    subjects = _subjects(table, identifiers)
    read = table.describe(content)
    return Labelled(table.header[target], frame, labels, left_out, unlabelled, subjects, read)


def _identifiers(table: Table) -> list[int]:
    """The column that is stated to hold the names, and those that are headed as identifiers."""
    stated = table.find(table.names, "names") if table.names else None
    found = []
    for j, title in enumerate(table.header):
        headed = IDENTIFIER.fullmatch(title) or _SUBJECT.fullmatch(title)
        if j == stated or (headed and not table.keeps(title)):
            found.append(j)
    return found


def _attributes(
    table: Table, target: int, identifiers: list[int], labels: np.ndarray
) -> tuple[list[pd.DataFrame], dict[str, str]]:
    """The attributes from each column that gives some, and why the other columns are left out."""
    amounts = Amounts(table)

    def read(column: int) -> pd.DataFrame | str:
        if column in identifiers:
            return "named as an identifier"
        return attribute(amounts, column, labels)

    columns = [j for j in range(len(table.header)) if j != target]
    attributes, left_out = [], dict(table.dropped)
    for j, found in zip(columns, read_columns(table, read, columns), strict=True):
        if isinstance(found, str):
            left_out[table.header[j] or f"column {j + 1}"] = found
        else:
            attributes.append(found)
    if not attributes:
        reasons = "".join(f"{name!r} is left out ({why}); " for name, why in left_out.items())
        advice = f"add one, or name one with {option('keep')}"
        raise table.error(f"no attribute is left: {reasons}{advice}")
    return attributes, left_out


def _subjects(table: Table, identifiers: list[int]) -> pd.Series | None:
    columns = [pd.Series(texts(table.columns[j]), name=table.header[j]) for j in identifiers]
    known = [codes.replace("", None) for codes in columns]
    repeating = [codes for codes in known if MIN_SUBJECTS <= codes.nunique() < codes.count()]
    return min(repeating, key=pd.Series.nunique, default=None)
