"""The cells of votes and names: each holds one label, and each label has one spelling."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from evidential.errors import InputError
from evidential.tools.advice import MAX_LISTED, either, quoted
from evidential.tools.read.cells import cell_text, objects, spelling, texts, tidy
from evidential.tools.read.grid import Table
from evidential.tools.read.labels import BLANK, Labels, mixed_types

_PLAIN = re.compile(r"(?i)^(?:(\d+)\.0|\?|#?n/a|nan|null)$")  # 7.0 is 7, and the others are empty
_SEPARATOR = re.compile(r"[,;|/+&\n\t，；、]| and | or |['\"] ['\"]")  # of several labels in a cell
_WRAPPING = " []{}()'\""  # around a list and its members


def labels_of(table: Table, columns: Sequence[int]) -> Labels:
    """The cells of some columns, row by row. In a file, 7.0 is 7, and n/a or ? is empty."""
    cells = _cells(table, columns)
    if table.index is None:
        codes, written = pd.factorize(objects(texts(cells)))
        cells = objects(map(_plain, written))[codes]
    try:
        labels = Labels.of(cells)
    except TypeError:
        lists = [not isinstance(cell, Hashable) for cell in cells]
        cause = "the cell holds a list, and not one label; give each label a row of its own"
        raise _error(table, columns, f"{cause}, as table.explode does", np.argmax(lists)) from None
    labels = _without_blank(labels)
    if cause := mixed_types(labels.names):
        raise table.error(f"the labels {cause}", column=columns[0] if len(columns) == 1 else None)
    return labels


def check_spelling(table: Table, columns: Sequence[int], labels: Labels) -> None:
    """Refuse labels that differ only in letter case or a full stop, unless they are to be kept."""
    if labels.names.dtype.kind != "O" or _kept(table, columns):
        return
    firsts: dict[str, str] = {}
    slips: dict[int, tuple[str, str]] = {}
    for code, label in enumerate(map(cell_text, labels.names)):
        first = firsts.setdefault(_plain(label).casefold().rstrip("."), label)
        if first != label and not table.keeps(label):
            slips[code] = label, first
    if slips:
        shown = list(slips.values())[:MAX_LISTED]
        cause = ", and ".join(f"{label!r} differs from {first!r}" for label, first in shown)
        keep = table.keeping(label for label, _ in shown)
        advice = f"spell each label in one way, or if they do differ, give {keep}"
        message = f"{cause} only in case, spacing or a full stop; {advice}"
        raise _error(table, columns, message, np.argmax(labels.codes == min(slips)))


def check_one_each(table: Table, columns: Sequence[int], votes: Labels) -> None:
    """Refuse a vote that lists several labels, which would else become a hypothesis of its own.

    It is written as a list, or has a part that another vote has too, or its words all are votes.
    """
    if votes.names.dtype.kind != "O" or _kept(table, columns):
        return
    written = [cell_text(name) for name in votes.names]
    parts = [{part.strip(_WRAPPING) for part in _SEPARATOR.split(text)} - {""} for text in written]
    uses = Counter(part for some in parts for part in some)
    several = {}
    for code, (text, some) in enumerate(zip(written, parts, strict=True)):
        words = text.strip(_WRAPPING).split()
        listed = text.startswith(("['", '["'))
        separated = len(some) > 1 and (listed or any(uses[part] > 1 for part in some))
        spaced = len(words) > 1 and all(uses[word] for word in words)
        if (separated or spaced) and not table.keeps(text):
            several[code] = text
    if several:
        raise _several(table, columns, several, np.argmax(votes.codes == min(several)))


def _several(
    table: Table, columns: Sequence[int], cells: dict[int, str], at: np.intp
) -> InputError:
    shown = quoted(list(cells.values()))
    advice = "give each ticked label a row of its own, and the source's say is shared among them"
    advice += either(shell="", python=" (str.split and explode do that)")
    if not any(text.startswith("[") for text in cells.values()):
        keep = table.keeping(table.header[j] for j in columns)
        advice += f". Only if each cell is one label, give {keep}"
    return _error(table, columns, f"a cell seems to hold several labels: {shown}; {advice}", at)


def _cells(table: Table, columns: Sequence[int]) -> np.ndarray:
    if len(columns) == 1:
        return table.columns[columns[0]]
    return np.column_stack([table.columns[j] for j in columns]).ravel()


def _plain(text: str) -> str:
    lines = filter(None, map(spelling, tidy(text).splitlines()))
    return _PLAIN.sub(r"\1", "\n".join(lines))


def _without_blank(labels: Labels) -> Labels:
    """The labels, with the code `BLANK` in place of the empty text."""
    if labels.names.dtype.kind != "O" or "" not in labels.names:
        return labels
    codes, empty = labels.codes, labels.names.get_loc("")
    codes = np.where(codes == empty, BLANK, codes - (codes > empty))
    return Labels(codes, labels.names.delete(empty).infer_objects())


def _kept(table: Table, columns: Sequence[int]) -> bool:
    return all(table.keeps(table.header[j]) for j in columns)


def _error(table: Table, columns: Sequence[int], cause: str, at: np.intp) -> InputError:
    """The error for the cell at a position among the columns' cells, row by row."""
    row, place = divmod(int(at), len(columns))
    return table.error(cause, row, columns[place])
