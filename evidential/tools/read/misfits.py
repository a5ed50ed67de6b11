"""Tables that would be misread as one report a row, and the options that settle each."""

from evidential.tools.advice import option, quoted
from evidential.tools.read.candidates import Columns
from evidential.tools.read.grid import Table
from evidential.tools.read.headings import ANY_SOURCE, SOURCE, free_columns

MAX_OFFERED = 4  # columns that a message offers for one role


def source_beside(columns: Columns, problem: int, vote: int) -> int:
    """The column of sources: one that is so headed, or else the first, if it looks like it."""
    table, free = columns.table, free_columns(columns.table, [problem, vote])
    if (source := _headed_source(columns, problem, free)) is not None:
        return source
    if columns.distinct(problem):
        _refuse_sheet(columns, problem, free[0], stated=True)
    if len(free) == 1 or (offered := columns.sources(problem, free))[:1] == free[:1]:
        return free[0]
    advice = _choices("names", table, offered)
    raise table.error(f"no heading says which column names the sources; give {advice}")


def _headed_source(columns: Columns, problem: int, free: list[int]) -> int | None:
    """Of the columns that are headed as sources, the first that seldom repeats on a problem."""
    headed = [j for j in free if ANY_SOURCE.fullmatch(columns.table.header[j])]
    return min(headed, key=lambda j: columns.repeat(problem, j), default=None)


def check_source(columns: Columns, problem: int, source: int, stated: bool) -> None:
    """Refuse a would-be source that holds votes. `stated` says that the problem's column is."""
    rest = free_columns(columns.table, [problem, source])
    if _is_sheet(columns, problem, source, rest):
        _refuse_sheet(columns, problem, source, stated)
    if len(rest) == 1:
        _refuse_swap(columns, problem, source, rest[0])


def check_masses(columns: Columns, problem: int, source: int | None, rest: list[int]) -> None:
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
    headed = SOURCE.fullmatch(columns.table.header[source])
    if headed and not (like_votes and columns.varies(source)):
        return False
    if columns.distinct(problem):
        return like_votes or columns.varies(source)
    if len(rest) > 1 and columns.repeat(problem) and not columns.shares(problem, [source, *rest]):
        return False  # masses, or a platform's export
    return like_votes and not _numbered(columns, problem, source, rest)


def _numbered(columns: Columns, problem: int, source: int, rest: list[int]) -> bool:
    """Whether the sources are numbers that merely coincide with numbered votes."""
    if columns.has_words(source):
        return False
    if SOURCE.fullmatch(columns.table.header[source]):
        return True
    more_problems = not columns.labels(problem) <= columns.labels(*rest)
    return more_problems and not columns.repeat(problem, source)


def _refuse_sheet(columns: Columns, problem: int, source: int, stated: bool) -> None:
    """Refuse a table in which several columns hold the same labels. The problem's may be one."""
    table, others = columns.table, free_columns(columns.table, [problem])
    own_labels = columns.labels(problem) - columns.labels(*others)
    names_rows = stated or (own_labels and columns.distinct(problem))
    raters = columns.raters(others if names_rows else free_columns(table, []))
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
    if SOURCE.fullmatch(table.header[source]):
        return
    if columns.repeat(problem, source) and columns.distinct(problem, vote):
        likely, usual = (option("names", table.header[j]) for j in (vote, source))
        advice = f"give {likely}, or if it holds the votes, {usual}"
        raise table.error(f"this column seems to name the sources; {advice}", column=vote)


def _offer_votes(columns: Columns, problem: int, source: int | None) -> None:
    """Refuse a table of many columns of which some may hold the votes, and offer the likeliest."""
    table, also = columns.table, ""
    if source is None:
        free = free_columns(table, [problem])
        source = _headed_source(columns, problem, free)
        if source is None:
            source = [*columns.sources(problem, free), *free][0]
        also = f"{option('names', table.header[source])} and "
    if offered := columns.votes(problem, source, free_columns(table, [problem, source])):
        cause = f"there are {len(table.header)} columns, and nothing says which holds the votes"
        raise table.error(f"{cause}; give {also}{_choices('vote', table, offered)}")


def _choices(name: str, table: Table, offered: list[int]) -> str:
    """An option with the likeliest column, and the next likeliest by name."""
    if not offered:
        return option(name)
    first, *others = (table.header[j] for j in offered[:MAX_OFFERED])
    return option(name, first) + (f" (less likely: {quoted(others)})" if others else "")
