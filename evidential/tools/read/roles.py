"""Which columns of a table hold the problem, the source and the votes."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from evidential.errors import InputError
from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.candidates import Columns
from evidential.tools.read.cells import cell_text, matches
from evidential.tools.read.grid import Table
from evidential.tools.read.options import Names, listed
from evidential.tools.read.vocabulary import REMARKS

_PROBLEM = re.compile(r"(?i)task|item|problem")
_SOURCE = re.compile(r"(?i)worker|source|sensor")
# A platform's headings count only beside a stated vote, since else they may be hypotheses.
_ANY_PROBLEM = re.compile(r"(?i)(.*[\W_])?(task|item|problem|hit|unit|subject)[ _]?(ids?)?")
_ANY_SOURCE = re.compile(
    r"(?i)(.*[\W_])?(worker|source|sensor|annotator|rater|judge|coder|labell?er|contributor|user|"
    r"participant|reviewer|voter)[ _]?(id|name)?"
)
MAX_OFFERED = 4  # columns that a message offers for one role


class Roles(NamedTuple):
    """The columns' positions."""

    problem: int | None  # None if each row is a problem
    source: int | None  # None if each column of votes is a source
    votes: list[int]  # none if the other columns hold masses

    def in_words(self, table: Table) -> str:
        """The roles, for the line that says what was read."""
        header = table.header
        problem = "a problem in each row"
        if self.problem is not None:
            problem = f"the problem in column {header[self.problem]!r}"
        if self.source is None:
            return f"{problem} and the sources {quoted([header[j] for j in self.votes])}"
        return f"{problem} and the source in {header[self.source]!r}"


def roles_of(table: Table, by: Hashable, vote: Names) -> tuple[Table, Roles]:
    """The table with only the columns that have a role, and their roles."""
    voted = list(dict.fromkeys(listed(vote, table.header)))
    if not voted:
        remarks = [name for name in table.header[3:] if REMARKS.fullmatch(name)]
        remarks = [
            name for name in remarks if not table.keeps(name) and name not in (by, table.names)
        ]
        table = table.without([table.find(name) for name in remarks], "remarks")
        return table, _unstated(table, _stated(table, by, []))
    problem, source, votes = _stated(table, by, voted)
    if len(votes) > 1:
        roles = _sheet(table, problem, source, votes)
    else:
        roles = _long(table, problem, source, votes[0])
    used = sorted({roles.problem, roles.source, *votes} - {None})
    table = table.without([j for j in range(len(table.header)) if j not in used], "not needed")
    problem, source = (None if j is None else used.index(j) for j in roles[:2])
    return table, Roles(problem, source, [used.index(j) for j in votes])


def _stated(table: Table, by: Hashable, voted: list[str]) -> Roles:
    """The columns that the options name. All that are not there are refused at once."""
    problem = None if by is None else cell_text(by)
    source = table.names if isinstance(table.names, str) else None
    names = [name for name in (problem, source, *voted) if name is not None]
    lost = [name for name in names if len(matches(name, table.header)) != 1]
    if len(lost) > 1 or (len(voted) > 1 and set(lost) & set(voted)):
        unused = [title for title in table.header if title not in names]
        shown = " or ".join(nearest(name, unused) for name in lost)
        raise table.error(f"no column is named {shown}; the columns are {quoted(table.header)}")
    roles = Roles(
        None if problem is None else table.find(problem, "by"),
        None if source is None else table.find(source, "names"),
        [table.find(name, "vote") for name in voted],
    )
    if len(set(map(table.find, names))) < len(names):
        options = f"{option('by')}, {option('names')} and {option('vote')}"
        raise table.error(f"{options} must name different columns")
    return roles


def _sheet(table: Table, problem: int | None, source: int | None, votes: list[int]) -> Roles:
    """With a column for each source: the problem is stated, in the index, or in a column beside."""
    if source is not None:
        one = option("vote", table.header[votes[0]])
        cause = f"several columns of votes are each a source, and so is {table.header[source]!r}"
        raise table.error(f"{cause}; take one question at a time with {one}, or give no names")
    free = _free(table, votes)
    if problem is None and free and not table.labels:
        problem = _headed(table, _ANY_PROBLEM, free)
        if not Columns(table).distinct(problem):
            raise table.error(f"name the column of the problems with {option('by')}")
    return Roles(problem, None, votes)


def _long(table: Table, problem: int | None, source: int | None, vote: int) -> Roles:
    """With one column of votes: the other two are stated, known by their headings, or the first."""
    if len(table.header) < 3:
        raise _too_few(table)
    if problem is None:
        free = _free(table, [source, vote])
        problem = _headed(table, _ANY_PROBLEM, free)
    if source is None:
        source = _source(table, problem, _free(table, [problem, vote]))
    return Roles(problem, source, [vote])


def _source(table: Table, problem: int, free: list[int]) -> int:
    """The column of sources: the one that is so headed, or else the first, if it looks like it."""
    source = _headed(table, _ANY_SOURCE, free)
    if len(free) == 1 or _ANY_SOURCE.fullmatch(table.header[source]):
        return source
    if (offered := Columns(table).sources(problem, free))[:1] == [source]:
        return source
    advice = _choices("names", table, offered)
    raise table.error(f"no heading says which column names the sources; give {advice}")


def _unstated(table: Table, stated: Roles) -> Roles:
    """With no column of votes stated: beside the problem and the source stand votes, or masses."""
    if len(table.header) < 3:
        raise _too_few(table)
    problem, source, _ = stated
    if problem is None:
        problem = _headed(table, _PROBLEM, _free(table, [source]))
    if source is None:
        source = _headed(table, _SOURCE, _free(table, [problem]))
    rest, columns = _free(table, [problem, source]), Columns(table)
    if stated.source is None and _is_sheet(columns, problem, source, rest):
        _refuse_sheet(columns, problem, source, stated.problem is not None)
    if len(rest) == 1:
        if stated.source is None:
            _refuse_swap(columns, problem, source, rest[0])
        return Roles(problem, source, rest)
    _check_masses(columns, problem, stated.source, rest)
    return Roles(problem, source, [])


def _check_masses(columns: Columns, problem: int, source: int | None, rest: list[int]) -> None:
    """Refuse the `rest` of the columns, unless they can be masses."""
    table = columns.table
    if not columns.are_masses(rest):
        _offer_votes(columns, problem, source)
    if words := [table.header[j] for j in rest if columns.has_words(j)]:
        cause = f"these columns hold words, not masses: {quoted(words)}"
        advice = f"{table.leave_out(words)}, or name one that holds votes with {option('vote')}"
        raise table.error(f"{cause}; leave them out with {advice}")


def _is_sheet(columns: Columns, problem: int, source: int, rest: list[int]) -> bool:
    """Whether the would-be sources may be votes, as where each source has a column."""
    like_votes = columns.shares(source, rest)
    headed = _SOURCE.fullmatch(columns.table.header[source])
    if headed and not (like_votes and columns.varies(source)):
        return False
    if columns.distinct(problem):
        return like_votes or columns.varies(source)
    if len(rest) > 1 and columns.repeat(problem) and not columns.shares(problem, [source, *rest]):
        return False  # masses, or a platform's export
    return like_votes and not _numbered(columns, problem, source, rest)


def _refuse_sheet(columns: Columns, problem: int, source: int, stated: bool) -> None:
    """Refuse a table in which several columns hold the same labels. The problem's may be one."""
    table, others = columns.table, _free(columns.table, [problem])
    own_labels = columns.labels(problem) - columns.labels(*others)
    names_rows = stated or (own_labels and columns.distinct(problem))
    raters = columns.raters(others if names_rows else _free(table, []))
    if len(others) == 2 and names_rows and columns.labels(others[0]) & columns.labels(others[1]):
        raters = others  # two sources need not share many labels
    if len(raters) > 1:
        vote = option("vote", [table.header[j] for j in raters])
        names = option("names", table.header[source])
        advice = f"give {vote}, or if this column does name the sources, {names}"
        cause = "there seems to be a column of votes for each source"
        raise table.error(f"{cause}; {advice}", column=source)


def _refuse_swap(columns: Columns, problem: int, source: int, vote: int) -> None:
    """Refuse three columns of which the last fits as the source, and the would-be one does not."""
    table = columns.table
    if _SOURCE.fullmatch(table.header[source]):
        return
    if columns.repeat(problem, source) and columns.distinct(problem, vote):
        likely, usual = (option("names", table.header[j]) for j in (vote, source))
        advice = f"give {likely}, or if it holds the votes, {usual}"
        raise table.error(f"this column seems to name the sources; {advice}", column=vote)


def _numbered(columns: Columns, problem: int, source: int, rest: list[int]) -> bool:
    """Whether the sources are numbers that merely coincide with numbered votes."""
    if columns.has_words(source):
        return False
    if _SOURCE.fullmatch(columns.table.header[source]):
        return True
    more_problems = not columns.labels(problem) <= columns.labels(*rest)
    return more_problems and not columns.repeat(problem, source)


def _offer_votes(columns: Columns, problem: int, source: int | None) -> None:
    """Refuse a table of many columns of which some may hold the votes, and offer the likeliest."""
    table, also = columns.table, ""
    if source is None:
        free = _free(table, [problem])
        source = _headed(table, _ANY_SOURCE, free, [*columns.sources(problem, free), *free][0])
        also = f"{option('names', table.header[source])} and "
    if offered := columns.votes(problem, source, _free(table, [problem, source])):
        cause = f"there are {len(table.header)} columns, and nothing says which holds the votes"
        raise table.error(f"{cause}; give {also}{_choices('vote', table, offered)}")


def _choices(name: str, table: Table, offered: list[int]) -> str:
    """An option with the likeliest column, and the next likeliest by name."""
    if not offered:
        return option(name)
    first, *others = (table.header[j] for j in offered[:MAX_OFFERED])
    return option(name, first) + (f" (less likely: {quoted(others)})" if others else "")


def _free(table: Table, taken: Sequence[int | None]) -> list[int]:
    return [j for j in range(len(table.header)) if j not in taken]


def _headed(
    table: Table, headings: re.Pattern[str], free: list[int], other: int | None = None
) -> int:
    """The first free column with one of these headings, or else the `other`, or the first."""
    default = free[0] if other is None else other
    return next((j for j in free if headings.fullmatch(table.header[j])), default)


def _too_few(table: Table) -> InputError:
    return table.error("expected columns for the problem, the source, and its vote or masses")
