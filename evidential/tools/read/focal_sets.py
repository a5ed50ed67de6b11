"""The frame of a table of masses, and the focal set that each of its columns names."""

from evidential.errors import InputError
from evidential.tools.advice import MAX_LISTED, nearest, option, quoted
from evidential.tools.read.cells import fold, spelling
from evidential.tools.read.false_hypotheses import Doubt, doubt_about, is_no_name
from evidential.tools.read.faults import read_columns
from evidential.tools.read.grid import Table
from evidential.tools.read.options import Names, listed
from evidential.tools.read.set_names import bare_headings, members_of, parts_of
from evidential.tools.read.vocabulary import IGNORANCE


def focal_sets(
    table: Table, frame: Names, massless: list[int]
) -> tuple[tuple[str, ...], list[int]]:
    """The frame (as declared, then sorted), and the bit mask of the set that each column names.

    In the `massless` columns, every source has 0.
    """
    declared = _declared(frame)
    members = _members(table, declared, massless)
    complete = not _named(members).isdisjoint(declared)
    if complete:
        members = [_within(names, declared) for names in members]
    others = sorted(_named(members) - set(declared))
    hypotheses = (*declared, *others)
    doubts = _doubts(table, declared, hypotheses, members, massless)
    if complete:
        doubts = {name: doubts.get(name) or _undeclared(name, declared) for name in others}
    if doubts:
        raise _refusal(table, doubts, hypotheses, members, massless)
    if len(hypotheses) < 2:
        only = f"only {hypotheses[0]!r}" if hypotheses else "no hypothesis"
        raise table.error(f"the frame has {only}; declare the others with {option('frame')}")
    return hypotheses, _masks(members, hypotheses)


def _named(members: list[list[str]]) -> set[str]:
    return {name for names in members for name in names}


def _masks(members: list[list[str]], hypotheses: tuple[str, ...]) -> list[int]:
    bits = {name: 1 << position for position, name in enumerate(hypotheses)}
    return [sum(bits[name] for name in set(names or hypotheses)) for names in members]


def _declared(frame: Names) -> list[str]:
    names = list(map(spelling, listed(frame)))
    for place, name in enumerate(names):
        if name in ("", "Θ", "*") or "|" in name or name in names[:place]:
            raise InputError(f"frame: {name!r} is named twice, or cannot name a hypothesis")
    return sorted(names) if isinstance(frame, set | frozenset) else names


def _members(table: Table, declared: list[str], massless: list[int]) -> list[list[str]]:
    """The hypotheses in each column's heading; none stands for the whole frame."""
    headings = bare_headings(table.header, declared)

    def read(column: int) -> list[str]:
        try:
            return members_of(headings[column], declared)
        except InputError as error:
            cause = str(error)
        if column in massless:
            cause += f"; it has no mass, and {table.leave_out([table.header[column]])} drops it"
        raise table.error(cause, column=column)

    return read_columns(table, read)


def _within(names: list[str], frame: list[str]) -> list[str]:
    """Given the complete frame, AB can only be a set, and 'unknown' the whole frame."""
    members = []
    for name in names:
        if name in frame:
            members.append(name)
        elif IGNORANCE.fullmatch(name) or is_no_name(name, frame):
            return []
        else:
            members += parts_of(name, frame) or [name]
    return members


def _doubts(
    table: Table,
    declared: list[str],
    hypotheses: tuple[str, ...],
    members: list[list[str]],
    massless: list[int],
) -> dict[str, Doubt]:
    """The doubts about the hypotheses that are neither declared nor stated to be data."""
    first_spelling = {_squeezed(name): name for name in reversed(hypotheses)}
    unbacked = [members[column] for column in massless]
    doubts = {}
    for name in hypotheses[len(declared) :]:
        twin = first_spelling[_squeezed(name)]
        if table.keeps(name):
            continue
        if twin != name:
            cause = f"and {twin!r} differ only in letter case or spacing; spell them alike"
            doubts[name] = Doubt(cause)
        elif doubt := doubt_about(name, hypotheses, members, [name] in unbacked):
            doubts[name] = doubt
    return doubts


def _squeezed(name: str) -> str:
    return fold(name).replace(" ", "")


def _undeclared(name: str, declared: list[str]) -> Doubt:
    hint = nearest(name, declared).removeprefix(repr(name))
    return Doubt(f"is not in the declared frame {quoted(declared)}{hint}; correct it")


def _refusal(
    table: Table,
    doubts: dict[str, Doubt],
    hypotheses: tuple[str, ...],
    members: list[list[str]],
    massless: list[int],
) -> InputError:
    """One error for all the doubts, with the options that settle them one way or the other."""
    causes = [f"{name!r} {doubt.cause}" for name, doubt in doubts.items()][:MAX_LISTED]
    first = next(j for j, names in enumerate(members) if not doubts.keys().isdisjoint(names))
    alone = {members[j][0]: table.header[j] for j in massless if len(members[j]) == 1}
    remedies = ["; ".join(causes)]
    if options := _as_no_hypotheses(table, doubts, hypotheses, alone):
        remedies.append(f"give {' and '.join(options)}")
    remedies.append(f"if each is a hypothesis, give {option('frame', list(hypotheses))}")
    return table.error(", or ".join(remedies), column=first)


def _as_no_hypotheses(
    table: Table, doubts: dict[str, Doubt], hypotheses: tuple[str, ...], massless: dict[str, str]
) -> list[str]:
    """The options that drop the doubted names that have no mass, and make sets of the others.

    `massless` has the headings of the columns without mass, by the one name in each.
    """
    idle = [name for name, doubt in doubts.items() if name in massless and not doubt.parts]
    options = [table.leave_out([massless[name] for name in idle])] if idle else []
    sets = [doubt.parts for name, doubt in doubts.items() if name not in idle]
    if sets and None not in sets:
        frame = set(hypotheses).union(*filter(None, sets)) - doubts.keys()
        options.append(option("frame", sorted(frame)))
    return options
