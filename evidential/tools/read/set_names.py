"""A heading as the name of a set: A|C, {A, C}, m(A), Θ."""

import os
import re
from collections.abc import Iterable

from evidential.errors import InputError
from evidential.tools.read.cells import spelling, tidy

PERCENT = re.compile(r"(?i)(?<!^\d)(?<!^\d\d)[ ,_]*[(\[（]?([ie]n )?([%％]|percent)[)\]）]?$|^% ")
_WHOLE_FRAME = {"Θ", "θ", "ϴ", "ϑ", "Ω", "*"}
_WRAPPED = re.compile(r"[mM] ?\((.*)\)|\{([^{}]*)\}|\(([^()]*)\)|\[([^][]*)\]")
_UNION = re.compile("[|∪｜]")
_COMMA = re.compile("[,;，、]")
_GLUE = re.compile(r"[^\w.]*|_|[ _-]\w{1,5}[ _-]|or|[uUv]|[或和与及か].?|または")


def bare_headings(header: list[str], declared: list[str]) -> list[str]:
    """The headings without a percent sign, or a word that they all share: 'mass A', 'mass A|B'."""
    names = [n if n in declared else PERCENT.sub("", n) or n for n in map(spelling, header)]
    marked = [name for name in names if name not in _WHOLE_FRAME]
    same_start = os.path.commonprefix(marked)
    same_end = os.path.commonprefix([name[::-1] for name in marked])[::-1]
    start = re.sub(r"[^\s_(:]*$", "", same_start)  # whole words only
    end = re.sub(r"^[^\s_()\[]*", "", same_end)
    bare = [name.removeprefix(start).removesuffix(end) for name in names]
    before = _hypotheses_in(names)
    if len(_hypotheses_in(bare)) < len(before) and not before <= set(declared):
        return bare
    return names


def _hypotheses_in(names: list[str]) -> set[str]:
    return set(re.split(" ?[|∪,;] ?", "|".join(names))) - _WHOLE_FRAME


def members_of(text: str, declared: list[str]) -> list[str]:
    """The hypotheses in a set's name; none stands for the whole frame."""
    if text in declared:
        return [text]
    if wrapped := _WRAPPED.fullmatch(text):
        return members_of("".join(wrapped.groups("")).strip(), declared)
    if text in ("", "∅", "Ø"):
        raise InputError("this is the empty set, or a hypothesis is missing beside a separator")
    parts = (_UNION if _UNION.search(text) else _COMMA).split(text)
    if len(parts) > 1:
        groups = [members_of(part.strip(), declared) for part in parts]
        return sum(groups, []) if all(groups) else []
    if any(text.count(left) != text.count(right) for left, right in ("()", "{}", "[]")):
        raise InputError("a bracket is not closed; write a set as A|C, or put quotes around it")
    return [] if tidy(text) in _WHOLE_FRAME else [text]


def parts_of(name: str, hypotheses: Iterable[str]) -> list[str]:
    """The other hypotheses of which a name is made, as in AB, 'A or B' and A/B; else none."""
    inside = sorted((h for h in hypotheses if h in name and h != name), key=len, reverse=True)
    if not inside:
        return []
    before, *pieces, after = re.split(f"({'|'.join(map(re.escape, inside))})", name)
    parts, glue = pieces[::2], pieces[1::2]
    if before or after or not glue or not all(map(_GLUE.fullmatch, glue)):
        return []
    if "0" in parts[1:]:  # 10 is no set of 1 and 0
        return []
    one_word = not any(glue) and any(len(part) > 1 and part[0].islower() for part in parts[1:])
    return [] if one_word else parts  # nor is catfish one of cat and fish
