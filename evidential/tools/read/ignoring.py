"""Leaving out the rows and the columns that the caller names."""

import re
from dataclasses import replace

import numpy as np

from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.cells import cell_text, matches, texts
from evidential.tools.read.glance import FIRST_ROWS, SAMPLE, are_whole
from evidential.tools.read.grid import Table
from evidential.tools.read.header import Rows
from evidential.tools.read.options import Names, listed
from evidential.tools.read.row_names import are_codes


def without_columns(table: Table, ignore: Names) -> Table:
    """The table without the columns of these names."""
    names = [name for name in listed(ignore, table.header) if name not in table.dropped]
    if not names:
        return table
    places = {name: matches(name, table.header) for name in names}
    if unknown := [nearest(name, table.header) for name in places if not places[name]]:
        cause = f"no column is named {' or '.join(unknown)}"
        raise table.error(f"{cause}; the columns are {quoted(table.header)}")
    columns = [j for found in places.values() for j in found]
    titles = dict.fromkeys(table.header[j] for j in columns)
    return replace(table.without(columns, "as asked"), ignored=(*table.ignored, *titles))


def row_number(name: str) -> int | None:
    """The number in '9' or 'row 9'."""
    found = re.fullmatch(r"(?:row )?([1-9]\d{0,8})", name)
    return int(found[1]) if found else None


def blanked(rows: Rows, names: list[str]) -> Rows:
    """A file's rows, with those emptied whose numbers are given: they may be above the header."""
    if not names:
        return rows
    firsts = {cell_text(row[0]) for row in rows if row}
    numbers = {row_number(name) for name in names if name not in firsts}
    return [() if number in numbers else row for number, row in enumerate(rows, 1)]


def without_rows(table: Table, ignore_rows: Names) -> Table:
    """The table without the rows that have these names or, failing that, these numbers."""
    if not listed(ignore_rows) or not table.columns:
        return table
    keys = _keys(table)
    names = [n for n in dict.fromkeys(listed(ignore_rows, keys)) if n not in table.ignored_rows]
    found = {name: _rows_called(table, name, keys) for name in names}
    _refuse_unknown(table, [name for name in names if not found[name]], keys)
    kept = np.ones(len(table), dtype=bool)
    notes = []
    for name, rows in found.items():
        kept[rows or table.row_numbers == row_number(name)] = False
        notes.append(f"row {name if rows else row_number(name)!r} (as asked)")
    return replace(
        table.take(kept),
        skipped=(*table.skipped, *notes),
        ignored_rows=(*table.ignored_rows, *names),
    )


def _keys(table: Table) -> list[str]:
    """What the rows are called: none, if the first column holds amounts."""
    if table.names:
        return texts(table.columns[table.find(table.names, "names")])
    first = table.columns[0]
    amounts = are_whole(first) and not are_codes(table.header[0], first)
    return table.labels or ([] if amounts else texts(first))


def _rows_called(table: Table, name: str, keys: list[str]) -> list[int]:
    """The rows of this name, or else those in which a column holds this word."""
    rows = matches(name, keys)
    if rows or row_number(name):
        return rows
    by_column = (matches(name, texts(cells)) for cells in table.columns)
    return next(filter(None, by_column), [])


def _refuse_unknown(table: Table, names: list[str], keys: list[str]) -> None:
    """Refuse those of the names that are not the numbers of rows either."""
    last = table.row_numbers.max(initial=0)
    if table.index is None:
        last += SAMPLE  # a file's last rows may be the ones that were blanked
    unknown = [name for name in names if (row_number(name) or np.inf) > last]
    if unknown:
        known = keys[:FIRST_ROWS] + keys[-FIRST_ROWS:]
        named = ", ".join(nearest(name, known) for name in unknown)
        cause = f"{option('ignore_rows')} names {named}, but no row has that name or number"
        raise table.error(cause)
