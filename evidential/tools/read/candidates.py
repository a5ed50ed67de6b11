"""What a table's columns look like. It decides only whether to refuse, and what to advise."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from evidential.tools.read.cells import texts
from evidential.tools.read.glance import FIRST_ROWS, rough, sample
from evidential.tools.read.grid import Table

REPEATED = 0.2  # the share of rows that may repeat a key by accident
NEAR_ONE = 0.1  # how far from 1 a row may sum, and still be meant as masses

_VOTE = re.compile(r"(?i)answer|label|vote|output|result|response|class|rating|choice|judg")
_NO_VOTE = re.compile(r"(?i)gold|tru(e|th)|correct|expected|majority|consensus|^input|id$")


class Columns:
    """Questions about the columns of a table, which are given by position."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def _head(self) -> list[list[str]]:
        """The text of each column's first cells that are not empty."""
        return [list(filter(None, texts(cells[:FIRST_ROWS]))) for cells in self.table.columns]

    def _rows(self, *columns: int) -> pd.DataFrame:
        """Some columns, with text in place of any cell that cannot be compared."""
        cells = (self.table.columns[j] for j in columns)
        return pd.DataFrame(dict(enumerate(texts(c) if c.dtype == object else c for c in cells)))

    def labels(self, *columns: int) -> set[str]:
        """The texts in the first rows of some columns."""
        return {text for j in columns for text in self._head[j]}

    def shares(self, column: int, others: list[int]) -> bool:
        """Whether half or more of a column's cells hold a label that the others have too."""
        theirs = self.labels(*others)
        return 2 * sum(text in theirs for text in self._head[column]) >= len(self._head[column])

    def distinct(self, *columns: int) -> bool:
        """Whether no two rows are the same in these columns."""
        first = list(
            zip(*(texts(self.table.columns[j][:FIRST_ROWS]) for j in columns), strict=True)
        )
        return len(set(first)) == len(first) and not self._rows(*columns).duplicated().any()

    def repeat(self, *columns: int) -> bool:
        """Whether many rows repeat an earlier one in these columns."""
        return bool(self._rows(*columns).duplicated().mean() > REPEATED)

    def varies(self, column: int, *within: int) -> bool:
        """Whether a column has different cells, even among rows that are the same `within`."""
        if not within and len(self.labels(column)) > 1:
            return True
        groups = len(self._rows(*within).drop_duplicates()) if within else 1
        return len(self._rows(column, *within).drop_duplicates()) > groups

    def has_words(self, column: int) -> bool:
        """Whether a column has filled cells, and no number among them."""
        cells = sample(self.table.columns[column])
        return bool(cells) and bool(np.isnan(rough(cells)).all())

    def are_masses(self, columns: list[int]) -> bool:
        """Whether most rows sum to about 1 or 100, leaving aside columns of larger numbers."""
        numbers = np.nan_to_num([rough(self.table.columns[j][:FIRST_ROWS]) for j in columns])
        for whole in 1, 100:
            parts = numbers[np.median(numbers, axis=1) <= whole]
            near = abs(parts.sum(axis=0) / whole - 1) <= NEAR_ONE
            if parts.any(axis=1).sum() > 1 and near.mean() > 0.5:
                return True
        return False

    def raters(self, columns: list[int]) -> list[int]:
        """The columns that hold the same labels as the others, and are headed as no true answer."""
        columns = [j for j in columns if not _NO_VOTE.search(self.table.header[j])]
        return [j for j in columns if self.shares(j, [i for i in columns if i != j])]

    def sources(self, problem: int, columns: list[int]) -> list[int]:
        """The columns whose labels come back, but seldom on one problem; fewest labels first."""
        fit = [j for j in self._recurring(columns) if not self.repeat(problem, j)]
        return sorted(fit, key=lambda j: len(self._rows(j).drop_duplicates()))

    def votes(self, problem: int, source: int, columns: list[int]) -> list[int]:
        """The columns that may hold the votes, the likeliest first."""

        def unlikely(j: int) -> tuple[bool, bool, bool, float]:
            heading = self.table.header[j]
            fixed = not self.varies(j, problem) or not self.varies(j, source)
            no_vote = bool(_NO_VOTE.search(heading))
            return no_vote, not _VOTE.search(heading), fixed, -self._agreement(problem, j)

        return sorted(filter(self.varies, self._recurring(columns)), key=unlikely)

    def _recurring(self, columns: list[int]) -> list[int]:
        """The columns of words or whole numbers in which some label comes back."""
        whole = [j for j in columns if not np.nan_to_num(rough(self._head[j]) % 1).any()]
        return [j for j in whole if not self.distinct(j)]

    def _agreement(self, problem: int, column: int) -> float:
        """How much more often two rows of one problem agree in a column than any two rows."""
        rows = self._rows(problem, column)
        same, all_pairs = (n @ (n - 1) for n in (rows.value_counts(), rows[0].value_counts()))
        return same / max(all_pairs, 1) - (rows[1].value_counts(normalize=True) ** 2).sum()
