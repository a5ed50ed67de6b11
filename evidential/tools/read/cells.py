"""Cells and options as people type them: 1,5 and $1,200 and 12 % and (40) and price=0.4."""

import csv
import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from evidential.errors import InputError

SIGNS = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹"}
CURRENCY = rf"(?:[$€£¥₹₩₽₺₪₫฿]|R\$|CHF|CAD|AUD|{'|'.join(map(re.escape, SIGNS))})"
_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*\.?|[.,]\d+)"
NUMBER = rf"(?:[-+]?(?:{CURRENCY} ?[-+]?)?{_DIGITS}(?:[eE][-+]?\d+)?(?: ?(?:%|{CURRENCY}))?)"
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
_MISSING = {"", "?", "-", "–", "—", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_PLAIN_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans(
    "\u2212\u00a0\u202f\u2009\u3000\u2019\uffe5", "-    '¥", "\u200b\u200e\u200f\ufeff"
)
_PAIR = re.compile(r"\s*([^=]+?)\s*=([^=;]+)(?:[,;]|$)")


class Formatted(float):
    """A workbook's number whose format shows a percent sign, a currency or another unit."""

    unit: str

    def __str__(self) -> str:
        return f"{self * (100 if self.unit == '%' else 1):.15g}{self.unit}"


def cell_text(cell: Any) -> str:
    """A cell as a name: the number 7.0 is called 7."""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return str(cell).strip()


def texts(cells: np.ndarray) -> list[str]:
    """A column's cells as names."""
    plain = pd.api.types.infer_dtype(cells) in ("string", "integer")
    return list(map(str if plain else cell_text, cells.tolist()))


def objects(cells: Iterable[Any]) -> np.ndarray:
    """The cells as a one-dimensional array of objects, without spaces around text."""
    return np.fromiter([cell.strip() if isinstance(cell, str) else cell for cell in cells], object)


def distinct(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's index into a column's distinct cells, and those cells."""
    if cells.dtype != object or pd.api.types.infer_dtype(cells) == "string":
        return pd.factorize(cells, use_na_sentinel=False)
    keys = objects(cell if isinstance(cell, str | Real) else b"%d" % id(cell) for cell in cells)
    codes = pd.factorize(keys, use_na_sentinel=False)[0]
    return codes, cells[np.unique(codes, return_index=True)[1]]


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


def parse_number(text: str, decimal: str | None = ".") -> float | None:
    """The number in a text, or None. `decimal` settles only what could be read both ways."""
    text = tidy(text)
    if not (parts := _PARTS.fullmatch(f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text)):
        return None
    sign, currency, late_sign, digits, exponent, unit = parts.groups("")
    digits = digits.replace(" ", "").replace("'", "")
    if not (marks := possible_marks(digits)) or (sign and late_sign) or (currency and unit):
        return None
    mark = marks if len(marks) == 1 else digits[-4] if exponent else decimal
    if mark is None:
        whole = digits[:-4] + digits[-3:]
        raise InputError(f"{digits!r} could mean {whole} or a decimal; write {whole} or {digits}0")
    digits = digits.replace("," if mark == "." else ".", "").replace(",", ".")
    value = float(f"{sign}{late_sign}{digits}e{int(exponent[:9] or 0) - 2 * (unit == '%')}")
    if math.isinf(value):
        raise InputError(f"{text!r} is too large a number")
    return value


def possible_marks(digits: str) -> str:
    """The decimal marks under which the digits are a well-formed number."""
    return "".join([mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(digits)])


def cell_number(cell: Any, decimal: str | None) -> float | None:
    """Any cell's number: NaN if it is missing, None if it is something else. Dates are refused."""
    written = isinstance(cell, str)
    if written and (value := parse_number(cell, decimal)) is not None:
        return value
    if DATE.fullmatch(cell) if written else isinstance(cell, datetime.date | datetime.time):
        raise InputError(f"{str(cell)!r} is a date. Spreadsheets turn 3-5 into a date; type 3 to 5")
    if written:
        return math.nan if is_missing(cell) else None
    return float(cell) if isinstance(cell, Real | Decimal | np.bool_) else None


def matches(name: str, names: Sequence[str]) -> list[int]:
    """Where a name stands, spelled exactly or else in any letter case."""
    exact, folded = [place for place, other in enumerate(names) if other == name], fold(name)
    return exact or [place for place, other in enumerate(names) if fold(other) == folded]


def listed(value: Any, known: Sequence[str] = ()) -> list[str]:
    """Names from a list, one number, or text with commas that is not itself a `known` name."""
    if isinstance(value, str):
        parts = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True))
        value = [value] if "," in value and matches(value, known) else filter(None, parts)
    elif not isinstance(value, Iterable):
        value = [] if value is None else [value]
    return [cell_text(name) for name in value]


def pairs(text: str, option: str) -> dict[str, Any] | list[Any]:
    """The values in `name=value,...` by name, or those in `value,...`; numbers as numbers."""
    found = dict(_PAIR.findall(text))
    if len(found) != text.count("=") or (found and _PAIR.sub("", text).strip()):
        raise InputError(f"{option}: expected name=number,..., none given twice, not {text!r}")
    cells = [cell.strip(", ") for cell in found.values() or text.split(";" if ";" in text else ",")]
    values = [cell if (number := parse_number(cell)) is None else number for cell in cells]
    return dict(zip(found, values, strict=True)) if found else values
