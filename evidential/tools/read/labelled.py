"""A labelled table: one row a case, one column its class, the others its attributes."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evidential.tools.read.cells import DATE, fold, is_missing, listed, objects, spelling, texts
from evidential.tools.read.structure import SERIAL, rough, sample
from evidential.tools.read.table import Source, Table, counted, read_table

MAX_CATEGORIES = 12
MIN_SUBJECTS = 10
_NAMED = "named as an identifier"
_ID = r"(.*[\W_])?(uu)?id|id[\W_].*|(?-i:.*[a-z]I[dD])|subject|patient|participant|unnamed:.*|#|"


class Labelled(NamedTuple):
    """Attributes by row number, NaN where missing; labels (rows,); and what was left out."""

    target: str
    attributes: pd.DataFrame
    labels: np.ndarray
    left_out: dict[str, str]  # column -> why
    unlabelled: list[int]  # row numbers
    subjects: pd.Series | None  # the coarsest identifier that repeats and can fill the folds
    read: str


def read_labelled(
    source: Source, target: str | int, ignore: Any = (), keep: Any = (), **reading: Any
) -> Labelled:
    """Read the labelled rows, without the columns that would give the class away."""
    table = read_table(source, ignore=ignore, keep=keep, **reading)
    kept = {table.find(name) for name in listed(keep, table.header)}
    named = table.find(table.names) if table.names else None
    labels = _labels(table, place := table.find(target))
    unlabelled = table.row_numbers[labels == ""].tolist()
    table, labels = table.take(labels != ""), labels[labels != ""]
    _check_classes(table, place, labels)
    attributes, left_out, subjects = [], dict(table.dropped), []
    for j, name in ((j, name) for j, name in enumerate(table.header) if j != place):
        if j == named or (j not in kept and re.fullmatch(_ID, name, re.I)):
            left_out[name or f"column {j + 1}"] = _NAMED
            codes = pd.Series(texts(table.columns[j]), name=name).replace("", None)
            subjects += [codes] if MIN_SUBJECTS <= codes.nunique() < codes.count() else []
        elif isinstance(found := _attribute(table, j, labels, j not in kept), str):
            left_out[name] = found
        else:
            attributes.append(found)
    if not attributes:
        reasons = "".join(f"{name!r} is left out ({why}); " for name, why in left_out.items())
        raise table.error(f"no attribute is left: {reasons}add one, or name one in keep= or --keep")
    notes = (f"{counted(len(unlabelled), 'row')} without a class",) * bool(unlabelled)
    content = f"{counted(len(table), 'row')} and {counted(len(attributes), 'column')} of attributes"
    read = replace(table, dropped=left_out, skipped=table.skipped + notes).describe(content)
    frame = pd.concat(attributes, axis=1).set_axis(table.row_numbers)
    coarsest = min(subjects, key=pd.Series.nunique, default=None)
    return Labelled(table.header[place], frame, labels, left_out, unlabelled, coarsest, read)


def _labels(table: Table, column: int) -> np.ndarray:
    """Each row's class, or "". NA is a class among other codes such as EU and SA."""
    codes, found = pd.factorize(objects(texts(table.columns[column])))
    real = {name for name in found if not re.fullmatch(r"\??|#?n/?a|nan|null", fold(name))}
    real |= {"NA"} if real and all(re.fullmatch("[A-Z]{2}", name) for name in real) else set()
    return objects(spelling(name) if name in real else "" for name in found)[codes]


def _check_classes(table: Table, column: int, labels: np.ndarray) -> None:
    """Refuse a target that is a quantity or a name, has one class, or spells a class two ways."""
    codes, classes = pd.factorize(labels)
    sizes, values, n = np.bincount(codes), rough(classes), len(classes)
    fine = (values % 1).any() or (n > 20 and np.median(sizes) < 10)
    if n > 10 and fine and not np.isnan(values).any():
        raise table.error(f"{n} different numbers make a quantity; group them", column=column)
    if (sizes > 1).sum() < 2 or (sizes == 1).sum() > len(labels) / 2:
        advice = "there must be two classes or more, and most rows must share their class"
        raise table.error(f"{len(labels)} labelled rows in {n} class(es); {advice}", column=column)
    spellings: dict[str, str] = {}
    for name in classes:
        if (other := spellings.setdefault(fold(name).removesuffix(".0").rstrip("."), name)) != name:
            table.refuse(labels == name, column, f"{other!r} and {name!r} are typed nearly alike")


def _attribute(table: Table, column: int, labels: np.ndarray, screened: bool) -> pd.DataFrame | str:
    """A column as numeric attributes, or the reason to leave it out."""
    name, cells = table.header[column], table.columns[column]
    some = sample(cells) or sample(cells[cells != ""])
    dates, figures = sum(map(bool, map(DATE.fullmatch, some))), np.isfinite(rough(some)).sum()
    if 2 * dates > len(some) and not figures:
        return "dates"
    numeric = 2 * figures >= len(some) or (dates and figures)
    if numeric and (numbers := _numbers(table, column)) is not None:
        values = pd.Series(numbers, name=name)
    else:
        values, numeric = pd.Series(texts(cells), dtype=object).map(fold), False
        values = values.mask(values.map(is_missing) & ~values.isin(["none", "-"]))
    if (distinct := values.nunique()) < 2:
        return "constant" if distinct else "empty"
    pairs = pd.DataFrame({"value": values, "label": labels}).dropna()
    if screened and distinct == pairs["label"].nunique() == len(pairs.drop_duplicates()):
        return "one value for each class: it restates the target"
    if numeric:
        counts = screened and _counts_rows(pairs["value"].to_numpy(), pairs["label"], name)
        return "numbers the rows" if counts else values.to_frame()
    if screened and distinct > min(MAX_CATEGORIES, len(values) / 2):
        return f"text with {distinct} different values"
    indicators = pd.get_dummies(values, prefix=name, prefix_sep=" = ", drop_first=distinct == 2)
    return indicators.astype(float).mask(values.isna(), axis=0)


def _numbers(table: Table, column: int) -> np.ndarray | None:
    """A column's numbers, or None if words among them make categories (0, 1, 2, 3+) or codes."""
    numbers, other = table.numbers(column)
    words, known = pd.Series(texts(table.columns[column][other])).value_counts(), pd.Series(numbers)
    few = other.any() and len(words) + known.nunique() <= MAX_CATEGORIES
    if few and all(n > 1 or re.fullmatch(r"[<>≤≥]=? ?\d+|\d+ ?\+", w) for w, n in words.items()):
        return None
    lettered = sum(bool(re.search(r"[A-Z].*\d|\d[A-Z]|\d[-/]\d{3}", word)) for word in words.index)
    if lettered > max(1, len(words) / 2) and not (known % 1).any():
        return None
    table.refuse(other, column, "{} is not a number like the rest; correct it, or give --ignore")
    table.refuse(abs(numbers) > 1e30, column, "{} is too large; rescale the column, or empty it")
    return numbers


def _counts_rows(values: np.ndarray, labels: pd.Series, name: str) -> bool:
    """Whether numbers tell a row's place in the file, and so its class in a sorted file."""
    distinct, steps = len(np.unique(values)), np.diff(values)
    whole, one_way = not (values % 1).any(), (steps > 0).all() or (steps < 0).all()
    if SERIAL.fullmatch(name) and distinct > 0.8 * len(values):
        return bool(whole or one_way)
    by_class = len(values) >= 20 and (labels != labels.shift()).sum() == labels.nunique()
    dense = distinct == len(values) >= 10 and np.ptp(values) < 2 * len(values)
    counting = (one_way and by_class) or (whole and (dense or np.mean(steps == 1) > 0.9))
    return bool(counting and not (whole and values.min() > 1 and values.max() <= 120))  # not ages
