"""One cell as a rating: a number, an interval, grades, a density or a mixture. None is ever run."""

import contextlib
import math
import re
from collections.abc import Callable

import numpy as np

from evidential.errors import InputError
from evidential.ranking.densities import UNCUT, Range, exponential, normal
from evidential.ranking.values import Value, interval, mixture, one_of
from evidential.tools.advice import nearest, quoted
from evidential.tools.read.cells import fold, tidy
from evidential.tools.read.distributions import frozen, observations, triangular
from evidential.tools.read.grades import POOR_TO_GOOD, YES_OR_NO, Grades, steps_of
from evidential.tools.read.notation import NUMBER, TO, cell_number, parse_number
from evidential.tools.read.precision import sums_to_one

_DENSITIES: dict[str, tuple[Callable[..., Value], int]] = {  # with their numbers of parameters
    "normal": (normal, 2),
    "exponential": (exponential, 1),
    "triangular": (triangular, 3),
}
_RANGE = re.compile(rf"({NUMBER})(?:{TO})({NUMBER})")
_DENSITY = re.compile(r"(?i)([a-z]+) ?\(([^()]*)\)(?: ?in (.+))?")
_NEXT_SHARE = re.compile(rf"(?: ?; ?|, | )(?<![:(\[] )(?={NUMBER} ?:)")
_LIKE_A_NUMBER = re.compile(r"(?i)\d|^[-+]?(inf|infinity|∞)$")
_AMOUNT = re.compile(rf"{NUMBER} [a-z]+")


class UnknownGradeError(InputError):
    """A word is not on the scale. The message is that word."""


class CellReader:
    """Reads the cells of one column, and notes whether any held a grade."""

    def __init__(self, grades: Grades, decimal: str | None) -> None:
        self.grades = grades
        self.steps = steps_of(grades)
        self.decimal = decimal
        self.graded = False

    def __call__(self, cell: object) -> Value | None:
        """The value of a cell, or None if it is missing."""
        if (point := self.point(cell)) is not None:
            return None if math.isnan(point) else interval(point, point)
        if not isinstance(cell, str):
            return _from_object(cell)
        text = " ".join(tidy(cell).split())
        return self._mixture(text) if ":" in text else self._part(text)

    def point(self, cell: object) -> float | None:
        """A grade's or a number's value, or NaN if the cell is missing."""
        if isinstance(cell, str) and (grade := self.grades.get(fold(cell))) is not None:
            self.graded = True
            return float(grade)
        return cell_number(cell, self.decimal)

    def is_value(self, text: str) -> bool:
        """Whether a text is a rating, or a number with a unit."""
        with contextlib.suppress(InputError):
            self(text)
            return True
        return bool(_AMOUNT.fullmatch(text))

    def _mixture(self, text: str) -> Value:
        items = [item.partition(":") for item in _NEXT_SHARE.split(text.rstrip("; "))]
        shares = np.array([parse_number(s, "," if "," in s else ".") for s, _, _ in items], float)
        if not (shares >= 0).all():
            raise InputError("write a mixture as '70%: P; 30%: A', with no negative share")
        total = math.fsum(shares)
        if not sums_to_one(total):
            raise InputError(f"the shares sum to {100 * total:.6g}%, not 100%")
        parts = [self._part(part.strip()) for _, _, part in items]
        return mixture((shares / total).tolist(), parts)

    def _part(self, text: str) -> Value:
        if ends := self._range(text):
            return interval(*ends)
        if density := _DENSITY.fullmatch(text):
            return self._density(*density.groups(""))
        options = [self._set(option) for option in re.split("(?i) or ", text)]
        if any(options.count(option) > 1 for option in options):  # G or G or P: two in three
            return mixture([1 / len(options)] * len(options), list(map(one_of, options)))
        return one_of([point for option in options for point in option])

    def _set(self, text: str) -> list[float]:
        """One number or grade, or every grade in a range."""
        point = self.point(text)
        if point is not None and not math.isnan(point):
            return [point]
        for dash in re.finditer(TO, text):
            first, last = fold(text[: dash.start()]), fold(text[dash.end() :])
            if first in self.grades and last in self.grades:
                self.graded = True
                low, high = _rising(self.grades[first], self.grades[last])
                return [step for step in self.steps if low <= step <= high]
        if _LIKE_A_NUMBER.search(text):
            raise InputError("this is no finite number, range or density in the column's unit")
        raise UnknownGradeError(text)

    def _range(self, text: str) -> Range | None:
        if text.startswith("[") and text.endswith("]"):
            inside = text[1:-1]
            return self._range(inside.strip()) or _rising(*self._numbers(inside, 2))
        match = _RANGE.fullmatch(text)
        if not match:
            return None
        low, high = match.groups()
        if high.endswith("%") and not low.endswith("%"):
            low += "%"
        return _rising(*self._numbers(f"{low};{high}", 2))

    def _density(self, name: str, arguments: str, cut: str) -> Value:
        if name.lower() not in _DENSITIES:
            known = list(_DENSITIES)
            raise InputError(f"unknown density {nearest(name, known)}; write {quoted(known)}")
        density, count = _DENSITIES[name.lower()]
        ends = self._range(f"[{cut}]") if cut else UNCUT
        return density(*self._numbers(arguments, count), cut=ends)

    def _numbers(self, text: str, count: int) -> list[float]:
        """So many numbers, where a comma may also be a decimal or thousands mark."""
        for separator in [";"] if ";" in text else [", ", ","]:
            found = [parse_number(part, self.decimal) for part in text.split(separator)]
            numbers = [number for number in found if number is not None]
            if len(numbers) == len(found) == count:
                return numbers
        raise InputError(f"expected {count} number(s), separated by ', ' or ';'")


def any_scale(grades: Grades) -> CellReader:
    """A reader that knows the caller's grades and the usual ones, to tell values from words."""
    return CellReader(YES_OR_NO | POOR_TO_GOOD | grades, ".")


def _rising(low: float, high: float) -> Range:
    if low > high:
        raise InputError(f"the interval is reversed: {low:g} is above {high:g}")
    return low, high


def _from_object(cell: object) -> Value | None:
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
