"""A table of alternatives as a problem to rank. Each distinct cell is parsed once, never run."""

import contextlib
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from evidential.errors import InputError, LimitError
from evidential.ranking.densities import UNCUT, exponential, normal
from evidential.ranking.problem import Criterion, Problem
from evidential.ranking.values import Value, Values, interval, mixture, one_of
from evidential.tools.read import cells as files
from evidential.tools.read.alternatives import Alternatives, lay_out, refuse_summaries
from evidential.tools.read.cells import NUMBER, fold, is_missing, objects, parse_number, tidy
from evidential.tools.read.distributions import frozen, observations, triangular
from evidential.tools.read.pairwise import pairwise_weights
from evidential.tools.read.table import Source, Table, read_table

MAX_STEPS = 100
MAX_PIECES = 20_000_000
LARGEST = 1e100  # and 1 / LARGEST the smallest, so that ratios stay finite
_TO = r" ?(?:[-–—‐‑~]|\.\.\.?|…) ?| (?i:to) "
_RANGE = re.compile(rf"({NUMBER})(?:{_TO})({NUMBER})")
_DENSITY = re.compile(r"(?i)([a-z]+) ?\(([^()]*)\)(?: ?in (.+))?")
_PARAMETERS = {"normal": 2, "exponential": 1, "triangular": 3}
_DENSITIES: dict[str, Callable[..., Value]] = {
    f.__name__: f for f in (normal, exponential, triangular)
}
_NEXT_SHARE = re.compile(rf"(?: ?; ?|, | )(?<![:(\[] )(?={NUMBER} ?:)")
_UNIT = r"(?:[^\W\d]|[°\"/])[^\d:]*(?:(?<=/)100\w*|(?<=m)[23])?"
_WITH_UNIT = re.compile(rf"({NUMBER}(?:(?:{_TO}){NUMBER})?) ?({_UNIT})")
_YES = "yes y true ja wahr oui vrai sí si sim tak да 是 有 ✓ ✔"
_NO = "no n false nein falsch non faux não nee nie нет 否 无 ✗ ✘"

Weights: TypeAlias = Mapping[str, float] | Iterable[Any] | str | os.PathLike[str]
Grades: TypeAlias = dict[str, float]  # by folded name

POOR_TO_GOOD: Grades = {"vp": 1, "p": 3, "a": 5, "g": 7, "vg": 9}  # Table 2
POOR_TO_GOOD |= {"very poor": 1, "poor": 3, "average": 5, "good": 7, "very good": 9}
_YES_OR_NO: Grades = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)


def read_alternatives(
    source: Source,
    *,
    weights: Weights | None = None,
    cost: Any = None,
    grades: Mapping[str, float] | str | None = None,
    worst: Any = None,
    best: Any = None,
    **reading: Any,
) -> Problem:
    """Read a file or DataFrame. `weights`, `cost`, `worst` and `best` override its rows."""
    scale, table = {} if grades is None else _grades(grades), read_table(source, **reading)
    sheet = lay_out(table, lambda text: _is_value(scale, text), weights, cost, worst, best)
    criteria = tuple(_criterion(sheet, column, scale) for column in range(len(sheet.cost)))
    shares, ratio = sheet.weights, None
    if shares.ndim == 2:
        shares, ratio = pairwise_weights(shares)
    known = np.array([np.where(c.missing, np.nan, c.expectation) for c in criteria]).T
    refuse_summaries(sheet, known, shares)
    return Problem(sheet.names, criteria, shares, sheet.read, ratio)


def _grades(given: Any) -> Grades:
    given, grades = files.pairs(given, "grades") if isinstance(given, str) else given, Grades()
    if not hasattr(given, "items") or not len(given):
        raise InputError("grades: give names and numbers, such as {'low': 1, 'high': 9}")
    for name, number in given.items():
        word = isinstance(name, str) and name.strip() and parse_number(name) is None
        finite = isinstance(number, Real) and math.isfinite(number)
        if not (word and finite) or grades.setdefault(fold(name), float(number)) != number:
            raise InputError(f"grades: {name!r} must be a finite number, under a word used once")
    return grades


class CellReader:
    """Reads the cells of one column, and notes whether any held a grade."""

    def __init__(self, grades: Grades, decimal: str | None) -> None:
        self.grades, self.decimal, self.graded = grades, decimal, False
        steps = sorted(set(map(float, grades.values())))  # H, which a range of grades runs through
        whole = all(step.is_integer() for step in steps) and steps[-1] - steps[0] <= MAX_STEPS
        self.steps = tuple(np.arange(steps[0], steps[-1] + 1).tolist() if whole else steps)

    def __call__(self, cell: Any) -> Value | None:
        """The value of a cell, or None if it is missing."""
        if (point := self.point(cell)) is not None:
            return None if math.isnan(point) else interval(point, point)
        if not isinstance(cell, str):
            return _from_object(cell)
        text = " ".join(tidy(cell).split())
        return self._mixture(text) if ":" in text else self._part(text)

    def point(self, cell: Any) -> float | None:
        """A grade's or a number's value, or NaN if the cell is missing."""
        if isinstance(cell, str) and (grade := self.grades.get(fold(cell))) is not None:
            self.graded = True
            return float(grade)
        return files.cell_number(cell, self.decimal)

    def _mixture(self, text: str) -> Value:
        items = [item.partition(":")[::2] for item in _NEXT_SHARE.split(text.rstrip("; "))]
        shares = np.array([parse_number(s, "," if "," in s else ".") for s, _ in items], float)
        if not (shares >= 0).all():
            raise InputError("write a mixture as '70%: P; 30%: A', with no negative share")
        if abs((total := math.fsum(shares)) - 1) > 0.02 + 1e-12:
            raise InputError(f"the shares sum to {100 * total:.6g}%, not 100%")
        return mixture((shares / total).tolist(), [self._part(part.strip()) for _, part in items])

    def _part(self, text: str) -> Value:
        if ends := self._range(text):
            return interval(*ends)
        if density := _DENSITY.fullmatch(text):
            return self._density(*density.groups(""))
        options = [self._set(option) for option in re.split("(?i) or ", text)]
        if any(options.count(option) > 1 for option in options):  # G or G or P: two in three
            return mixture([1 / len(options)] * len(options), list(map(one_of, options)))
        return one_of(sum(options, []))

    def _set(self, text: str) -> list[float]:
        """One number or grade, or every grade in a range."""
        if (point := self.point(text)) is not None and not math.isnan(point):
            return [point]
        for dash in re.finditer(_TO, text):
            ends = text[: dash.start()], text[dash.end() :]
            if all(fold(end) in self.grades for end in ends):
                low, high = _rising(*map(self.point, ends))
                return [step for step in self.steps if low <= step <= high]
        if re.search(r"(?i)\d|^[-+]?(inf|infinity|∞)$", text):
            raise InputError("this is no finite number, range or density in the column's unit")
        raise InputError(f"unknown grade {text!r}; give --grades, or use {', '.join(self.grades)}")

    def _range(self, text: str) -> tuple[float, float] | None:
        if text[:1] + text[-1:] == "[]":
            return self._range(text[1:-1].strip()) or _rising(*self._numbers(text[1:-1], 2))
        if not (match := _RANGE.fullmatch(text)):
            return None
        low, high = match.groups()
        low += "%" * (high.endswith("%") and not low.endswith("%"))
        return _rising(*self._numbers(f"{low};{high}", 2))

    def _density(self, name: str, arguments: str, cut: str) -> Value:
        if (count := _PARAMETERS.get(name.lower())) is None:
            raise InputError(f"unknown density {name!r}; write one of {list(_PARAMETERS)}")
        ends = self._range(f"[{cut}]") if cut else UNCUT
        return _DENSITIES[name.lower()](*self._numbers(arguments, count), cut=ends)

    def _numbers(self, text: str, count: int) -> list[Any]:
        """So many numbers, where a comma may also be a decimal or thousands mark."""
        for separator in [";"] if ";" in text else [", ", ","]:
            numbers = [parse_number(part, self.decimal) for part in text.split(separator)]
            if len(numbers) == count and None not in numbers:
                return numbers
        raise InputError(f"expected {count} number(s), separated by ', ' or ';'")


def _rising(low: Any, high: Any) -> tuple[float, float]:
    if low > high:
        raise InputError(f"the interval is reversed: {low:g} is above {high:g}")
    return low, high


def _from_object(cell: Any) -> Value | None:
    """What only a DataFrame can hold: a scipy distribution or observations."""
    if hasattr(cell, "ppf") or hasattr(cell, "icdf"):
        with contextlib.suppress(TypeError):
            return frozen(cell)
        raise InputError("give the distribution its parameters, as in gamma(2)")
    with contextlib.suppress(TypeError, ValueError):
        sample = np.ma.filled(np.ma.asarray(cell).astype(float, casting="same_kind"), np.nan)
        if sample.ndim == 1 and not np.isinf(sample).any():
            sample = sample[~np.isnan(sample)]
            return observations(sample) if len(sample) else None
    kinds = "a number, text, an Interval, a scipy distribution or a flat array of finite numbers"
    raise InputError(f"a cell must be {kinds}")


def _is_value(grades: Grades, text: str) -> bool:
    with contextlib.suppress(InputError):
        CellReader(_YES_OR_NO | POOR_TO_GOOD | grades, ".")(text)
        return True
    return bool(re.fullmatch(rf"{NUMBER} [a-z]+", text))


def _criterion(sheet: Alternatives, column: int, grades: Grades) -> Criterion:
    """Parse a column, and settle its direction and its scale."""
    table, cost, name = sheet.table, sheet.cost[column], sheet.table.header[column]
    known, codes, reader = _column(table, column, grades)
    steps = reader.steps if reader.graded else ()
    least, most = np.vstack([known.span, [steps[0] if steps else 0] * 2]).T  # the last is a blank
    size = np.maximum(abs(least), abs(most))
    absurd = ~(size <= LARGEST) | ((size > 0) & (size < 1 / LARGEST))
    table.refuse(absurd[codes], column, "{} is infinite, too large or too small")
    if steps:
        cause = f"stands among grades, but is off their scale from {steps[0]:g} to {steps[-1]:g}"
        table.refuse(((least < steps[0]) | (most > steps[-1]))[codes], column, "{} " + cause)
    signed = table.check_units(column, size[codes])
    ends = _ends(sheet, column, reader, signed) if sheet.ends[column] else None
    cost = ends[1] < ends[0] if ends else bool(cost)
    usual = [POOR_TO_GOOD.get(g, 0) for g in sorted(reader.grades, key=reader.grades.__getitem__)]
    if steps and cost and all(usual) and usual == sorted(usual):
        cause = "poor-to-good grades would be read backwards as a cost; make it a benefit"
        raise table.error(f"{cause}, or give --grades such as low=1,high=9", column=column)
    whole = 1.0 if signed else 100.0 if re.search(r"(?i)%|\bper ?cent", tidy(name)) else None
    return replace(Criterion.filled(name, cost, known, codes, steps), ends=ends, whole=whole)


def _ends(sheet: Alternatives, column: int, reader: CellReader, signed: bool) -> Any:
    """The worst and the best value of a criterion's scale."""
    cells, cost, shown = sheet.ends[column], sheet.cost[column], files.listed(sheet.ends[column])
    beside = sheet.table.columns[column][:50]  # they show the column's unit
    bare = (_without_unit(objects([cell, *beside]))[0] for cell in cells)
    worst, best = np.array([reader.point(cell) for cell in bare], float).tolist()
    if not abs(worst) + abs(best) <= LARGEST:
        cause = "worst and best must each be one number or grade"
    elif worst == best or cost not in (None, best < worst):
        cause = f"a {'cost must fall' if cost else 'benefit must rise'} from worst to best (--cost)"
    elif signed and max(abs(worst), abs(best)) > 2 and "%" not in "".join(shown):
        cause = "worst and best stand among percentages, so give them their % sign"
    else:
        return worst, best
    raise sheet.table.error(f"{cause}; they are {shown}", column=column)


def _without_unit(cells: np.ndarray) -> np.ndarray:
    """The cells without a unit that they all share, as '1 day' and '3-5 days' do."""
    bare, units = cells.copy(), set()
    for index, cell in enumerate(cells):
        written = isinstance(cell, str) and not files.DATE.fullmatch(cell)
        if written and (found := _WITH_UNIT.fullmatch(tidy(cell))):
            bare[index] = found[1]
            units.add(found[2])
        elif not (written and is_missing(cell)):
            return cells
    unit = min(units, key=len, default="")
    plural = "(e?[sn]|e)?" * (len(unit) > 2)
    return bare if all(re.fullmatch(re.escape(unit) + plural, other) for other in units) else cells


def _column(table: Table, column: int, grades: Grades) -> tuple[Values, Any, CellReader]:
    """The distinct values, each row's index into them (-1 if missing), and their reader."""
    (codes, cells), decimal = files.distinct(table.columns[column]), table.decimal(column)
    named = re.compile(rf"(?<!\w)(?<!n/)(?:{'|'.join(map(re.escape, grades))})(?!\w)")
    graded = grades and named.search(fold("|".join(cell for cell in cells if type(cell) is str)))
    cells = cells if graded else _without_unit(cells)
    low, high = _plain_ranges(cells, decimal)
    plain, rest = np.flatnonzero(low <= high), np.flatnonzero(~(low <= high)).tolist()
    words = {fold(cell) for cell in cells[rest] if isinstance(cell, str) and not is_missing(cell)}
    usual = _YES_OR_NO if words and words <= _YES_OR_NO.keys() else POOR_TO_GOOD
    reader, parsed, pieces = CellReader(grades if graded else usual, decimal), {}, 0
    for index in rest:
        try:
            if (value := reader(cells[index])) is not None:
                parsed[index], pieces = value, pieces + len(value.pieces)
        except InputError as cause:
            advice = "or give --ignore or --ignore-rows"
            table.refuse(codes == index, column, f"cannot read {{}}: {cause}; {advice}")
        if pieces > MAX_PIECES:
            excess = f"the distributions need more than {MAX_PIECES:,} pieces; give expectations"
            raise LimitError(str(table.error(excess, column=column)))
    place = np.full(len(cells), -1)
    place[np.r_[plain, list(parsed)].astype(int)] = np.arange(len(plain) + len(parsed))
    known = Values.intervals(low[plain], high[plain]) + Values.of(list(parsed.values()))
    return known, place[codes], reader


def _plain_ranges(cells: np.ndarray, decimal: str | None) -> Any:
    """At speed, the ends of numbers, Intervals and text such as $220-230; NaN for other cells."""
    if cells.dtype != object:
        return cells.astype(float), cells.astype(float)
    end = f"[$€£]?(-?[0-9]+{f'(?:[{decimal}][0-9]+)?' if decimal else ''})(?: ?€)?"
    match = re.compile(rf"(\[(?=.*, ))?{end}(?:(?(1), |(?: ?[-–] ?| to )){end})?(?(1)\])").fullmatch
    ends: list[Any] = []
    for cell in cells.tolist():
        if type(cell) is str and (found := match(cell)):
            ends += found[2].replace(",", "."), (found[3] or found[2]).replace(",", ".")
        elif type(cell) is pd.Interval and isinstance(cell.left, Real):
            ends += cell.left, cell.right
        else:
            ends += [cell if isinstance(cell, float | int) else np.nan] * 2
    return np.fromiter(map(float, ends), float).reshape(-1, 2).T
