"""The headings by which a long table's problem and source are known."""

import re
from collections.abc import Sequence

from evidential.tools.read.grid import Table

PROBLEM = re.compile(r"(?i)task|item|problem")
SOURCE = re.compile(r"(?i)worker|source|sensor")
# A platform's headings count only beside a stated vote, since else they may be hypotheses.
ANY_PROBLEM = re.compile(r"(?i)(.*[\W_])?(task|item|problem|hit|unit|subject)[ _]?(ids?)?")
ANY_SOURCE = re.compile(
    r"(?i)(.*[\W_])?(worker|source|sensor|annotator|rater|judge|coder|labell?er|contributor|user|"
    r"participant|reviewer|voter)[ _]?(id|name)?"
)


def free_columns(table: Table, taken: Sequence[int | None]) -> list[int]:
    """The columns that are not taken."""
    return [j for j in range(len(table.header)) if j not in taken]


def first_headed(table: Table, headings: re.Pattern[str], free: list[int]) -> int:
    """The first free column with one of these headings, or else the first free column."""
    return next((j for j in free if headings.fullmatch(table.header[j])), free[0])
