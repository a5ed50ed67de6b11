"""Which columns of a table hold the problem, the source and the votes."""

from collections.abc import Hashable
from typing import NamedTuple

from evidential.errors import InputError
from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.candidates import Columns
from evidential.tools.read.cells import cell_text, matches
from evidential.tools.read.grid import Table
from evidential.tools.read.headings import ANY_PROBLEM, PROBLEM, SOURCE, first_headed, free_columns
from evidential.tools.read.misfits import check_masses, check_source, source_beside
from evidential.tools.read.options import Names, listed
from evidential.tools.read.vocabulary import REMARKS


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
        table = _without_remarks(table, by)
        return table, _unstated(table, _stated(table, by, []))
    problem, source, votes = _stated(table, by, voted)
    if len(votes) > 1:
        roles = _sheet(table, problem, source, votes)
    else:
        roles = _long(table, problem, source, votes[0])
    used = sorted(j for j in (roles.problem, roles.source, *votes) if j is not None)
    table = table.without([j for j in range(len(table.header)) if j not in used], "not needed")
    problem, source = (None if j is None else used.index(j) for j in roles[:2])
    return table, Roles(problem, source, [used.index(j) for j in votes])


def _without_remarks(table: Table, by: Hashable) -> Table:
    """The table without those columns after the third that are headed as notes."""
    remarks = [name for name in table.header[3:] if REMARKS.fullmatch(name)]
    unasked = [name for name in remarks if not table.keeps(name) and name not in (by, table.names)]
    return table.without([table.find(name) for name in unasked], "remarks")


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
    free = free_columns(table, votes)
    if problem is None and free and not table.labels:
        problem = first_headed(table, ANY_PROBLEM, free)
        if not Columns(table).distinct(problem):
            raise table.error(f"name the column of the problems with {option('by')}")
    return Roles(problem, None, votes)


def _long(table: Table, problem: int | None, source: int | None, vote: int) -> Roles:
    """With one column of votes: the other two are stated, known by their headings, or the first."""
    if len(table.header) < 3:
        raise _too_few(table)
    if problem is None:
        free = free_columns(table, [source, vote])
        problem = first_headed(table, ANY_PROBLEM, free)
    if source is None:
        source = source_beside(Columns(table), problem, vote)
    return Roles(problem, source, [vote])


def _unstated(table: Table, stated: Roles) -> Roles:
    """With no column of votes stated: beside the problem and the source stand votes, or masses."""
    if len(table.header) < 3:
        raise _too_few(table)
    problem, source, _ = stated
    if problem is None:
        problem = first_headed(table, PROBLEM, free_columns(table, [source]))
    if source is None:
        source = first_headed(table, SOURCE, free_columns(table, [problem]))
    rest, columns = free_columns(table, [problem, source]), Columns(table)
    if stated.source is None:
        check_source(columns, problem, source, stated.problem is not None)
    if len(rest) == 1:
        return Roles(problem, source, rest)
    check_masses(columns, problem, stated.source, rest)
    return Roles(problem, source, [])


def _too_few(table: Table) -> InputError:
    return table.error("expected columns for the problem, the source, and its vote or masses")
