"""A DataFrame as a table."""

import numpy as np
import pandas as pd

from evidential.tools.read.cells import cell_text, objects
from evidential.tools.read.grid import Table


def from_frame(frame: pd.DataFrame) -> Table:
    """The frame's cells as they are: numbers stay numbers, and objects objects."""
    header = list(map(cell_text, frame.columns))
    columns = [_cells(column) for _, column in frame.items()]
    numbers = np.arange(1, len(frame) + 1)
    return Table("the DataFrame", header, columns, numbers, index=_labels(frame.index))


def _labels(index: pd.Index) -> np.ndarray:
    """The index as objects if it names the rows, and as integers if it only counts them."""
    labels = _cells(index.to_series())
    if index.nlevels > 1:
        return objects(" ".join(map(cell_text, label)) for label in labels)
    if index.name is not None or labels.dtype.kind == "f":
        return labels.astype(object)
    return labels


def _cells(column: pd.Series) -> np.ndarray:
    if column.dtype.kind not in "iuf":
        return np.where(column.isna(), "", objects(column.tolist()))
    return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
