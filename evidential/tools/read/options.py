"""Options as Python, a shell or papermill gives them: lists, mappings, or text like price=0.4."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, TypedDict

from evidential.errors import InputError
from evidential.tools.read.cells import cell_text, matches
from evidential.tools.read.notation import parse_number

_PAIR = re.compile(r"\s*([^=]+?)\s*=([^=;]+)(?:[,;]|$)")

Names: TypeAlias = str | int | Iterable[object] | None  # a list, or text with commas
PerName: TypeAlias = str | float | Mapping[str, object] | Iterable[object]  # by name, or in order


class Reading(TypedDict, total=False):
    """The options that say how to read a table; `read_table` explains them."""

    sheet: str | int | None
    header: bool | None
    names: str | int | bool | None
    ignore: Names
    ignore_rows: Names
    keep: Names
    transpose: bool | None


def listed(value: object, known: Sequence[str] = ()) -> list[str]:
    """Names from a list, one number, or text with commas that is not itself a `known` name."""
    if value is None:
        return []
    if not isinstance(value, Iterable):
        return [cell_text(value)]
    if not isinstance(value, str):
        return [cell_text(name) for name in value]
    if "," in value and matches(value, known):
        return [value.strip()]
    one_line = " ".join(value.splitlines())
    return [name.strip() for name in next(csv.reader([one_line], skipinitialspace=True)) if name]


def pairs(text: str, setting: str) -> dict[str, float | str] | list[float | str]:
    """The values in `name=value,...` by name, or those in `value,...`; numbers as numbers."""
    if "=" not in text:
        return [_number_or_word(cell) for cell in text.split(";" if ";" in text else ",")]
    found = dict(_PAIR.findall(text))
    if len(found) != text.count("=") or _PAIR.sub("", text).strip():
        raise InputError(f"{setting}: expected name=number,..., none given twice, not {text!r}")
    return {name: _number_or_word(cell) for name, cell in found.items()}


def _number_or_word(cell: str) -> float | str:
    word = cell.strip(", ")
    number = parse_number(word)
    return word if number is None else number
