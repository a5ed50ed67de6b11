"""Columns that were computed from the criteria: totals, scores, and the places that they give.

`values` is always (rows, columns), with NaN where a cell is blank.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evidential.tools.read.glance import FIRST_ROWS, SAMPLE, rough
from evidential.tools.read.grid import Suspect, Table
from evidential.tools.read.precision import MIN_WAYS, NOISE, last_place
from evidential.tools.read.summaries import LARGE, summary_rows
from evidential.tools.read.vocabulary import NUMBER_SIGN, PLACES, SCORE

WEIGHT_TOLERANCE = 0.03  # weights found from rounded scores are rough
MIN_PLACES = 8  # fewer follow the order of some column by chance
MIN_PLACES_BESIDE = 4  # if that column runs from 1 to 0, or stands beside known places


def computed_columns(table: Table, values: np.ndarray, cost: list[bool]) -> Iterator[Suspect]:
    """The suspect columns. Places that are stated to be a cost are meant as a criterion."""
    header = table.header
    for j in summary_rows(values[:SAMPLE].T, header, extremes=False):
        yield Suspect(header[j], "sums up other columns")
    for j in range(2, min(len(header), SAMPLE))[-2:]:
        if _is_weighted_mean(values[:FIRST_ROWS, j], values[:FIRST_ROWS, :j]):
            yield Suspect(header[j], "is a weighted mean of the columns before it")
    if not 2 < len(values) < LARGE:
        return
    for j in range(len(header)):
        if not cost[j] and _are_places(values[:, j]):
            yield from _places(table, values, j)
    for title, cells in table.aside.items():
        if PLACES.fullmatch(title) and _are_places(places := rough(cells)):
            yield from _scores_behind(title, places, table, values, beside=[len(header) - 1])


def _is_weighted_mean(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column is, but for rounding, a weighted mean of the others."""
    spare = len(column) - others.shape[1]  # the rows beyond those that any weights can fit
    if spare < 2 or np.isnan(column).any() or np.isnan(others).any():
        return False
    weights, _, rank, _ = np.linalg.lstsq(others, column)
    place = max(last_place(column).min(), NOISE * abs(column).max())
    if rank < others.shape[1] or abs(others @ weights - column).max() >= place:
        return False
    within = weights.min() > -WEIGHT_TOLERANCE and weights.max() < 1 - WEIGHT_TOLERANCE
    if not within or abs(weights.sum() - 1) > WEIGHT_TOLERANCE:
        return False
    ways = (np.ptp(column) + place) / (2 * place)  # a cell may be off by one place either way
    return bool(spare * np.log(ways) >= np.log(MIN_WAYS))


def _are_places(column: np.ndarray) -> bool:
    """Whether numbers run from 1 to about n, with ties counted in any of the usual ways."""
    if not 1 <= column.min() < column.max() <= len(column):
        return False
    ties = ["min", "max", "average"]
    if 2 * column.max() > len(column):  # or else they are grades
        ties.append("dense")
    return any((pd.Series(column).rank(method=way) == column).all() for way in ties)


def _places(table: Table, values: np.ndarray, column: int) -> Iterator[Suspect]:
    """A column of places, if it is so headed or follows another, and the score that it follows."""
    title, places = table.header[column], values[:, column]
    rest, others = table.without([column]), np.delete(values, column, axis=1)
    followed = _followed(places, others)
    headed = PLACES.fullmatch(title) or NUMBER_SIGN.fullmatch(title)
    if not headed and not any(_beyond_chance(places, others[:, j]) for j in followed):
        return
    scores = _scores_behind(title, places, rest, others, beside=[column - 1, column])
    yield from scores
    cause = "holds places, and is no criterion"
    if followed and not scores and not _score_is_left_out(title, places, table):
        cause += f" (if {rest.header[followed[-1]]!r} is the score behind them, it is none either)"
    yield Suspect(title, cause)


def _followed(places: np.ndarray, values: np.ndarray) -> list[int]:
    """The columns that rise or fall with the places. Rounding may tie a few of their values."""
    steps = np.diff(values[places.argsort()], axis=0)
    one_way = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    return np.flatnonzero(one_way & (2 * (steps != 0).sum(axis=0) > len(steps))).tolist()


def _beyond_chance(places: np.ndarray, column: np.ndarray) -> bool:
    """Whether a column that follows the places has enough values, and is no count itself."""
    steps = np.diff(column[places.argsort()])
    if np.allclose(steps, steps[0], atol=0):
        return False
    return len(set(column)) >= (MIN_PLACES_BESIDE if _is_share(places, column) else MIN_PLACES)


def _is_share(places: np.ndarray, column: np.ndarray) -> bool:
    """Whether a column that follows the places falls with them from at most 1 to at least 0."""
    return bool(1 >= column[places.argmin()] > column[places.argmax()] >= 0)


def _scores_behind(
    title: str, places: np.ndarray, table: Table, values: np.ndarray, beside: list[int]
) -> list[Suspect]:
    """The columns that the places follow: those headed as a score, or else one `beside` them."""
    followed = _followed(places, values)
    scores = [j for j in followed if SCORE.fullmatch(table.header[j])]
    if not scores and not _score_is_left_out(title, places, table):
        near = [j for j in beside if j in followed]
        scores = [j for j in near if _is_telling(places, values[:, j])][:1]
    if len(scores) == len(table.header):
        return []
    cause = f"seems to be the score that {title!r} came from"
    return [Suspect(table.header[j], cause) for j in scores]


def _is_telling(places: np.ndarray, column: np.ndarray) -> bool:
    return _is_share(places, column) or len(set(column)) >= MIN_PLACES_BESIDE


def _score_is_left_out(title: str, places: np.ndarray, table: Table) -> bool:
    asked = [name for name in table.ignored if name != title and name in table.aside]
    return any(_followed(places, rough(table.aside[name])[:, None]) for name in asked)
