"""Rows that would be ranked and could win, but are weights, limits, notes, or a cell short."""

import re
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from evidential.tools.advice import MAX_LISTED, option, quoted
from evidential.tools.read.cells import fold, is_missing
from evidential.tools.read.glance import SAMPLE, rough, spread
from evidential.tools.read.grid import Suspect, Table
from evidential.tools.read.precision import NOISE
from evidential.tools.read.row_names import in_series
from evidential.tools.read.vocabulary import LIKE_SHARES, LIKE_WEIGHTS, LIMIT

SHARE_TOLERANCE = 0.01  # three times 0.33 is 1
PERCENT_TOLERANCE = 0.1  # and three times 33.3 is 100
MAX_SMALL_WEIGHT = 10  # weights that are no shares are mostly points out of ten
FAR_FOR_SHARES = 4  # how many times smaller than the other rows' values a weight must be
FAR_FOR_SMALL = 10  # more, if the row's sum does not speak for weights
MIN_SIZE_FOR_SHARES = 6  # other rows plus columns; in a smaller table some row is often lowest
MIN_MENTIONED_LENGTH = 4  # a shorter heading occurs in names by chance

_NOTE = re.compile(r"[:：]|^[*#(†※]")
_RECENT_YEAR = re.compile(r"20[1-3]\d")


def other_rows(table: Table, rows: Iterable[int]) -> np.ndarray:
    """(rows, criteria): the plain numbers in a sample of the rows other than these."""
    chosen = sorted(set(spread(len(table))) - set(rows))
    return np.array([rough(cells[chosen]) for cells in table.columns]).T


def are_shares(numbers: np.ndarray) -> bool:
    """Whether numbers sum to 1 or to 100."""
    total = numbers.sum()
    return (
        abs(total - 1) <= SHARE_TOLERANCE + NOISE or abs(total - 100) <= PERCENT_TOLERANCE + NOISE
    )


def stray_rows(
    table: Table, names: list[str], settings: dict[str, str], costs: np.ndarray | None
) -> Iterator[Suspect]:
    """The suspects among the first row, the last, and the one after a lone empty row.

    `settings` has the names of the rows of settings. `costs` (criteria,) marks where small
    numbers would win; it is None if the caller gave the weights.
    """
    after_gaps = (np.flatnonzero(np.diff(table.row_numbers) > 1) + 1).tolist()
    apart = after_gaps if len(after_gaps) == 1 else []
    for row in sorted({0, *apart, len(names) - 1}):
        name, cells = names[row], table.row(row)
        if len(names) == 1 or in_series(name, names):
            continue
        others = [other for other in names[:SAMPLE] if other != name]
        if "weight" not in settings and _like_weights(table, row, name, costs):
            yield Suspect(name, f"looks like weights (if so, give {option('weights', name)})", row)
        elif _like_a_limit(name, cells, table.header, others, settings.values()):
            yield Suspect(name, "looks like a setting, and not like an alternative", row)
        elif row and _like_a_note(name, cells, others, row in apart):
            yield Suspect(name, "has few or no values, and looks like a note", row)


def _like_weights(table: Table, row: int, name: str, costs: np.ndarray | None) -> bool:
    """Whether a row is shaped like weights, and is so named or lies far below the other rows."""
    numbers = rough(table.row(row))
    if len(numbers) < 2 or not (numbers >= 0).all():
        return False
    shares = are_shares(numbers)
    if not shares and not 0 < numbers.max() <= MAX_SMALL_WEIGHT:
        return False
    if LIKE_WEIGHTS.search(name) or (shares and LIKE_SHARES.match(name)):
        return True
    others = other_rows(table, [row])
    if len(others) < 2:
        return False
    if shares:
        return bool(_far_below(numbers, others, FAR_FOR_SHARES).any()) or _lowest(numbers, others)
    if costs is None:
        return False
    far = _far_below(numbers, others, FAR_FOR_SMALL)
    if row > 0:  # a small row that comes later, and cannot win by it, may be a poor alternative
        far &= costs
    return bool(far.any())


def _far_below(numbers: np.ndarray, others: np.ndarray, factor: float) -> np.ndarray:
    """Where a row is `factor` times below the others, and further than they are apart."""
    least, greatest = np.fmin.reduce(others), np.fmax.reduce(others)
    if len(numbers) == 2 and (numbers > greatest).any():  # cheap and slow, say
        return np.zeros(2, dtype=bool)
    return (numbers > 0) & (least > numbers * factor) & (least * least > numbers * greatest)


def _lowest(numbers: np.ndarray, others: np.ndarray) -> bool:
    """Whether a row is the lowest in every column, where that is unlikely."""
    least = np.fmin.reduce(others)
    unlikely = sum(others.shape) >= MIN_SIZE_FOR_SHARES or numbers.max() < 1 <= least.min()
    return bool(unlikely and (least > numbers).all())


def _like_a_limit(
    name: str, cells: list[str], header: list[str], others: list[str], settings: Collection[str]
) -> bool:
    """Whether a row has two of: some blanks, a telling name, and the settings' lower case."""
    gaps = 0 < sum(map(is_missing, cells)) < len(cells)
    titles = [fold(title) for title in header if len(title) >= MIN_MENTIONED_LENGTH]
    telling = bool(LIMIT.search(fold(name))) or any(title in fold(name) for title in titles)
    lower_case = bool(settings) and "".join([name, *settings]).islower()
    styled = lower_case and not any(map(str.islower, others))
    return sum([gaps, telling, styled]) > 1


def _like_a_note(name: str, cells: list[str], others: list[str], apart: bool) -> bool:
    """Whether a row with at most one value is marked as a note, or has two weaker signs."""
    blanks = sum(map(is_missing, cells))
    if not blanks or len(cells) - blanks > 1:
        return False
    if _NOTE.search(name) and not all(map(_NOTE.search, others)):
        return True
    wordy = name.count(" ") > max(1, *(other.count(" ") for other in others))
    dated = bool(_RECENT_YEAR.fullmatch(cells[0]))  # "Survey, 2024" is split at its comma
    if dated and blanks > 1:
        return True
    return sum([wordy, dated, apart, blanks == len(cells)]) > 1


def refuse_short(table: Table, names: list[str]) -> None:
    """Refuse alternatives with a cell too few: their later values may have slid to the left."""
    short = np.flatnonzero(np.isin(table.row_numbers, list(table.short_rows))).tolist()
    rows = [row for row in short if not table.keeps(names[row])]
    titles = [title for title in table.header if title in table.short_columns]
    called = [names[row] for row in rows] + [title for title in titles if not table.keeps(title)]
    if not called:
        return
    cause = (
        f"too few cells for {quoted(called)}{table.also(rows[1:])}, so values may have slid left"
    )
    remedies = ["add the missing cell, which may be empty"]
    if len(called) <= MAX_LISTED:
        remedies.append(f"if only the last cells are missing, give {table.keeping(called)}")
    if 0 < len(rows) <= MAX_LISTED:
        leave = table.leave_out(rows=rows, names=called)
        remedies.append(f"if such a row is no alternative, give {leave}")
    raise table.error(f"{cause}; {', or '.join(remedies)}", rows[0] if rows else None)
