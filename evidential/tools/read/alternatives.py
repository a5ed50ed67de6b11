"""A table of alternatives: which rows are alternatives, and the weights, directions and scales."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evidential.tools.read import structure
from evidential.tools.read.cells import cell_text, fold, is_missing, listed, texts
from evidential.tools.read.structure import rough
from evidential.tools.read.table import Table, counted, read_table

_WEIGHT = (
    r"(criteri\w+ |relative )?(weight(s|ings?|age)?|importance|gewicht(e|ung)?|poids|"
    r"pond[eé]ra(tion|ci[oó]n)|[权權]重|重み)( in| en)?"
)
_SETTINGS = {"weight": _WEIGHT, "direction": "directions?", "worst": "worst", "best": "best"}
_COST = re.compile("cost|min(imi[sz]e)?|lower|-1?|↓")
_DIRECTION = re.compile(rf"{_COST.pattern}|benefit|max(imi[sz]e)?|higher|\+?1|\+|↑")
# Words that add to a suspicion; none is enough alone.
_LIMIT = r"budget|target|limit(?!ed)|thresh|requir|^m(in|ax)\S* |ziel|grenz|seuil|presup|预算|上限"
_CRITERIA = r"[ck]rit[eèé]r\w*|attributes?|factors?|features?|merkmale?|指标|准则"
_TYPE = r"(criteri\w+ )?(type?s?|tipo|impacts?|signs?|sense|类型)"
_NOTE = re.compile(r"[:：]|^[*#(†※]")


class Alternatives(NamedTuple):
    """The alternatives' cells, still unparsed, and each criterion's settings."""

    names: list[str]
    table: Table
    weights: np.ndarray  # (criteria,) summing to 1, or pairwise judgements (criteria, criteria)
    cost: list[bool | None]  # None where only the ends give the direction
    ends: list[list[Any]]  # the cells of the worst and the best, or none
    read: str


def lay_out(read: Table, is_value: Any, weights: Any, cost: Any, *ends: Any) -> Alternatives:
    """Part the alternatives from the rows of settings, which the arguments override."""
    names, whole = read.named(lambda text: is_value(text) or bool(_DIRECTION.fullmatch(fold(text))))
    costs = None if cost is None else _costs(whole, cost)
    rows = _setting_rows(whole, names, weights, costs, ends)
    labels = {key: names[row] for key, row in rows.items()}
    kept = np.delete(np.arange(len(names)), list(rows.values()))
    table, names = whole.take(kept), np.array(names, dtype=object)[kept].tolist()
    if not names:
        raise table.error("there are no alternatives under the header")
    if len(table.header) > 2 and len(table) < 200 and not any(map(table.keeps, table.header)):
        _refuse_transposed(table, "" if read.origin.endswith("transposed") else read.header[0])
    scales = _ends(whole, rows, *ends)
    costs = costs or _directions(whole, rows.get("direction"), scales)
    _refuse_strays(table, names, labels, costs if weights is None else [])
    shares, origin = _weights(whole, weights, rows.get("weight"), labels.get("weight", ""))
    sizes = counted(len(names), "alternative"), counted(len(costs), "criterion", "criteria")
    text = f"{table.describe(' and '.join(sizes))} The weights {origin}."
    if labels.keys() - {"weight"}:
        text += f" Rows of settings: {', '.join(map(repr, labels.values()))}."
    return Alternatives(names, table, shares, costs, scales, text)


def _row(table: Table, row: int) -> list[str]:
    return [cell_text(cells[row]) for cells in table.columns]


def _others(table: Table, rows: Iterable[int]) -> np.ndarray:
    """(rows, criteria): the plain numbers in a sample of the rows other than these."""
    chosen = sorted(set(range(0, len(table), len(table) // 20 + 1)) - set(rows))
    return np.array([rough(cells[chosen]) for cells in table.columns]).T


def _setting_rows(table: Table, names: list[str], weights: Any, costs: Any, ends: Any) -> Any:
    """Where the rows of weights, directions, worst and best values are."""
    rows, every, stems = dict[str, int](), range(len(names)), {key[:6] for key in _SETTINGS}
    alike = [i for i, name in enumerate(names) if name[0] in "wWdDbB" and name[:6].lower() in stems]
    for row in (
        i for i in sorted({*every[:50], *alike, *every[-50:]}) if not table.keeps(names[i])
    ):
        words = re.sub(r"[\W_]+", " ", re.sub(r"[(\[].*", "", fold(names[row]))).strip()
        key = next((key for key, form in _SETTINGS.items() if re.fullmatch(form, words)), None)
        key = "weight" if isinstance(weights, str) and fold(weights) == fold(names[row]) else key
        if not key and "direction" not in rows:
            key = "direction" * _holds_directions(table, names[row], row, rows.values(), costs)
        if key and rows.setdefault(key, row) != row:
            raise table.error(f"this is a second {key} row; leave one out with --ignore-rows", row)
    for key, other, given in ("worst", "best", ends[1]), ("best", "worst", ends[0]):
        if key in rows and other not in rows and given is None:  # an alternative, if unremarkable
            others, row = _others(table, rows.values()), rows.pop(key)
            beyond = others - rough(_row(table, row))
            between = ((beyond < 0).any(axis=0) & (beyond > 0).any(axis=0)).any()
            if len(others) > 1 and not between and (key == "best" or row <= len(rows)):
                table.doubt(names[row], f"may be one end of a scale with no {other!r} row", row)
    return rows


def _holds_directions(table: Table, name: str, row: int, taken: Iterable[int], costs: Any) -> bool:
    """Whether a row holds only words such as min and max, or 1 and -1 beyond chance."""
    if not all(_DIRECTION.fullmatch(fold(cell_text(cells[row]))) for cells in table.columns):
        return False
    signs, others = rough(_row(table, row)), _others(table, [row, *taken])
    if np.isnan(signs).all():  # a dash is also a blank, and "higher" may be a grade
        return set(_row(table, row)) != {"-"} and not np.isnan(others).all()
    room = np.log10(np.fmax.reduce(abs(others), initial=1) * 10 ** (others % 1 > 0).any(0)).sum()
    unlikely = len(signs) > 1 and -1 in signs and room > (4 if (others < 0).any() else 1.6)
    if re.fullmatch(_TYPE, fold(name)) or (unlikely and costs in (None, (signs < 0).tolist())):
        return True
    if unlikely and 1 in signs:
        table.doubt(name, "holds only 1 and -1, as a row named 'direction' does", row)
    return False


def _refuse_transposed(table: Table, corner: str) -> None:
    """A column of weights or directions shows that the criteria run down the side."""
    sizes, headed = np.log10(abs(_others(table, ())) + 1e-9), re.fullmatch(_CRITERIA, fold(corner))
    for j in 0, 1, -2, -1:
        title, cells, rest = table.header[j], table.columns[j], np.delete(sizes, j, axis=1)
        shares = bool(np.isclose(rough(cells).sum(), [1, 100], rtol=1e-3).any())
        spread = np.ptp(rest, axis=1).max()  # small, if each row has its own unit or scale
        alike = spread < 0.7 and len(rest.T) > 2 and sizes[:, j].max() < 0 <= rest.min()
        scaled = bool(alike if shares else headed and np.ptp(rest.mean(axis=1)) > 1 + spread)
        weight = bool(re.match(_WEIGHT, fold(title)) or structure.WEIGHT.match(title))
        directions = {*map(fold, texts(cells))} <= {"cost", "benefit", "min", "max"}
        if bool(headed) + scaled + shares + weight > 1 or directions:
            advice = "give transpose=True or --transpose, or state that it is data with --keep"
            raise table.error(f"to judge by {title!r}, the criteria run down the side; {advice}")


def _refuse_strays(table: Table, names: list[str], settings: dict[str, str], costs: Any) -> None:
    """A first or last row of weights or limits, or a footnote, would be ranked and could win."""
    gaps = np.flatnonzero(np.diff(table.row_numbers) > 1) + 1
    apart = gaps.tolist() if len(gaps) == 1 else []  # the row after a lone empty one
    edges = sorted({0, *apart, len(names) - 1}) if len(names) > 1 else []
    for row in (row for row in edges if not structure.in_series(names[row], names)):
        name, cells, rest = names[row], _row(table, row), [n for n in names[:50] if n != names[row]]
        # A small row that comes later, and cannot win by it, may well be a poor alternative.
        watched = np.array([row == 0 or cost is not False for cost in costs] or False)
        weighty = structure.like_weights(rough(cells), _others(table, [row]), name, watched)
        if weighty and "weight" not in settings:
            table.doubt(name, f"looks like weights (if so, give --weights {name!r})", row)
        blanks, lower = sum(map(is_missing, cells)), "".join([name, *settings.values()]).islower()
        styled = bool(settings) and lower and not any(map(str.islower, rest))
        about = any(len(title) > 3 and fold(title) in fold(name) for title in table.header)
        if bool(about or re.search(_LIMIT, fold(name))) + styled + (0 < blanks < len(cells)) > 1:
            table.doubt(name, "looks like a setting, and not like an alternative", row)
        marked = bool(_NOTE.search(name)) and not all(map(_NOTE.search, rest))
        wordy = name.count(" ") > max(1, *(other.count(" ") for other in rest))
        dated = bool(re.fullmatch(r"20[1-3]\d", cells[0])) * blanks  # "Survey, 2024" is split
        signs = 2 * marked + wordy + (row in apart) + (blanks == len(cells)) + dated
        if row and len(cells) - blanks <= min(1, blanks) and signs > 1:
            table.doubt(name, "has few or no values, and looks like a note", row)


def refuse_summaries(sheet: Alternatives, values: np.ndarray, weights: np.ndarray) -> None:
    """Refuse a row or a column that was computed from the others; `values` is NaN where blank."""
    table, names, header = sheet.table, sheet.names, sheet.table.header
    rows = structure.summary_rows(values, names)
    for row in rows:
        more = ", ".join(repr(names[other]) for other in rows[:10] if other != row)
        table.doubt(names[row], "sums up the other rows" + f" (so may {more})" * bool(more), row)
    found = [j for j in structure.rank_columns(values, header) if not sheet.cost[j]]
    found += structure.summary_rows(values[:30].T, header, extremes=False)
    found += [j for j in range(2, min(len(header), 30))[-2:] if structure.is_score(values[:200], j)]
    for j in (j for j in found if weights[j]):
        table.doubt(header[j], "seems to be a total, a score or a place, and no criterion")


def _costs(table: Table, cost: Any) -> list[Any]:
    """Whether each criterion is a cost, by the argument."""
    if isinstance(cost, Mapping | bool):
        raise table.error("cost must be a list of the criteria where less is better")
    names = listed(cost, table.header)
    names = [] if [*map(fold, names)] == ["none"] and names[0] not in table.header else names
    costs = table.by_name(dict.fromkeys(names), table.header, "cost")
    return [column in costs for column in range(len(table.header))]


def _directions(table: Table, row: int | None, ends: list[list[Any]]) -> list[bool | None]:
    """Whether each criterion is a cost, by the direction row; its ends may say so instead."""
    if row is None and not all(ends):
        advice = "add a row 'direction' of cost or benefit, or name those where less is better"
        advice += " with cost=[...] or --cost (cost=[] or --cost none if more is always better)"
        raise table.error(f"the direction of the criteria is not given; {advice}")
    words = [""] * len(ends) if row is None else list(map(fold, _row(table, row)))
    for j, word in enumerate(words):
        if not _DIRECTION.fullmatch(word) and (word or not ends[j]):
            raise table.error(f"write cost or benefit, not {word!r}, or give --cost", row, j)
    return [bool(_COST.fullmatch(word)) if word else None for word in words]


def _ends(table: Table, rows: dict[str, int], worst: Any, best: Any) -> list[list[Any]]:
    """The cells that give each criterion's worst and best, or none."""
    ends: list[list[Any]] = [[] for _ in table.header]
    for key, given in ("worst", worst), ("best", best):
        stated = {} if given is None else table.by_name(given, table.header, key)
        for j, cells in enumerate(table.columns):
            ends[j].append(stated.get(j, cells[rows[key]] if key in rows else ""))
    return [[] if all(is_missing(cell_text(cell)) for cell in pair) else pair for pair in ends]


def _weights(table: Table, given: Any, row: int | None, label: str) -> tuple[np.ndarray, str]:
    """Weights that sum to 1, or else pairwise judgements, and where they came from."""
    text, columns = fold(given) if isinstance(given, str) else "", range(len(table.header))
    if isinstance(given, list | tuple | np.ndarray) and any(map(np.ndim, given)):
        given = pd.DataFrame(list(given))
    if isinstance(given, os.PathLike | pd.DataFrame) or text.endswith((".csv", ".tsv", ".xlsx")):
        return _judgements(given, table.header), "come from pairwise judgements"
    weights, origin = dict.fromkeys(columns, 1.0), "are equal, as none are given"
    if text not in ("", fold(label)) or not isinstance(given, str | None):
        weights, origin, row = table.by_name(given, table.header, "weights"), "are as given", None
    elif row is not None:
        alone, origin = table.take([row]), f"come from the row {label!r}"
        weights = {j: float(alone.numbers(j)[0][0]) for j in columns}
        signed = ["%" in cell for cell in _row(table, row)]
        for j in (j for j in columns if any(signed) and not signed[j] and weights[j] >= 1):
            raise table.error("other weights have a % sign, but not this one", row, j)
    if absent := [table.header[j] for j in columns if j not in weights]:
        raise table.error(f"weights gives none for {absent}; give 0 to leave a criterion out")
    for j, weight in weights.items():
        if not isinstance(weight, Real) or not 0 <= weight < math.inf:
            shown = cell_text(weight) or "NaN" if isinstance(weight, Real) else repr(weight)
            raise table.error(f"the weight is {shown}; give one from 0 up, or --ignore", row, j)
    if not (shares := np.array([weights[j] for j in columns], dtype=float)).any():
        raise table.error("every weight is 0; at least one must be positive", row)
    shares = np.ldexp(shares, -math.frexp(shares.max())[1])  # no overflow
    return shares / math.fsum(shares), origin


def _judgements(source: Any, criteria: list[str]) -> np.ndarray:
    """A matrix in which row i says how many times more i matters than each column j."""
    table, n = read_table(source, header=True), len(criteria)
    sides = table.labels
    if len(table.header) == len(table) + 1:
        sides, table = texts(table.columns[0]), table.without([0])
    if not len(table) == len(table.header) == len(set(sides or table.header)) == n:
        raise table.error(f"pairwise weights need a row and a column for each of {criteria}")
    header = criteria if table.header == listed(range(n)) else table.header
    rows = table.by_name(dict(zip(sides or header, range(n), strict=True)), criteria, "weights")
    columns = table.by_name(dict(zip(header, range(n), strict=True)), criteria, "weights")
    matrix = np.full((n, n), np.nan)
    for i, j in np.ndindex(n, n):
        over, under = rough([*(text := _row(table, rows[i])[columns[j]]).split("/", 1), 1][:2])
        if over > 0 and under > 0:
            matrix[i, j] = over / under
        elif not is_missing(text):
            raise table.error(f"{text!r} is no positive number, nor like 1/3", rows[i], columns[j])
    matrix = np.where(np.isnan(matrix), np.where(np.eye(n), 1, 1 / matrix.T), matrix)
    for i, j in np.argwhere(~(abs(matrix * matrix.T - 1) < 0.11)):
        cause = f"{criteria[i]!r} against {criteria[j]!r} is {matrix[i, j]:g}, and the reverse"
        raise table.error(f"{cause} {matrix[j, i]:g}; give one, or two whose product is 1")
    return matrix
