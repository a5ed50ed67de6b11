"""The rows that hold the criteria's weights, directions, and worst and best values."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.by_name import by_name, places_of
from evidential.tools.read.cells import BLANKS, cell_text, fold, is_missing
from evidential.tools.read.glance import IsValue, at_the_ends, rough, rough_number
from evidential.tools.read.grid import Table
from evidential.tools.read.options import Names, PerName, listed
from evidential.tools.read.strays import other_rows
from evidential.tools.read.vocabulary import COST, DIRECTION, TYPE, WEIGHTS

MAX_SCORE = 2  # among whole numbers up to this, 1 and -1 may be scores
MAX_SIGNED_SCORE = 10  # and up to this, if other rows hold negative ones too

_SETTINGS = {
    "weight": WEIGHTS,
    "direction": re.compile("directions?"),
    "worst": re.compile("worst"),
    "best": re.compile("best"),
}
_ENGLISH_STEMS = {key[:6] for key in _SETTINGS}


class Stated(NamedTuple):
    """What the caller's options say about the settings."""

    weight_row: str  # the name of the row of weights, or ""
    cost: list[bool] | None
    worst: PerName | None
    best: PerName | None


def is_direction(text: str) -> bool:
    """Whether a cell can say that less is better, or more."""
    return bool(DIRECTION.fullmatch(_plain(text)))


def _plain(text: str) -> str:
    """A cell in lower case, and 1 or -1 however it is written: programs save 1.0."""
    number = rough_number(text)
    return f"{number:g}" if abs(number) == 1 else fold(text)


def setting_in(cells: list[str], is_value: IsValue, weight_row: str) -> str:
    """The name of the setting that a row's cells hold, with its name among them or not; or ""."""
    filled = [cell for cell in cells if cell]
    for word in filled:
        if _setting_named(word, weight_row) and not is_value(word):
            return word
    return _directions_in(filled, is_value)


def _directions_in(filled: list[str], is_value: IsValue) -> str:
    """A name for a row that holds directions and no values, or ""."""
    directions = [cell for cell in filled if is_direction(cell)]
    words = [cell for cell in filled if not is_direction(cell)]
    if not directions or any(map(is_value, words)):
        return ""
    if typed := [word for word in words if TYPE.fullmatch(fold(word))]:
        return typed[0]
    telling = set(map(_plain, directions)) - {"1", *BLANKS}
    return "direction" if telling and len(directions) > 1 and len(words) <= 1 else ""


def setting_rows(table: Table, names: list[str], stated: Stated) -> dict[str, int]:
    """Where the rows of weights, directions, worst and best values are."""
    rows: dict[str, int] = {}
    for row in _likely_rows(names):
        if table.keeps(names[row]):
            continue
        key = _setting_named(names[row], stated.weight_row)
        sought = not key and "direction" not in rows
        if sought and _holds_directions(table, names[row], row, list(rows.values()), stated.cost):
            key = "direction"
        if key and rows.setdefault(key, row) != row:
            leave = table.leave_out(rows=[row], names=[names[row]])
            raise table.error(f"this is a second {key} row; leave it out with {leave}", row)
    for key, other, given in ("worst", "best", stated.best), ("best", "worst", stated.worst):
        if key in rows and other not in rows and given is None:
            _check_lone_end(table, names, rows, key, other)
            del rows[key]
    return rows


def _likely_rows(names: list[str]) -> list[int]:
    """The rows at either end, and those further in whose names start like a setting's."""
    inner = [
        row
        for row, name in enumerate(names)
        if name[0] in "wWdDbB" and name[:6].lower() in _ENGLISH_STEMS
    ]
    return sorted({*at_the_ends(len(names)), *inner})


def _setting_named(name: str, weight_row: str) -> str:
    """The setting that a name stands for, or "". A remark in brackets does not count."""
    if weight_row and fold(name) == fold(weight_row):
        return "weight"
    words = re.sub(r"[\W_]+", " ", re.sub(r"[(\[].*", "", fold(name))).strip()
    return next((key for key, form in _SETTINGS.items() if form.fullmatch(words)), "")


def _check_lone_end(
    table: Table, names: list[str], rows: dict[str, int], key: str, other: str
) -> None:
    """A row named worst or best, without the other, is an alternative if it is unremarkable."""
    row = rows[key]
    others = other_rows(table, rows.values())
    beyond = others - rough(table.row(row))
    between = ((beyond < 0).any(axis=0) & (beyond > 0).any(axis=0)).any()
    among_settings = row < len(rows)
    if len(others) > 1 and not between and (key == "best" or among_settings):
        table.doubt(names[row], f"may be one end of a scale with no {other!r} row", row)


def _holds_directions(
    table: Table, name: str, row: int, taken: list[int], cost: list[bool] | None
) -> bool:
    """Whether a row holds only words such as min and max, or 1 and -1 that are no scores."""
    if not all(is_direction(cell_text(cells[row])) for cells in table.columns):
        return False
    signs, others = rough(table.row(row)), other_rows(table, [row, *taken])
    if np.isnan(signs).all():  # a dash is also a blank, and "higher" may be a grade
        return set(table.row(row)) != {"-"} and not np.isnan(others).all()
    if TYPE.fullmatch(fold(name)):
        return True
    if len(signs) < 2 or -1 not in signs or _are_small_scores(others):
        return False
    if cost in (None, (signs < 0).tolist()):
        return True
    if 1 in signs:
        table.doubt(name, "holds only 1 and -1, as a row named 'direction' does", row)
    return False


def _are_small_scores(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    if values.size and not known.size:  # grades or intervals
        return False
    largest = MAX_SIGNED_SCORE if (known < 0).any() else MAX_SCORE
    return bool((known % 1 == 0).all() and (abs(known) <= largest).all())


def stated_costs(table: Table, cost: Names) -> list[bool] | None:
    """Whether each criterion is a cost, if the option is given."""
    if cost is None:
        return None
    if isinstance(cost, Mapping | bool):
        raise table.error(f"{option('cost')} must be a list of the criteria where less is better")
    names = list(dict.fromkeys(listed(cost, table.header)))
    if list(map(fold, names)) == ["none"] and names[0] not in table.header:
        names = []
    costs = places_of(table, names, table.header, "cost")
    return [column in costs for column in range(len(table.header))]


def directions(table: Table, row: int | None, ends: list[list[object]]) -> list[bool | None]:
    """Whether each criterion is a cost, by the direction row; None where its ends say so."""
    if row is None:
        if all(ends):
            return [None] * len(ends)
        advice = "add a row 'direction' of cost or benefit, or name those where less is better"
        advice += f" with {option('cost')} ({option('cost', [])} if more is always better)"
        raise table.error(f"the direction of the criteria is not given; {advice}")
    words = list(map(_plain, table.row(row)))
    wrong = [j for j, word in enumerate(words) if not is_direction(word) and (word or not ends[j])]
    if wrong:
        slips = ", ".join(nearest(words[j], ["cost", "benefit"]) for j in wrong)
        cause = f"write cost or benefit, not {slips}"
        if len(wrong) > 1:
            cause += f" (under {quoted([table.header[j] for j in wrong])})"
        raise table.error(f"{cause}, or give {option('cost')}", row, wrong[0])
    return [bool(COST.fullmatch(word)) if word else None for word in words]


def scale_ends(table: Table, rows: dict[str, int], stated: Stated) -> list[list[object]]:
    """The cells that give each criterion's worst and best, or none."""
    worst = _end(table, "worst", rows, stated.worst)
    best = _end(table, "best", rows, stated.best)
    ends = [list(pair) for pair in zip(worst, best, strict=True)]
    return [[] if all(map(is_missing, listed(pair))) else pair for pair in ends]


def _end(table: Table, key: str, rows: dict[str, int], given: PerName | None) -> list[object]:
    """Each criterion's cell in the row `key`, unless the option of that name overrides it."""
    written = [cells[rows[key]] if key in rows else "" for cells in table.columns]
    overrides = {} if given is None else by_name(table, given, table.header, key)
    return [overrides.get(j, cell) for j, cell in enumerate(written)]
