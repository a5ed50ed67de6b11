"""Which column names the rows, and which others hold labels and not values."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evidential.tools.advice import MAX_LISTED, option
from evidential.tools.read.cells import BLANKS, cell_text, fold, repeats, texts
from evidential.tools.read.glance import (
    IsValue,
    are_whole,
    are_years,
    at_the_ends,
    is_number,
    rough,
    sample,
    spread,
)
from evidential.tools.read.grid import Table
from evidential.tools.read.header import check_header
from evidential.tools.read.units import mixed_units
from evidential.tools.read.vocabulary import (
    CODES,
    COUNTER,
    IDENTIFIER,
    LIKE_A_VALUE,
    MEAN,
    NAMES,
    REMARKS,
    SERIAL,
    SUM,
)

COUNTED_ROWS = 10  # a count shows in its first rows, and may skip later ones
MIN_CODE_DIGITS = 7  # amounts this long are rarely all of one length
MAX_GRADE_LENGTH = 15  # longer text in lower case is a remark

_MODEL_CODE = re.compile(r"\d+[^\W\d]\S*\d.*")  # 14s-ab05 starts like an amount, and is none


class _Column(NamedTuple):
    """A glance at a column's text."""

    title: str
    cells: list[str]  # none in a column of numbers
    words: list[str]  # those of the cells that can be no value

    @property
    def worded(self) -> bool:
        return 0 < len(self.words) == len(self.cells)

    @property
    def distinct(self) -> bool:
        return len(set(self.cells)) == len(self.cells)

    @property
    def like_values(self) -> bool:
        """Whether the words may be grades on an unknown scale, or amounts."""
        alike = [text for text in self.cells if LIKE_A_VALUE.fullmatch(text)]
        if 2 * len(alike) >= len(self.cells) > 0 or mixed_units(self.cells):
            return True
        return any(not _MODEL_CODE.fullmatch(text) for text in alike)

    @property
    def numeric(self) -> bool:
        return not any(_is_word(text, str.isdecimal) for text in self.cells)


def named(
    table: Table,
    is_value: IsValue = str.isdecimal,
    setting_in: Callable[[list[str]], str] | None = None,
) -> tuple[list[str], Table]:
    """The rows' names, and the table of their values.

    `setting_in` finds, in the cells of a row without a name, the name of a setting if it is one.
    """
    check_header(table, is_value)
    columns = _glance(table, is_value)
    guess = _guess_names(table, columns)
    place = _settle_names(table, guess)
    names = _names(table, place)
    body = table
    if setting_in and (settings := _borrowed_names(table, names, place, setting_in)):
        names = [settings.get(row, name) for row, name in enumerate(names)]
        body = table.take(np.delete(np.arange(len(table)), list(settings)))
        columns = _glance(body, is_value)
    labels = _labels(body, columns, place, guess)
    _refuse_nameless(table, names, place, labels)
    _refuse_twins(table, names, place, labels)
    values = table.without([j for j in labels if j != place], "labels, not values")
    if place is not None:
        values = values.without([values.header.index(table.header[place])])
    if not values.header:
        raise table.error("there are no columns of values beside the names")
    return names, values


def are_codes(title: str, cells: np.ndarray) -> bool:
    """Whether whole numbers name their rows: a count, years, long codes, or headed as such."""
    if not are_whole(cells):
        return False
    if any(words.fullmatch(title) for words in (NAMES, SERIAL, CODES)):
        return True
    numbers = rough(cells[:COUNTED_ROWS])
    if (np.diff(numbers) == 1).all():
        return True
    if are_years(numbers):
        return bool((numbers % 10).any())  # and not prices such as 1950 and 2000
    lengths = set(map(len, sample(cells)))
    return len(lengths) == 1 and min(lengths) >= MIN_CODE_DIGITS and bool((numbers % 5).any())


def in_series(name: str, names: Sequence[str]) -> bool:
    """Whether a name differs only by its number from over a third of the names, as S7 from S1."""
    stem = re.sub(r"\d+", "0", name)
    stems = [re.sub(r"\d+", "0", names[place]) for place in spread(len(names))]
    return stems.count(stem) > max(1, len(stems) / 3)


def _glance(table: Table, is_value: IsValue) -> list[_Column]:
    columns = []
    for title, cells in zip(table.header, table.columns, strict=True):
        some = sample(cells) if cells.dtype == object else []
        columns.append(_Column(title, some, [text for text in some if _is_word(text, is_value)]))
    return columns


def _is_word(text: str, is_value: IsValue) -> bool:
    """Whether a text can be no value. 007 is a word."""
    return bool(re.fullmatch(r"0\d+", text)) or not (is_number(text) or is_value(text))


def _guess_names(table: Table, columns: list[_Column]) -> int | None:
    """The column that seems to name the rows: the first, unless a better one stands further on."""
    first, whole = columns[0], are_whole(table.columns[0])
    numeric, headed = first.numeric, NAMES.fullmatch(first.title)
    if numeric or not headed:
        for j, column in enumerate(columns[1:], 1):
            fits = NAMES.fullmatch(column.title) or (numeric and _after_numbers(column, j, whole))
            if fits and column.words and column.distinct:
                return j
    if table.index is None:
        names = _names_a_file(first) or are_codes(first.title, table.columns[0])
    else:
        names = _names_a_frame(first, whole)
    return 0 if names else None


def _after_numbers(column: _Column, place: int, whole: bool) -> bool:
    """Whether a column names the rows, given that the first one holds numbers."""
    if place == 1 and all(len(text) == 1 for text in column.cells):
        return True
    return column.worded and not column.like_values and (place == 1 or not whole)


def _names_a_file(first: _Column) -> bool:
    """A file has no index to fall back on, so any text but grades names its rows."""
    if NAMES.fullmatch(first.title):
        return True
    graded = not first.words and any(text.isalnum() and len(text) > 1 for text in first.cells)
    return not (first.numeric or graded)


def _names_a_frame(first: _Column, whole: bool) -> bool:
    """The majority decides, so that a typo among values does not make names of them."""
    if {"weight", "direction"} & set(map(fold, first.cells)):
        return True
    if NAMES.fullmatch(first.title) and (whole or not first.numeric):
        return True
    values = [text for text in first.cells if text not in first.words]
    letters = [text for text in values if len(text) == 1 and text.isalpha()]  # A may be a name
    return len(first.words) > len(values) - len(letters)


def _settle_names(table: Table, guess: int | None) -> int | None:
    """The column of names, if any: as stated, or else as guessed unless that is in doubt."""
    if table.names:
        return table.find(table.names, "names")
    if table.names is False or (table.index is not None and table.index.dtype == object):
        return None
    if table.index is not None:
        return guess
    title, cells = table.header[0], table.columns[0]
    if guess is None:
        advice = f"if it holds values, give {option('names', False)}, or else "
        advice += option("names", title)
        raise table.error(f"the first column must name the rows; {advice}", column=0)
    coded = are_codes(title, cells) or _is_identifier(table, 0, guess)
    if guess == 1 and are_whole(cells) and not coded:
        table.doubt(title, "stands before the names, and may be their code")
    return guess


def _names(table: Table, place: int | None) -> list[str]:
    if place is not None:
        return texts(table.columns[place])
    if table.index is not None:
        return texts(table.index)
    return [f"row {number}" for number in table.row_numbers]


def _borrowed_names(
    table: Table, names: list[str], place: int | None, setting_in: Callable[[list[str]], str]
) -> dict[int, str]:
    """The names of the rows of settings that have theirs in another column, or none."""
    numbered = place is None and table.index is None
    found = {}
    for row in at_the_ends(len(table)):
        if numbered or names[row] in BLANKS:
            cells = [cell for j, cell in enumerate(table.row(row)) if j != place]
            cells += [cell_text(aside[row]) for aside in table.aside.values()]
            found[row] = setting_in(cells)
    if numbered:  # where no row has a name, 1 and -1 alone are no sign
        found = {row: name for row, name in found.items() if name in table.row(row)}
    return {row: name for row, name in found.items() if name}


def _labels(
    table: Table, columns: list[_Column], place: int | None, guess: int | None
) -> list[int]:
    """The columns of identifiers, remarks, and words that lead the table or are proper names."""
    labels = []
    leading = True
    for j, column in enumerate(columns):
        leading = leading and (column.worded or j in (0, place, guess))
        counter = j == 0 and _numbers_the_names(table, columns, place, guess)
        if counter or _is_identifier(table, j, place) or _are_labels(column, leading):
            labels.append(j)
    return [j for j in labels if not table.keeps(table.header[j])]


def _numbers_the_names(
    table: Table, columns: list[_Column], place: int | None, guess: int | None
) -> bool:
    """Whether the first column holds codes just before the names, or 1, 2, 3 before words."""
    cells = table.columns[0]
    if 1 in (place, guess):
        return are_codes(table.header[0], cells)
    if not place or not all(column.worded for column in columns[1:place]):
        return False
    first = rough(cells[:COUNTED_ROWS])
    return bool((first == np.arange(1, len(first) + 1)).all())


def _is_identifier(table: Table, column: int, place: int | None) -> bool:
    """Whether different codes stand under a heading such as Id, or No. before the names."""
    title, cells = table.header[column], table.columns[column]
    before_names = place is not None and column < place
    if not (IDENTIFIER.fullmatch(title) or (before_names and COUNTER.fullmatch(title))):
        return False
    codes = sample(cells)
    if len(set(codes)) < len(codes) or set(map(fold, codes)) <= {"0", "1", "yes", "no"}:
        return False
    return are_whole(cells) or not all(map(is_number, codes))


def _are_labels(column: _Column, leading: bool) -> bool:
    if not column.worded:
        return False
    if REMARKS.fullmatch(column.title):
        return True
    proper = all(not text.islower() or len(text) > MAX_GRADE_LENGTH for text in column.cells)
    return (leading or proper) and not column.like_values


def _refuse_nameless(table: Table, names: list[str], place: int | None, labels: list[int]) -> None:
    if "" not in names:
        return
    rows = [row for row, name in enumerate(names) if not name]
    remedies = ["give it one"]
    if 2 * len(rows) > len(names):
        remedies.append(f"number the rows with {option('names', False)}")
    elif len(rows) <= MAX_LISTED:
        remedies.append(f"if it holds no data, give {table.leave_out(rows=rows)}")
    remedies += _other_names(table, labels)
    cause = f"the row has no name{table.also(rows[1:])}"
    raise table.error(f"{cause}; {', or '.join(remedies)}", rows[0], place)


def _refuse_twins(table: Table, names: list[str], place: int | None, labels: list[int]) -> None:
    twins = repeats(names)
    if not twins:
        return
    row, *others = rows = list(twins)
    remedies = ["change one"]
    if all(SUM.search(names[i]) or MEAN.search(names[i]) for i in rows):
        summaries = sorted({*rows, *twins.values()})
        remedies.append(f"leave the summaries out with {table.leave_out(rows=summaries)}")
    remedies += _other_names(table, labels)
    if not table.labels:
        remedies.append(f"number the rows with {option('names', False)}")
    if len(rows) <= MAX_LISTED:
        remedies.append(f"if a row is a copy, give {table.leave_out(rows=rows)}")
    cause = f"{names[row]!r} is also the name of row {table.row_numbers[twins[row]]}"
    advice = f"names must differ, so {', or '.join(remedies)}"
    raise table.error(f"{cause}{table.also(others)}; {advice}", row, place)


def _other_names(table: Table, labels: list[int]) -> list[str]:
    """Advice on other columns that could name the rows."""
    remedies = []
    for j in labels:
        names = texts(table.columns[j])
        if all(names) and not repeats(names):
            remedies.append(f"name the rows by {option('names', table.header[j])}")
    return remedies
