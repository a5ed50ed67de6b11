"""Amounts with a unit, such as 5 days. A column must keep to one unit."""

import re
from collections.abc import Iterable

import numpy as np

from evidential.tools.read.cells import is_missing, tidy
from evidential.tools.read.glance import mostly
from evidential.tools.read.notation import DATE, NUMBER, TO

_UNIT = r"(?:[^\W\d]|[°\"/])[^\d:]*(?:(?<=/)100\w*|(?<=m)[23])?"
_WITH_UNIT = re.compile(rf"({NUMBER}(?:(?:{TO}){NUMBER})?) ?({_UNIT})")
_PLURAL = "(e?[sn]|e)?"
_COMMON_UNIT = re.compile(
    r"(?<![\w.,])\d[\d.,]* ?((?i:[kmgt]i?b|[kmg]hz|[kmg]bps|[km]g|[kcm]m|ml|kwh?|m?ah|lbs?|oz|"
    r"min|hour|day|week|month|year)|[gmlhW])s?\b"
)


def without_unit(cells: np.ndarray) -> np.ndarray:
    """The cells without a unit that they all share, as '1 day' and '3-5 days' do."""
    bare, units = cells.copy(), set()
    for index, cell in enumerate(cells):
        if found := _amount(cell):
            bare[index] = found[1]
            units.add(found[2])
        elif not (isinstance(cell, str) and is_missing(cell)):
            return cells
    return bare if _are_one(units) else cells


def units_of(cells: Iterable[object]) -> list[str]:
    """The different units that follow the numbers in some cells."""
    return list(dict.fromkeys(found[2] for found in map(_amount, cells) if found))


def common_units(cells: Iterable[str]) -> list[str]:
    """The different well-known units that follow a number anywhere in some cells: SSD 1 TB."""
    units = [unit for cell in cells for unit in _COMMON_UNIT.findall(cell)]
    return list({unit.lower(): unit for unit in units}.values())


def mixed_units(cells: list[str]) -> list[str]:
    """The well-known units, if most cells hold an amount in one and they differ."""
    units = common_units(cells)
    return units if len(units) > 1 and mostly(map(_COMMON_UNIT.search, cells)) else []


def _amount(cell: object) -> re.Match[str] | None:
    if not isinstance(cell, str) or DATE.fullmatch(cell):
        return None
    return _WITH_UNIT.fullmatch(tidy(cell))


def _are_one(units: set[str]) -> bool:
    """Whether units differ at most as singular and plural. Symbols such as m and ms have none."""
    singular = min(units, key=len, default="")
    form = re.escape(singular) + (_PLURAL if len(singular) > 2 else "")
    return all(re.fullmatch(form, unit) for unit in units)
