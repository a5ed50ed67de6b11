"""A table of alternatives: which rows are alternatives, and each criterion's settings."""

from typing import NamedTuple

import numpy as np

from evidential.tools.advice import counted, quoted
from evidential.tools.read.computed import computed_columns
from evidential.tools.read.glance import IsValue
from evidential.tools.read.grid import Suspect, Table
from evidential.tools.read.options import Names, PerName
from evidential.tools.read.orientation import refuse_transposed
from evidential.tools.read.row_names import named
from evidential.tools.read.settings import (
    Stated,
    directions,
    is_direction,
    scale_ends,
    setting_in,
    setting_rows,
    stated_costs,
)
from evidential.tools.read.strays import refuse_short, stray_rows
from evidential.tools.read.summaries import summary_rows
from evidential.tools.read.weights import Weighting, Weights, weighting


class Alternatives(NamedTuple):
    """The alternatives' cells, still unparsed, and each criterion's settings."""

    names: list[str]
    table: Table
    weights: Weighting
    cost: list[bool | None]  # None where only the ends give the direction
    ends: list[list[object]]  # the cells of the worst and the best, or none
    read: str


def lay_out(
    source: Table,
    is_value: IsValue,
    weights: Weights | None,
    cost: Names,
    worst: PerName | None,
    best: PerName | None,
) -> Alternatives:
    """Part the alternatives from the rows of settings, which the arguments override."""
    weight_row = weights if isinstance(weights, str) else ""
    all_names, whole = named(
        source,
        is_value=lambda text: is_value(text) or is_direction(text),
        setting_in=lambda cells: setting_in(cells, is_value, weight_row),
    )
    stated = Stated(weight_row, stated_costs(whole, cost), worst, best)
    rows = setting_rows(whole, all_names, stated)
    settings = {key: all_names[row] for key, row in rows.items()}
    kept = np.delete(np.arange(len(whole)), list(rows.values()))
    table, names = whole.take(kept), np.array(all_names, dtype=object)[kept].tolist()
    if not names:
        raise table.error("there are no alternatives under the header")
    refuse_transposed(table, corner=source.header[0])
    ends = scale_ends(whole, rows, stated)
    costs = list(stated.cost or directions(whole, rows.get("direction"), ends))
    watched = None if weights is not None else np.array([cost is not False for cost in costs])
    table.doubt_all(stray_rows(table, names, settings, watched))
    refuse_short(table, names)
    weighted = weighting(whole, all_names, weights, rows.get("weight"))
    return Alternatives(names, table, weighted, costs, ends, _describe(table, weighted, settings))


def _describe(table: Table, weights: Weighting, settings: dict[str, str]) -> str:
    criteria = counted(len(table.header), "criterion", "criteria")
    text = table.describe(f"{counted(len(table), 'alternative')} and {criteria}")
    text += f" The weights {weights.origin}."
    if settings.keys() - {"weight"}:
        text += f" Rows of settings: {quoted(list(settings.values()))}."
    return text


def refuse_computed(sheet: Alternatives, values: np.ndarray) -> None:
    """Refuse rows and columns that were computed from the others; `values` is NaN where blank."""
    table, names = sheet.table, sheet.names
    summaries = summary_rows(values, names)
    suspects = [Suspect(names[row], "sums up the other rows", row) for row in summaries]
    body = table
    if summaries:  # they would hide a column of places
        others = np.delete(np.arange(len(table)), summaries)
        body, values = table.take(others), values[others]
    weights = dict(zip(table.header, sheet.weights.shares, strict=True))
    columns = computed_columns(body, values, list(map(bool, sheet.cost)))
    suspects += [column for column in columns if weights[column.name]]
    table.doubt_all(suspects)
