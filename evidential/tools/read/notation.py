"""Numbers as people type them: 1,5 and $1,200 and 12 % and (40)."""

import datetime
import math
import re
from decimal import Decimal
from numbers import Real

import numpy as np

from evidential.errors import InputError
from evidential.tools.read.cells import is_missing, tidy

SIGNS = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹"}
CURRENCY = rf"(?:[$€£¥₹₩₽₺₪₫฿]|R\$|CHF|CAD|AUD|{'|'.join(map(re.escape, SIGNS))})"
_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*\.?|[.,]\d+)"
NUMBER = rf"(?:[-+]?(?:{CURRENCY} ?[-+]?)?{_DIGITS}(?:[eE][-+]?\d+)?(?: ?(?:%|{CURRENCY}))?)"
TO = r" ?(?:[-–—‐‑~]|\.\.\.?|…) ?| (?i:to) "  # what stands between the ends of a range
_PARTS = re.compile(
    rf"([-+]?)(?:({CURRENCY}) ?([-+]?))?({_DIGITS})(?:[eE]([-+]?\d+))?(?: ?(%|{CURRENCY}))?"
)
_WRITTEN_WITH = {
    ".": re.compile(r"\d*\.?\d*|(?:[1-9]\d{0,2}(?:,\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"\d*,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
DATE = re.compile(
    rf"(?i)(?:\d{{4}}([-/])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d|\d{{4}}))(?:[ T]\d\d?:\d\d.*)?"
    rf"|\d\d?\.?[-/ ]?{_MONTH}(?:[-/ ]\d{{2,4}})?|{_MONTH}[-/ ]\d{{1,4}}"
)


class Formatted(float):
    """A workbook's number whose format shows a percent sign, a currency or another unit."""

    unit: str

    def __str__(self) -> str:
        shown = 100 * self if self.unit == "%" else float(self)
        return f"{shown:.15g}{self.unit}"


def parse_number(text: str, decimal: str | None = ".") -> float | None:
    """The number in a text, or None. `decimal` settles only what could be read both ways."""
    text = tidy(text)
    in_brackets = text.startswith("(") and text.endswith(")")  # an accountant's minus sign
    parts = _PARTS.fullmatch(f"-{text[1:-1]}" if in_brackets else text)
    if not parts:
        return None
    sign, currency, late_sign, digits, exponent, unit = parts.groups("")
    if (sign and late_sign) or (currency and unit):
        return None
    plain = _with_point(digits.replace(" ", "").replace("'", ""), decimal, bool(exponent))
    if plain is None:
        return None
    power = int(exponent[:9] or 0)  # int refuses thousands of digits, and nine already overflow
    if unit == "%":
        power -= 2
    value = float(f"{sign}{late_sign}{plain}e{power}")
    if math.isinf(value):
        raise InputError(f"{text!r} is too large a number")
    return value


def _with_point(digits: str, decimal: str | None, scientific: bool) -> str | None:
    """The digits in Python's notation, or None if their marks are out of place."""
    marks = possible_marks(digits)
    if not marks:
        return None
    if len(marks) == 1:
        decimal = marks
    elif scientific:  # which has no marks for thousands
        decimal = "," if "," in digits else "."
    if decimal is None:
        whole = re.sub("[.,]", "", digits)
        raise InputError(f"{digits!r} could mean {whole} or a decimal; write {whole} or {digits}0")
    thousands = "," if decimal == "." else "."
    return digits.replace(thousands, "").replace(",", ".")


def possible_marks(digits: str) -> str:
    """The decimal marks under which the digits are a well-formed number."""
    return "".join([mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(digits)])


def cell_number(cell: object, decimal: str | None) -> float | None:
    """Any cell's number: NaN if it is missing, None if it is something else. Dates are refused."""
    if isinstance(cell, str):
        if (value := parse_number(cell, decimal)) is not None:
            return value
        if not DATE.fullmatch(cell):
            return math.nan if is_missing(cell) else None
    elif not isinstance(cell, datetime.date | datetime.time):
        return float(cell) if isinstance(cell, Real | Decimal | np.bool_) else None
    raise InputError(f"{str(cell)!r} is a date. Spreadsheets turn 3-5 into a date; type 3 to 5")
