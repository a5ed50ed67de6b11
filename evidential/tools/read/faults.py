"""The faults of all of a table's columns in one message."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from evidential.errors import InputError, LimitError
from evidential.tools.advice import MAX_LISTED
from evidential.tools.read.grid import CellError, Table

Read = TypeVar("Read")


def read_columns(
    table: Table, read: Callable[[int], Read], columns: Iterable[int] | None = None
) -> list[Read]:
    """What `read` makes of each column, or one refusal for all the columns that it refuses."""
    results = []
    errors: dict[int, InputError] = {}
    for column in range(len(table.header)) if columns is None else columns:
        try:
            results.append(read(column))
        except LimitError:
            raise
        except InputError as error:
            errors[column] = error
    if not errors:
        return results
    first, *others = map(str, list(errors.values())[:MAX_LISTED])
    sentences = [first, *(f"In {other.removeprefix(f'{table.origin}, ')}" for other in others)]
    if wrong_cells := {j: error for j, error in errors.items() if isinstance(error, CellError)}:
        sentences.append(_advice(table, wrong_cells))
    raise InputError(". ".join(sentences))


def _advice(table: Table, errors: dict[int, CellError]) -> str:
    """Correcting the cells comes first; leaving out their rows or columns loses data."""
    counts = Counter(row for error in errors.values() for row in error.rows[:MAX_LISTED])
    remedies = ["Correct the cell" if counts.total() == 1 else "Correct these cells"]
    spoilt = [row for row, count in counts.items() if count == sum(map(bool, table.row(row)))]
    if 0 < len(spoilt) < len(table):
        leave = table.leave_out(rows=sorted(spoilt))
        remedies.append(f"if such a row holds no data, give {leave}")
    if len(errors) < len(table.header):
        leave = table.leave_out([table.header[j] for j in errors])
        remedies.append(f"if such a column holds no data, give {leave}")
    return ", or ".join(remedies)
