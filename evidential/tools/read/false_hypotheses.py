"""Headings that would become hypotheses, but may be sets, the whole frame or nothing at all."""

import re
import unicodedata
from typing import NamedTuple

from evidential.tools.read.set_names import parts_of
from evidential.tools.read.vocabulary import EMPTY_SET, IGNORANCE, LOST_HEADING, NOTHING

# Blood groups and compass points are spelled like sets, and are none.
_NO_SETS = ({"A", "B", "AB", "O"}, {"A", "B", "AB", "0"}, {"NE", "SW"}, {"NO", "SW"}, {"NE", "SO"})
_GREEK = re.compile("(?i)alpha|beta|delta")
_LETTERS = re.compile("A?B?C?D?E?F?")
_LOOSE_UNION = re.compile(r" (?:or|u|and) | ?[+/&] ?")


class Doubt(NamedTuple):
    """Why a name may be no hypothesis."""

    cause: str
    parts: list[str] | None = None  # its members, if a declared frame would make a set of it


def doubt_about(
    name: str, hypotheses: tuple[str, ...], members: list[list[str]], massless: bool
) -> Doubt | None:
    """The doubt about a name, given every column's members. `massless`: no source backs it."""
    like_nothing = EMPTY_SET.fullmatch(name) or (massless and NOTHING.fullmatch(name))
    if like_nothing and not any(name in names and len(names) > 1 for names in members):
        return Doubt("may mean the empty set; head it Θ if it means the whole frame")
    if is_no_name(name, hypotheses):
        return Doubt("is no name; head it Θ if it means the whole frame", parts=[])
    if IGNORANCE.fullmatch(name) and [] not in members and not any(map(_GREEK.match, hypotheses)):
        return Doubt("may mean the whole frame; head it Θ if so", parts=[])
    parts = _as_a_set(name, hypotheses, members)
    if len(parts) > 1:
        return Doubt(f"looks like a set; write {'|'.join(parts)} if so", parts)
    return None


def is_no_name(name: str, hypotheses: tuple[str, ...] | list[str]) -> bool:
    """Whether a heading is only punctuation, or is what a program leaves of a lost one."""
    if set(name) == {"-"} and any(other.startswith("+") for other in hypotheses):
        return False  # a test's outcome
    signs = all(unicodedata.category(sign)[0] in "PZ" or sign in "\ufffd□" for sign in name)
    return signs or bool(LOST_HEADING.fullmatch(name))


def _as_a_set(name: str, hypotheses: tuple[str, ...], members: list[list[str]]) -> list[str]:
    """The hypotheses that a name seems to be made of."""
    parts = parts_of(name, hypotheses)
    if not parts:
        return _loose_parts(name, hypotheses)
    if "".join(parts) == name and _joined_letters_are_names(parts, hypotheses, members):
        return []
    return parts


def _loose_parts(name: str, hypotheses: tuple[str, ...]) -> list[str]:
    """The members of a set that also holds hypotheses with no column: ABC beside A and B."""
    if len(name) > 1 and all(map(_LETTERS.fullmatch, hypotheses)):
        parts = list(name)
    else:
        parts = _LOOSE_UNION.split(name)
    return parts if all(parts) and not set(parts).isdisjoint(hypotheses) else []


def _joined_letters_are_names(
    parts: list[str], hypotheses: tuple[str, ...], members: list[list[str]]
) -> bool:
    """Whether the table shows AB to be a name: by names such as II, or a set written A|B."""
    if any(part + part in hypotheses for part in parts):
        return True
    if max(map(len, members)) > 1:
        return True
    if [] in members and len(hypotheses) == 3:  # as a set, AB would be a second Θ
        return True
    return any(names <= set(hypotheses) for names in _NO_SETS)
