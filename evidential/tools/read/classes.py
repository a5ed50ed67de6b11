"""The column of a labelled table that holds each row's class."""

import re

import numpy as np
import pandas as pd

from evidential.tools.advice import MAX_LISTED
from evidential.tools.read.cells import fold, objects, spelling, texts
from evidential.tools.read.glance import rough
from evidential.tools.read.grid import Table

MAX_DECIMAL_CLASSES = 10  # more different decimals are measurements
MAX_WHOLE_CLASSES = 20  # and so are more whole numbers, such as ages,
MIN_CLASS_SIZE = 10  # unless the median one has so many rows

_NO_CLASS = re.compile(r"\??|#?n/?a|nan|null")


def class_labels(table: Table, column: int) -> np.ndarray:
    """Each row's class, or "". NA is a class among other codes such as EU and SA."""
    codes, found = pd.factorize(objects(texts(table.columns[column])))
    classes = {name for name in found if not _NO_CLASS.fullmatch(fold(name))}
    if classes and all(re.fullmatch("[A-Z]{2}", name) for name in classes):
        classes.add("NA")
    return objects(spelling(name) if name in classes else "" for name in found)[codes]


def check_classes(table: Table, column: int, labels: np.ndarray) -> None:
    """Refuse a target that is a quantity or a name, has one class, or spells a class two ways."""
    codes, classes = pd.factorize(labels)
    sizes = np.bincount(codes)
    if _is_quantity(rough(classes), sizes):
        cause = f"{len(classes)} different numbers make a quantity; group them"
        raise table.error(cause, column=column)
    if (sizes > 1).sum() < 2 or (sizes == 1).sum() > len(labels) / 2:
        cause = f"{len(labels)} labelled rows in {len(classes)} class(es)"
        advice = "there must be two classes or more, and most rows must share their class"
        raise table.error(f"{cause}; {advice}", column=column)
    if twins := _typed_nearly_alike(classes.tolist()):
        pairs = [f"{first!r} and {name!r}" for name, first in twins.items()][:MAX_LISTED]
        row = int(np.isin(labels, list(twins)).argmax())
        raise table.error(
            f"{', '.join(pairs)} are typed nearly alike; use one of each", row, column
        )


def _is_quantity(numbers: np.ndarray, sizes: np.ndarray) -> bool:
    if np.isnan(numbers).any():
        return False
    if (numbers % 1).any():
        return len(numbers) > MAX_DECIMAL_CLASSES
    return len(numbers) > MAX_WHOLE_CLASSES and bool(np.median(sizes) < MIN_CLASS_SIZE)


def _typed_nearly_alike(classes: list[str]) -> dict[str, str]:
    """The classes that differ from an earlier one only in case or a full stop, and that one."""
    firsts: dict[str, str] = {}
    found = {c: firsts.setdefault(fold(c).removesuffix(".0").rstrip("."), c) for c in classes}
    return {name: first for name, first in found.items() if name != first}
