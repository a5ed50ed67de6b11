"""The criteria's weights: from the option, from a row, or from pairwise judgements."""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.amounts import Amounts
from evidential.tools.read.by_name import by_name
from evidential.tools.read.cells import cell_text, fold
from evidential.tools.read.faults import read_columns
from evidential.tools.read.glance import at_the_ends, is_number
from evidential.tools.read.grid import Table
from evidential.tools.read.judgements import read_judgements
from evidential.tools.read.pairwise import pairwise_weights

Weights: TypeAlias = Mapping[str, float] | Iterable[object] | str | os.PathLike[str]


class Weighting(NamedTuple):
    """The weights, and how they were found."""

    shares: np.ndarray  # (criteria,), summing to 1
    origin: str  # ends the sentence "The weights ..."
    consistency_ratio: float | None = None  # of pairwise judgements


def weighting(table: Table, names: list[str], given: Weights | None, row: int | None) -> Weighting:
    """The weights that the option gives, or else those in the row, or else equal ones."""
    if isinstance(given, list | tuple | np.ndarray) and any(map(np.ndim, given)):
        given = pd.DataFrame(list(given))
    if isinstance(given, os.PathLike | pd.DataFrame):
        return _from_judgements(table, given)
    if isinstance(given, str):
        return _from_text(table, names, given, row)
    return _from_row(table, names, row) if given is None else _as_given(table, given)


def _from_text(table: Table, names: list[str], text: str, row: int | None) -> Weighting:
    """Text may be the name of a file or of a row, or the weights themselves."""
    if fold(text).endswith((".csv", ".tsv", ".xlsx")):
        return _from_judgements(table, text)
    if not text.strip() or (row is not None and fold(text) == fold(names[row])):
        return _from_row(table, names, row)
    if set(text).isdisjoint("=,;") and not is_number(text):
        slip = nearest(text, [names[i] for i in at_the_ends(len(names))])
        raise table.error(f"{option('weights')} names {slip}, but no row has that name")
    return _as_given(table, text)


def _from_judgements(table: Table, source: str | os.PathLike[str] | pd.DataFrame) -> Weighting:
    shares, ratio = pairwise_weights(read_judgements(source, table.header))
    return Weighting(shares, "come from pairwise judgements", ratio)


def _as_given(table: Table, given: Mapping[str, float] | Iterable[object] | str) -> Weighting:
    weights = by_name(table, given, table.header, "weights")
    if absent := [title for j, title in enumerate(table.header) if j not in weights]:
        cause = f"{option('weights')} gives none for {quoted(absent)}"
        raise table.error(f"{cause}; give 0 to leave a criterion out")
    return Weighting(_shares(table, weights, None), "are as given")


def _from_row(table: Table, names: list[str], row: int | None) -> Weighting:
    count = len(table.header)
    if row is None:
        return Weighting(np.full(count, 1 / count), "are equal, as none are given")
    amounts = Amounts(table.take([row]))
    weights = read_columns(amounts.table, lambda j: float(amounts.numbers(j)[0][0]))
    signed = ["%" in cell for cell in table.row(row)]
    bare = [j for j in range(count) if not signed[j] and weights[j] >= 1]
    if any(signed) and bare:
        cause = f"other weights have a % sign, but not {quoted([table.header[j] for j in bare])}"
        raise table.error(cause, row, bare[0])
    shares = _shares(table, dict(enumerate(weights)), row)
    return Weighting(shares, f"come from the row {names[row]!r}")


def _shares(table: Table, weights: Mapping[int, object], row: int | None) -> np.ndarray:
    """The weights, checked and scaled to sum to 1."""

    def checked(column: int) -> float:
        weight = weights[column]
        if isinstance(weight, Real) and 0 <= float(weight) < math.inf:
            return float(weight)
        shown = (cell_text(weight) or "NaN") if isinstance(weight, Real) else repr(weight)
        advice = "give one from 0 up, where 0 leaves the criterion out"
        raise table.error(f"the weight is {shown}; {advice}", row, column)

    shares = np.array(read_columns(table, checked))
    if not shares.any():
        raise table.error("every weight is 0; at least one must be positive", row)
    _, exponent = math.frexp(shares.max())
    shares = np.ldexp(shares, -exponent)  # exact, and the sum cannot overflow
    return shares / math.fsum(shares)
