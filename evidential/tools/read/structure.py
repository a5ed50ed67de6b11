"""What a table's cells show about its rows and columns, whatever they are called.

Each test weighs a pattern against the chance that honest data would show it. A telling name only
lowers the evidence that is needed.
"""

import datetime
import re
from collections.abc import Iterator, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from evidential.tools.read.cells import cell_text, fold, is_missing, parse_number

ODDS = 500  # how much likelier than a coincidence a pattern must be
NAMES = re.compile(
    r"(?i)(.*[ _])?(id|name)|source|sensor|expert|supplier|vendor|alternative|option|unnamed: 0|"
)
SERIAL = re.compile(
    r"(?i)(.*[\W_])?(#|index|idx|row|n[or°º]|num|number|key|code|serial|sample|record|case|time|"
    r"timestamp|date|.*nummer|n[uú]m[eé]ro|código|.*[编序]号)\.?"
)
REMARKS = re.compile(r"(?i)(note|remark|comment|description)s?")
WEIGHT = re.compile(r"(?i)weight|gewicht|wichtigkeit|importan|priori|\bpes[oi]s?\b|重要|\bвес")
_CODES = re.compile(r"(?i)sku|arti[ck]e?le?|item|part|model+[eo]?|lo[st]|batch|room|zip|plz|ean")
_GRADED = re.compile(  # text that may be a value after all
    r"(?i)(\W*|(ca|approx|about)\W+)\d.*|.|.?[高中低好差优良快慢].?|(\w+ )?(low|medium|high|good|"
    r"bad|poor|fair|excellent|fast|slow|small|large|hoch|mittel|niedrig|gut|schlecht|faible|moyen|"
    r"élevé|bon|mauvais|alt[ao]|medi[ao]|baj[ao]|buen[ao]|mal[ao])(ne|e)?"
)
_RANK = r".*(ran(k|king|g)|pla(ce|tz)|posi\w+|puesto|classement|排名|順位|место)|#|n[or]\.?|id"
_SUM = r"tota+l|\bsum|summe|gesamt|somm[ae]|[合总總小][计計]|итог|всего|σ"
_MEAN = r"average|avg|mean|mittel|s(ch)?nitt|moyen|m[eé]di(o|a+n?[aei]?)\b|平均|均值|中位|средн|ø"
_EXTREME = r"\bm[iíaá][nx]|lowest|highest|^(best|worst|ideal)$|höchst|最[大小高低]|мин|макс"
_SUMMARY = re.compile(f"{_SUM}|{_MEAN}|{_EXTREME}", re.I)


def sample(cells: np.ndarray) -> list[str]:
    """The text of the cells that are not missing, among the first ten and forty more."""
    chosen = [*cells[:10], *cells[10 :: len(cells) // 40 + 1]]
    plain = str | Number | datetime.date | datetime.time  # any other object is a value
    texts = (cell_text(cell)[:200] if isinstance(cell, plain) else "0" for cell in chosen)
    return [text for text in texts if not is_missing(text)]


def rough(cells: Any) -> np.ndarray:
    """The numbers in a few cells, whatever their notation, and NaN for all else."""
    texts = (cell_text(cell) if isinstance(cell, str | Number) else "" for cell in cells)
    return np.array([parse_number(text) if len(text) < 40 else None for text in texts], float)


def header_row(rows: list[Any]) -> int | None:
    """The first row that is no title: not a lone cell, a comment, or a narrow block set apart."""
    filled = [[j for j, cell in enumerate(row) if cell_text(cell)] for row in rows[:200]]
    widest = max(map(len, filled), default=0)
    for i, places in enumerate(filled):
        if 0 < len(places) < widest and re.match(r"#+ \S", cell_text(rows[i][0])):
            filled[i] = []
    for i, places in enumerate(filled):
        cornered = widest == 2 and places and next(filter(None, filled[i + 1 :]), [])[1:] == places
        block = filled[i : [*filled, []].index([], i)]
        notes = len(block) <= 20 and i + len(block) < len(filled)  # such as 'Author, Kim'
        narrow = all(len(row) + (row[0] > 0) < min(widest, 5) for row in block)
        if cornered or (len(places) > 1 and not (notes and narrow)):
            return i
    return None


def is_data(header: list[str], columns: list[np.ndarray], is_value: Any) -> bool:
    """Whether a first row looks like the rest, and not like the names of their columns."""
    if NAMES.fullmatch(header[0]) or {"class", "label", "target"} & set(map(str.lower, header)):
        return False
    numbers, samples = rough(header), [sample(cells) for cells in columns]
    numeric = np.flatnonzero(np.isfinite(numbers))
    labels = _are_headings(numbers[numeric], rough([text for j in numeric for text in samples[j]]))
    alike, unlike = 0 if labels else len(numeric), 0
    for title, number, cells in zip(header, numbers, samples, strict=True):
        if np.isfinite(number) or is_missing(title) or not cells:
            continue
        if 2 * np.isfinite(rough(cells)).sum() > len(cells) or all(map(is_value, cells[:5])):
            alike += is_value(title) and len(title) > 1
            unlike += not is_value(title)
        elif 2 * len(set(cells)) <= len(cells):  # categories
            alike, unlike = alike + (title in cells), unlike + (title not in cells)
    return alike > 2 * unlike


def _are_headings(numbers: np.ndarray, below: np.ndarray) -> bool:
    """Whether numbers in a header are years, 1, 2, 3, or a rising series unlike those below."""
    steps, whole, below = np.diff(numbers), not (numbers % 1).any(), abs(below[below == below])
    if whole and (abs(numbers - 2000) <= 100).all() and (abs(steps) <= 10).all():
        return True
    counting = numbers[0] in (0, 1) and (steps == 1).all() and (len(steps) > 1 or (below % 1).any())
    near = (numbers >= below.min(initial=np.inf) / 10) & (numbers <= below.max(initial=0) * 3)
    return bool(counting or ((steps > 0).all() and near.mean() < 0.5 and (whole or len(steps) > 4)))


def are_whole(cells: np.ndarray) -> bool:
    """Whether there are cells, and all are whole numbers."""
    return {text.removesuffix(".").isdecimal() for text in sample(cells)} == {True}


def are_codes(title: str, cells: np.ndarray) -> bool:
    """Whether whole numbers name their rows: a count, years, long codes, or headed as such."""
    numbers, lengths = rough(cells[:10]), set(map(len, sample(cells)))
    years = (abs(numbers - 2000) <= 100).all() and (numbers % 10).any()
    long = len(lengths) == 1 and min(lengths) > 6 and (numbers % 5).any()
    headed = any(words.fullmatch(title) for words in (NAMES, SERIAL, _CODES))
    return are_whole(cells) and bool(headed or (np.diff(numbers) == 1).all() or years or long)


def label_columns(header: list[str], columns: Any, is_value: Any, filed: bool) -> tuple[Any, Any]:
    """The column that seems to name the rows, if any, and all those of labels and not values."""
    samples = [sample(cells) if cells.dtype == object else [] for cells in columns]
    words = [[_is_word(text, is_value) for text in cells] for cells in samples]
    first, headed, whole = samples[0], NAMES.fullmatch(header[0]), are_whole(columns[0])
    numeric, coded = not any(map(_is_word, first)), are_codes(header[0], columns[0])
    values = [text for text in first if not _is_word(text, is_value)]
    if filed:  # a file has no index to fall back on, so its first column is trusted more
        graded = values == first and any(text.isalnum() and text[1:] for text in first)
        column = 0 if headed or coded or not (numeric or graded) else None
    else:  # by the majority, so that a typo among values does not make names of them
        worded = sum(words[0]) > sum(not (len(text) == 1 and text.isalpha()) for text in values)
        worded |= bool({"weight", "direction"} & set(map(fold, first)))
        column = 0 if worded or (headed and (whole or not numeric)) else None
    # Labels are words that read like no grades, and that lead the table or are proper names.
    ungraded = [not any(map(_GRADED.fullmatch, cells)) for cells in samples]
    for j in range(len(header) - 1, 0, -1) if numeric or not headed else ():  # names further right
        letters = j == 1 and all(len(text) == 1 for text in samples[j])
        likely = numeric and (letters or (ungraded[j] and all(words[j]))) and (j == 1 or not whole)
        if (likely or NAMES.fullmatch(header[j])) and any(words[j]):
            column = j if len(set(samples[j])) == len(samples[j]) else column
    labels, leading = [0] * bool(coded and column == 1), True
    for j, cells in enumerate(samples):
        worded = set(words[j]) == {True}
        leading &= worded or j in (0, column)
        proper = leading or all(not text.islower() or len(text) > 15 for text in cells)
        labels += [j] * bool(worded and ((ungraded[j] and proper) or REMARKS.fullmatch(header[j])))
    return column, labels


def _is_word(text: str, is_value: Any = str.isdecimal) -> bool:
    """Whether a text can be no value. 007 is a word."""
    return bool(re.fullmatch(r"0\d+", text)) or (parse_number(text) is None and not is_value(text))


def in_series(name: str, names: Sequence[str]) -> bool:
    """Whether a name differs only by its number from a third of the others, as S7 from S1."""
    stem, *stems = (re.sub(r"\d+", "0", text) for text in (name, *names[:15], *names[15:][-15:]))
    return stems.count(stem) > max(1, len(stems) / 3)


def summary_rows(values: np.ndarray, names: Sequence[str], extremes: bool = True) -> list[int]:
    """The rows of `values` (rows, columns) that are the sum, mean, least or greatest of others."""
    values, odds = values[:, :30], dict[int, float]()
    for rows, body, places in _suspects(values, names) if len(values) > 2 else ():
        found = dict(_odds(values, rows, body))
        # An extreme counts only beside another: one alternative may be the best at everything.
        paired = extremes and sum(extreme > 1 for *_, extreme in found.values()) > 1
        for row, (total, mean, median, extreme) in found.items():
            kinds = {_SUM: total, _MEAN: max(mean, median), _EXTREME: extreme * extremes}
            named = any(kinds[words] > 1 and re.search(words, names[row], re.I) for words in kinds)
            unnamed = max(total, mean / 2, paired * extreme / 10) / places
            twin = (values[max(row - 99, 0) : row + 99] == values[row]).all(axis=1).sum() > 1
            unnamed /= np.inf if twin else 1e4 if in_series(names[row], names) else 1
            odds[row] = max(odds.get(row, 0), ODDS**2 if named else unnamed)
    rows = sorted(row for row in odds if odds[row] > 5)
    together = sum(np.log(odds[row]) for row in rows) > np.log(ODDS)
    return sorted(rows, key=lambda row: odds[row] <= ODDS) if together else []


def _suspects(values: np.ndarray, names: Sequence[str]) -> Iterator[tuple[list[int], Any, int]]:
    """Some rows, the others that they may sum up, and in how many places such rows could stand."""
    n, known = len(values), np.nan_to_num(values[:100])
    for depth in range(1, min(6 if n < 10_000 else 3, n - 1)):
        yield list(range(n - depth, n)), values[:-depth], 1
        yield list(range(depth)), values[depth:], depth
    off = (abs(known - known.mean(axis=0)) / (known.std(axis=0) + 1e-300)).sum(axis=1)
    named = [row for row, name in enumerate(names[:100]) if _SUMMARY.search(name)]
    for row in {int(off.argmin()), int(off.argmax()), *named} if n < 10_000 else ():
        yield [row], np.delete(values, row, axis=0), n
    subtotals = []
    for row, cells in enumerate(known):
        for run in known[:row][::-1], known[row + 1 :]:  # the rows just above, or just below
            adds = (abs(run.cumsum(axis=0) - cells) < 1e-9 * abs(cells)).mean(axis=1) > 0.6
            if adds[1:].any():
                subtotals.append(row)
                yield [row], run[: adds[1:].argmax() + 2], n
    if len(subtotals) > 1:
        yield sorted({0, n - 1} - set(subtotals)), values[subtotals], 1


def _odds(values: np.ndarray, rows: list[int], body: np.ndarray) -> Iterator[tuple[int, Any]]:
    """The rows that mostly match the body's sum, mean, median or extremes, and the odds of each.

    A cell that matches counts for as many values as it could have had, and a miss for a fraction.
    A column counts less if it goes with an earlier one, as columns that grow with one size do.
    """
    count, total, some = (body == body).sum(axis=0), np.nansum(body, axis=0), body[:200]
    least, most, mean = np.fmin.reduce(body), np.fmax.reduce(body), total / np.maximum(count, 1)
    for row, cells, digit in zip(rows, values[rows], _last_digit(values[rows]), strict=True):
        miss = abs(np.array([total, mean, np.median(some, axis=0), least, most]) - cells)
        exact, known = miss <= 1e-13 * abs(cells), (cells == cells) & (count > 1)
        match = np.vstack([exact[:3] | (miss[:3] <= 0.5001 * digit), exact[3] | exact[4]])
        if 2 * (match.any(axis=0) & known).sum() >= max(known.sum(), 1):
            step = _step(both := np.vstack([some, cells]))
            room = np.vstack([abs(total), np.outer([0.7, 0.7, 1], most - least)])
            odds = 1 + room / np.maximum(step, digit)
            odds[0] *= np.minimum(abs(total) / (np.fmax(-least, most) + 1e-300), 5)  # its terms
            odds[1] *= np.where(digit < _last_digit(np.nan_to_num(some)).min(), 10, 1)  # new digits
            repeats = np.array([*[some == cells] * 3, (some == least) | (some == most)]).sum(axis=1)
            common = np.maximum(repeats - [[1], [1], [1], [2]], 1e-9) / len(some)
            odds = np.where(match, np.fmin(odds, 1 / common), [[0.1], [0.05], [0.01], [0.0]])
            alike = np.tril(pd.DataFrame(both).corr().abs().fillna(0), -1).max(axis=1)
            novelty = (alike < 1 - 1e-9) / (1 + (alike > 0.8) * (len(some) > 4))
            odds[0, known.argmax()] *= 1 if known.all() else 3  # a total often skips columns
            yield row, np.minimum(odds, odds**novelty).prod(axis=1, where=known)


def _last_digit(values: np.ndarray) -> np.ndarray:
    """The place of each number's last digit: 0.01 for 2.25, 1 for 300, and 0 for 1/3."""
    scaled = values[..., None] * 10.0 ** np.arange(7)
    whole = abs(scaled - scaled.round()) <= 1e-12 * abs(scaled)
    return np.where(whole.any(axis=-1), 10.0 ** -whole.argmax(axis=-1), 0)


def _step(values: np.ndarray) -> np.ndarray:
    """The largest number of which all the values in a column are multiples."""
    known = np.nan_to_num(values)
    unit = 10 ** (np.ceil(np.log10(abs(known).max(axis=0) + 1e-200)) - 10)
    return unit * np.maximum(np.gcd.reduce((known / unit).round().astype(np.int64)), 1)


def is_score(values: np.ndarray, j: int) -> bool:
    """Whether column j is, but for rounding, a weighted mean of those before it."""
    column, others, spare = values[:, j], values[:, :j], len(values) - j
    if spare < 2 or np.isnan(values[:, : j + 1]).any():
        return False
    weights, _, rank, _ = np.linalg.lstsq(others, column)
    digit = max(_last_digit(column).min(), 1e-9 * abs(column).max())
    fits = abs(others @ weights - column).max() <= 0.7 * digit and rank == j
    mean = abs(weights.sum() - 1) < 0.03 and weights.min() > -0.01 and weights.max() < 0.95
    return bool(fits and mean and (2 * digit / (np.ptp(column) + digit)) ** spare < 1e-4)


def rank_columns(values: np.ndarray, header: list[str]) -> Iterator[int]:
    """The columns of places, 1 to n, that are named so or follow another column beyond chance."""
    table = pd.DataFrame(values if 2 < len(values) < 10_000 else None)
    rising, falling = (table.rank(method="min", ascending=up).to_numpy() for up in (True, False))
    for j in np.flatnonzero((rising == table).all() & (table.max() > 1)).tolist():
        up, down = (rising == values[:, [j]]).all(axis=0), (falling == values[:, [j]]).all(axis=0)
        uneven = np.ptp(np.diff(np.sort(values, axis=0), axis=0), axis=0) > 1e-9  # and no count
        needed = np.where(down & (table.min() >= 0) & (table.max() <= 1), 4, 8)  # 4 for a score
        follows = (up | down) & uneven & (table[j].nunique() >= needed)
        if np.delete(follows, j).any() or re.fullmatch(_RANK, fold(header[j])):
            yield j


def like_weights(row: np.ndarray, others: np.ndarray, name: str, watched: Any) -> bool:
    """Whether a row is shaped like weights, and is so named or lies far below the other rows.

    Small numbers that are no shares of 1 or 100 count only in the `watched` columns.
    """
    total, least, most = row.sum(), np.fmin.reduce(others), np.fmax.reduce(others)
    shares = abs(total - 1) < 0.0101 or abs(total - 100) < 0.11
    small = 0 < row.max() <= 10 and _last_digit(np.nan_to_num(row)).min() > 0.009
    if len(row) < 2 or not (row >= 0).all() or not (shares or small):
        return False
    if WEIGHT.search(name) or (shares and re.match(r"(?i)w_?j?$|share|anteil|fa[ck]t|coef", name)):
        return True
    far = (row > 0) & (least > row * (4 if shares else 10)) & (least * least > row * most)
    far &= (watched | shares) & (len(row) > 2 or not (row > most).any())
    below = (least > row).all() and (len(others) + len(row) > 5 or row.max() < 1 <= least.min())
    return bool(len(others) > 1 and (far.any() or (shares and below)))
