"""Which row is the header, and whether there is one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np

from evidential.errors import InputError
from evidential.tools.advice import option, quoted
from evidential.tools.read.cells import cell_text, fold, is_missing, repeats
from evidential.tools.read.glance import (
    FIRST_ROWS,
    SAMPLE,
    IsValue,
    are_years,
    is_number,
    mostly,
    rough,
    sample,
)
from evidential.tools.read.grid import Table
from evidential.tools.read.vocabulary import DIRECTION, NAMES

MAX_NOTE_ROWS = 20  # notes such as 'Author, Kim' are short
MAX_NOTE_WIDTH = 4  # and narrow; a larger block is a table
ALIKE_PER_UNLIKE = 2  # a header may hold a few values, so one word outweighs two of them
MAX_YEAR_STEP = 10  # censuses are a decade apart
FAR_BELOW, FAR_ABOVE = 10, 3  # factors that a first row of data seldom lies beyond the others
MIN_RISING_DECIMALS = 6  # fewer rise by chance, as in a row of measurements

Rows: TypeAlias = list[Sequence[object]]

_COMMENT = re.compile(r"#+ \S")
_TARGETS = {"class", "label", "target"}
_STARTS_WITH_DIGIT = re.compile(r"\W*\d")


def header_row(rows: Rows) -> int | None:
    """The first row that is no title: not a lone cell, a comment, or a narrow block set apart."""
    filled = [[j for j, cell in enumerate(row) if cell_text(cell)] for row in rows[:FIRST_ROWS]]
    widest = max(map(len, filled), default=0)
    for i, places in enumerate(filled):
        if 0 < len(places) < widest and _COMMENT.match(cell_text(rows[i][0])):
            filled[i] = []
    for i, places in enumerate(filled):
        if len(places) > 1 and not _starts_notes(filled[i:], widest):
            return i
        if len(places) == 1 and widest == 2 and _heads_one_column(filled[i:]):
            return i
    return None


def _starts_notes(filled: list[list[int]], widest: int) -> bool:
    """Whether the rows up to the next empty one are few, and narrower than the table."""
    if [] not in filled[: MAX_NOTE_ROWS + 1]:
        return False
    block = filled[: filled.index([])]
    widths = [len(places) + (places[0] > 0) for places in block]  # an empty corner counts
    return max(widths) < widest and max(widths) <= MAX_NOTE_WIDTH


def _heads_one_column(filled: list[list[int]]) -> bool:
    """Whether a lone cell stands above the values of the next row, beside an empty corner."""
    following: list[int] = next(filter(None, filled[1:]), [])
    return following[1:] == filled[0]


def check_header(table: Table, is_value: IsValue = str.isdecimal) -> None:
    """Refuse a first row of data, which would be lost unseen if it were taken for the header."""
    if table.headed is None and _is_data(table.header[:SAMPLE], table.columns[:SAMPLE], is_value):
        advice = f"give {option('header', False)}, or else {option('header', True)}"
        raise table.error(f"the first row looks like the rest, and not like a header; {advice}")


def _is_data(header: list[str], columns: list[np.ndarray], is_value: IsValue) -> bool:
    """Whether a first row looks like the rest, and not like the names of their columns."""
    if NAMES.fullmatch(header[0]) or _TARGETS & set(map(str.lower, header)):
        return False
    numbers: list[str] = []
    below: list[str] = []
    likenesses = []
    for title, cells in zip(header, map(sample, columns), strict=True):
        if is_number(title):
            numbers.append(title)
            below += cells
        elif cells and not is_missing(title):
            likenesses.append(_is_like(title, cells, is_value))
    alike = likenesses.count(True)
    if numbers and not _are_headings(rough(numbers), rough(below)):
        alike += len(numbers)
    return alike > ALIKE_PER_UNLIKE * likenesses.count(False)


def _is_like(title: str, cells: list[str], is_value: IsValue) -> bool | None:
    """Whether a word is of the same kind as the cells below it; None if they do not tell."""
    if mostly(map(is_number, cells)) or all(map(is_value, cells)):
        if len(title) == 1 and is_value(title):  # A is a grade, and as often a heading
            return None
        return is_value(title)
    if 2 * len(set(cells)) <= len(cells):  # categories, each used twice on average
        return title in cells
    return None


def _are_headings(numbers: np.ndarray, below: np.ndarray) -> bool:
    """Whether numbers in a header are years, 1, 2, 3, or a rising series unlike those below."""
    steps = np.diff(numbers)
    sizes = abs(below[~np.isnan(below)])
    if are_years(numbers) and (abs(steps) <= MAX_YEAR_STEP).all():
        return True
    if numbers[0] in (0, 1) and (steps == 1).all() and (len(steps) > 1 or (sizes % 1).any()):
        return True
    if (steps <= 0).any() or ((numbers % 1).any() and len(numbers) < MIN_RISING_DECIMALS):
        return False
    too_small = numbers < sizes.min(initial=np.inf) / FAR_BELOW
    too_large = numbers > sizes.max(initial=0) * FAR_ABOVE
    return mostly(too_small | too_large)


@contextmanager
def blaming_the_header(table: Table, is_value: IsValue = str.isdecimal) -> Iterator[None]:
    """If the block refuses the table while a lower row looks like its header, name that row."""
    try:
        yield
    except InputError:
        if not table.header_number or not table.columns:
            raise
        _refuse_repeated_header(table)
        row = _lower_header(table, is_value)
        if row is None:
            raise
        cause = f"the words {quoted([*filter(None, table.row(row))])} stand above numbers"
        raise table.error(f"{cause}; {_which_header(table, row)}", row) from None


def _refuse_repeated_header(table: Table) -> None:
    """Refuse the copies of the header that joining several files leaves behind."""
    same = np.logical_and.reduce([c == t for t, c in zip(table.header, table.columns, strict=True)])
    if rows := np.flatnonzero(same).tolist():
        cause = f"the header stands here again{table.also(rows[1:])}"
        raise table.error(f"{cause}; leave it out with {table.leave_out(rows=rows)}", rows[0])


def _lower_header(table: Table, is_value: IsValue) -> int | None:
    """The first full row of different words that has numbers below two or more of them."""
    top = [table.row(row) for row in range(min(len(table), SAMPLE))]
    for row, cells in enumerate(top):
        if any(map(is_missing, cells[1:])) or repeats(cells) or _gives_directions(cells):
            continue
        below = zip(*top[row + 1 :], strict=True)
        heads = [cells[j] for j, column in enumerate(below) if mostly(map(is_number, column))]
        words = [not (_STARTS_WITH_DIGIT.match(head) or is_value(head)) for head in heads]
        if sum(words) > 1 and mostly(words):
            return row
    return None


def _gives_directions(cells: list[str]) -> bool:
    words = list(map(fold, cells))
    return "direction" in words or mostly(map(DIRECTION.fullmatch, words[1:]))


def _which_header(table: Table, row: int) -> str:
    """Advice on a row of words: the likelier reading comes first."""
    above = [table.header_number or 0, *table.row_numbers[:row].tolist()]
    skip = option("ignore_rows", [*table.ignored_rows, *map(table.numbered, above)])
    as_header = f"if this row is the header, leave out what is above it with {skip}"
    as_stray = f"if it holds units or notes, leave it out with {table.leave_out(rows=[row])}"
    if repeats(table.header) or any(map(is_number, table.header)):
        return f"{as_header}, or {as_stray}"
    return f"correct them, or {as_stray}, or {as_header}"
