"""A column of a labelled table as attributes, unless it says nothing or gives the class away."""

import re

import numpy as np
import pandas as pd

from evidential.tools.advice import quoted
from evidential.tools.read.amounts import Amounts
from evidential.tools.read.cells import fold, is_missing, texts
from evidential.tools.read.glance import is_number, mostly, sample
from evidential.tools.read.notation import DATE
from evidential.tools.read.units import mixed_units
from evidential.tools.read.vocabulary import SERIAL

MAX_CATEGORIES = 12  # the months fit; text with more values is mostly names
MAX_ATTRIBUTE = 1e30  # the forest works in single precision, which ends near 1e38
MOST_ROWS = 0.8  # a serial number differs in more than this share of the rows
MOST_STEPS = 0.9  # and a count goes up by 1 in more than this share
MIN_COUNTED_ROWS = 10  # fewer whole numbers fill a range by chance
MIN_SORTED_ROWS = 20  # and a smaller table may be sorted by an honest attribute
MAX_AGE = 120

_OPEN_ENDED = re.compile(r"[<>≤≥]=? ?\d+|\d+ ?\+")
_CODE = re.compile(r"[A-Z].*\d|\d[A-Z]|\d[-/]\d{3}")


def attribute(amounts: Amounts, column: int, labels: np.ndarray) -> pd.DataFrame | str:
    """A column as numeric attributes, or the reason to leave it out."""
    table = amounts.table
    name, cells = table.header[column], table.columns[column]
    some = sample(cells) or sample(cells[cells != ""])
    if mostly(map(DATE.fullmatch, some)) and not any(map(is_number, some)):
        return "dates"
    numbers = _numbers(amounts, column) if _are_numeric(some) else None
    values = _words(cells) if numbers is None else pd.Series(numbers)
    if values.nunique() < 2:
        return "constant" if values.nunique() else "empty"
    reason = "" if table.keeps(name) else _why_not(values, labels, name)
    if not reason:
        return _indicators(values, name) if numbers is None else values.to_frame(name)
    if units := mixed_units(some):
        cause = f"the amounts are in {quoted(units)}; write them in one unit, as plain numbers"
        raise table.error(cause, column=column)
    return reason


def _are_numeric(cells: list[str]) -> bool:
    """Whether half the cells are numbers, or some are and a spreadsheet made dates of others."""
    figures = sum(map(is_number, cells))
    return 2 * figures >= len(cells) or (figures > 0 and any(map(DATE.fullmatch, cells)))


def _words(cells: np.ndarray) -> pd.Series:
    """A column's text, NaN where it is missing. Here 'none' and a dash are categories."""
    words = pd.Series(texts(cells), dtype=object).map(fold)
    return words.mask(words.map(is_missing) & ~words.isin(["none", "-"]))


def _indicators(words: pd.Series, name: str) -> pd.DataFrame:
    """A 0/1 attribute for each word, or one for two words."""
    indicators = pd.get_dummies(words, name, prefix_sep=" = ", drop_first=words.nunique() == 2)
    return indicators.astype(float).mask(words.isna(), axis=0)


def _numbers(amounts: Amounts, column: int) -> np.ndarray | None:
    """A column's numbers, or None if words among them make categories or codes."""
    table = amounts.table
    numbers, other = amounts.numbers(column)
    if other.any():
        words = pd.Series(texts(table.columns[column][other])).value_counts()
        known = pd.Series(numbers).dropna()
        if _are_categories(words, known) or _are_codes(words, known):
            return None
    table.refuse(other, column, "{} is not a number like the rest")
    table.refuse(abs(numbers) > MAX_ATTRIBUTE, column, "{} is too large; rescale the column")
    return numbers


def _are_categories(words: pd.Series, numbers: pd.Series) -> bool:
    """Whether a few numbers and words, given with their counts, are like 0, 1, 2, 3+."""
    if len(words) + numbers.nunique() > MAX_CATEGORIES:
        return False
    return all(count > 1 or _OPEN_ENDED.fullmatch(word) for word, count in words.items())


def _are_codes(words: pd.Series, numbers: pd.Series) -> bool:
    """Whether most words among whole numbers are like KX 107."""
    coded = [bool(_CODE.search(word)) for word in words.index]
    return sum(coded) > 1 and mostly(coded) and not (numbers % 1).any()


def _why_not(values: pd.Series, labels: np.ndarray, name: str) -> str:
    """The reason why a column's numbers or words are no attribute, if there is one."""
    pairs = pd.DataFrame({"value": values, "label": labels}).dropna()
    distinct = values.nunique()
    if distinct == pairs["label"].nunique() == len(pairs.drop_duplicates()):
        return "one value for each class: it restates the target"
    if values.dtype == float:
        counts = _counts_rows(pairs["value"].to_numpy(), pairs["label"], name)
        return "numbers the rows" if counts else ""
    if distinct > min(MAX_CATEGORIES, len(values) / 2):
        return f"text with {distinct} different values"
    return ""


def _counts_rows(values: np.ndarray, labels: pd.Series, name: str) -> bool:
    """Whether numbers tell a row's place in the file, and so its class in a sorted file."""
    steps = np.diff(values)
    whole = not (values % 1).any()
    one_way = bool((steps > 0).all() or (steps < 0).all())
    if SERIAL.fullmatch(name) and len(np.unique(values)) > MOST_ROWS * len(values):
        return whole or one_way
    if whole and values.min() > 1 and values.max() <= MAX_AGE:
        return False
    if one_way and _sorted_by_class(labels):
        return True
    return whole and (_fill_a_range(values) or bool(np.mean(steps == 1) > MOST_STEPS))


def _sorted_by_class(labels: pd.Series) -> bool:
    runs = (labels != labels.shift()).sum()
    return len(labels) >= MIN_SORTED_ROWS and bool(runs == labels.nunique())


def _fill_a_range(values: np.ndarray) -> bool:
    """Whether whole numbers never repeat, and take more than half the places in their range."""
    if len(values) < MIN_COUNTED_ROWS or len(np.unique(values)) < len(values):
        return False
    return bool(np.ptp(values) < 2 * len(values))
