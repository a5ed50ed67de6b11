"""A file's rows as a table: the titles above it, its header, and rows of the wrong length."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from evidential.errors import InputError
from evidential.tools.advice import MAX_LISTED, counted, option
from evidential.tools.read.cells import cell_text, objects
from evidential.tools.read.grid import Table
from evidential.tools.read.header import Rows, blaming_the_header, header_row
from evidential.tools.read.vocabulary import REMARKS


def from_rows(
    origin: str, rows: Rows, headed: bool | None, ignored: Collection[str], blanked: Sequence[str]
) -> Table:
    """The table under any titles. `ignored` columns need no name; `blanked` rows are left out."""
    top = header_row(rows)
    if top is None:
        advice = "part the cells with commas, semicolons, tabs or blanks"
        raise InputError(f"{origin}: it holds no table, or only one column; {advice}")
    if headed is False:
        head, start = [str(j + 1) for j in range(len(rows[top]))], top
    else:
        head, start = list(map(cell_text, rows[top])), top + 1
    table, unnamed = _table(origin, head, rows[start:], start + 1)
    if titles := sum(any(map(cell_text, row)) for row in rows[:top]):
        table = replace(table, skipped=(f"{counted(titles, 'row')} above the table",))
    table = replace(table, headed=headed, header_number=None if headed is False else top + 1)
    stated = replace(table, ignored=tuple(ignored), ignored_rows=tuple(blanked))
    with blaming_the_header(stated):
        _refuse_unnamed(stated, [j for j in unnamed if table.header[j] not in ignored])
    lengths = np.fromiter(map(len, rows), int)[table.row_numbers - 1]
    if (lengths == len(head)).all():
        return table
    if not unnamed:
        _refuse_uneven(table, rows, lengths, len(head))
    return replace(table, short_rows=_short_rows(table, rows, lengths, head))


def transposed(table: Table) -> Table:
    """The table with its rows as columns."""
    rows: Rows = [(title, *cells) for title, cells in zip(table.header, table.columns, strict=True)]
    head = ["", *table.labels] if table.labels else list(map(cell_text, rows.pop(0)))
    turned, unnamed = _table(f"{table.origin}, transposed", head, rows, first=2)
    _refuse_unnamed(turned, unnamed)
    numbers = table.row_numbers.tolist()
    short = [title for title, n in zip(head[1:], numbers, strict=True) if n in table.short_rows]
    return replace(
        turned,
        usual_decimal=table.usual_decimal,
        from_workbook=table.from_workbook,
        skipped=table.skipped,
        short_columns=short,
        transposed=True,
    )


def _table(origin: str, head: list[str], body: Rows, first: int) -> tuple[Table, list[int]]:
    """The table without empty rows and columns, and its columns that lack a name.

    The body's rows are numbered from `first`. Only the first column may go without a name; the
    others are called by their numbers.
    """
    width = max(len(head), max(map(len, body), default=0))
    cells = _padded(body, width)
    filled = cells != ""
    kept = np.flatnonzero(filled.any(axis=1))
    if not kept.size:
        raise InputError(f"{origin}: there are no rows under the header in row {first - 1}")
    titles = head + [""] * (width - len(head))
    used = [j for j, title in enumerate(titles) if title or filled[:, j].any()]
    header = [titles[used[0]], *(titles[j] or str(j + 1) for j in used[1:])]
    unnamed = [place for place, j in enumerate(used) if header[place] != titles[j]]
    return Table(origin, header, [cells[kept, j] for j in used], kept + first), unnamed


def _padded(body: Rows, width: int) -> np.ndarray:
    """(rows, width): the cells, with empty ones after the end of a row."""
    rows = (row if len(row) == width else [*row] + [""] * (width - len(row)) for row in body)
    return objects(chain.from_iterable(rows)).reshape(-1, width)


def _refuse_unnamed(table: Table, columns: list[int]) -> None:
    """Refuse cells that have no heading, as where a separator has split a cell in two."""
    if not columns:
        return
    titles = [table.header[j] for j in columns]
    row = int(np.argmax(table.columns[columns[0]] != ""))
    cause = "this column has no name"
    if len(titles) > 1:
        cause += f", nor has column {', '.join(titles[1:MAX_LISTED])}"
    remedies = ["quote a cell that holds the separator", "fill up the first row"]
    if table.header_number:
        skip = option("ignore_rows", [*table.ignored_rows, table.numbered(table.header_number)])
        remedies.append(f"if row {table.header_number} is a title, give {skip}")
    remedies.append(f"if the column holds no data, give {table.leave_out(titles)}")
    place = f"{table.place(row)}, column {titles[0]}"
    raise InputError(f"{place}: {cause}; {', or '.join(remedies)}")


def _refuse_uneven(table: Table, rows: Rows, lengths: np.ndarray, width: int) -> None:
    """Refuse rows that pass the header's end, unless all do: their values may have moved."""
    longest = lengths == lengths.max()
    if lengths.max() <= width or longest.all():
        return
    shorter = table.row_numbers[~longest]
    if all(rows[number - 1][-1] == "" for number in shorter):  # every line ends in a separator
        wrong, advice = ~longest, f"where other rows have {lengths.max()}; add the missing one"
    else:
        wrong, advice = lengths > width, f"under a header of {width}; remove the extra one"
    first, *others = np.flatnonzero(wrong)[:MAX_LISTED].tolist()
    cause = f"{lengths[first]} cells {advice}"
    raise table.error(cause + table.also(others), first)


def _short_rows(table: Table, rows: Rows, lengths: np.ndarray, head: list[str]) -> set[int]:
    """The numbers of the rows with too few cells. Remarks at the end may be left off."""
    needed = [j + 1 for j, title in enumerate(head) if title and not REMARKS.fullmatch(title)]
    short = set(table.row_numbers[lengths < max(needed, default=0)].tolist())
    shorter = table.row_numbers[lengths < min(np.median(lengths), len(head))].tolist()
    return short | {number for number in shorter if rows[number - 1][-1] == ""}
