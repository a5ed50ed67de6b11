"""A cell as text, and names that are the same but for their spelling."""

import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np
import pandas as pd

BLANKS = ("", "-", "–", "—")
_MISSING = {*BLANKS, "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_FULL_WIDTH_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_PLAIN_FORMS = _FULL_WIDTH_FORMS | str.maketrans(
    "\u2212\u00a0\u202f\u2009\u3000\u2019\uffe5", "-    '¥", "\u200b\u200e\u200f\ufeff"
)


def cell_text(cell: object) -> str:
    """A cell as a name: the number 7.0 is called 7."""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return str(cell).strip()


def texts(cells: np.ndarray) -> list[str]:
    """A column's cells as names."""
    plain = pd.api.types.infer_dtype(cells) in ("string", "integer")
    return list(map(str if plain else cell_text, cells.tolist()))


def objects(cells: Iterable[object]) -> np.ndarray:
    """The cells as a one-dimensional array of objects, without spaces around text."""
    return np.fromiter([cell.strip() if isinstance(cell, str) else cell for cell in cells], object)


def distinct(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's index into a column's distinct cells, and those cells."""
    if cells.dtype != object or pd.api.types.infer_dtype(cells) == "string":
        return pd.factorize(cells, use_na_sentinel=False)
    # An array or a distribution cannot be hashed, so its identity stands for it.
    keys = objects(cell if isinstance(cell, str | Real) else b"%d" % id(cell) for cell in cells)
    codes, _ = pd.factorize(keys, use_na_sentinel=False)
    _, firsts = np.unique(codes, return_index=True)
    return codes, cells[firsts]


def tidy(text: str) -> str:
    """The text with typographic minus signs, spaces and full-width forms made plain."""
    return (text if text.isascii() else text.translate(_PLAIN_FORMS)).strip()


def spelling(text: str) -> str:
    """The text without the differences of spacing and accent encoding."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The text without those differences, nor those of letter case and typography."""
    return spelling(tidy(text)).casefold()


def is_missing(text: str) -> bool:
    """Whether a cell is empty or says that its value is unknown."""
    return tidy(text).lower() in _MISSING


def matches(name: str, names: Sequence[str]) -> list[int]:
    """Where a name stands, spelled exactly or else in any letter case."""
    if exact := [place for place, other in enumerate(names) if other == name]:
        return exact
    folded = fold(name)
    return [place for place, other in enumerate(names) if fold(other) == folded]


def repeats(names: list[str]) -> dict[int, int]:
    """The places of the names that came before, each with the place where it first stands."""
    if not "".join(names).isascii():
        names = list(map(spelling, names))
    if len(set(names)) == len(names):
        return {}
    firsts: dict[str, int] = {}
    found = {place: firsts.setdefault(name, place) for place, name in enumerate(names)}
    return {place: first for place, first in found.items() if first != place}
