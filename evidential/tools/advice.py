"""Advice in the caller's language: flags in a shell, arguments in Python and in a notebook."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import TypeAlias

MAX_LISTED = 30  # more names than this would bury the advice

Setting: TypeAlias = bool | str | float | Sequence[str | float] | Mapping[str, float]

_IN_SHELL = ContextVar("in_shell", default=False)


@contextmanager
def in_shell() -> Iterator[None]:
    """Within this block, advice is written for the command line."""
    token = _IN_SHELL.set(True)
    try:
        yield
    finally:
        _IN_SHELL.reset(token)


def either(*, shell: str, python: str) -> str:
    """The wording that suits the caller, where the two differ by more than an option."""
    return shell if _IN_SHELL.get() else python


def option(name: str, value: Setting | None = None) -> str:
    """An option as the caller would type it. `name` and `value` are those of Python.

    >>> option("ignore_rows", ["Total", 9]), option("header", False), option("keep")
    ("ignore_rows=['Total', 9]", 'header=False', 'keep=')
    >>> with in_shell():
    ...     option("ignore_rows", ["Total", 9]), option("header", False), option("keep")
    ('--ignore-rows Total,9', '--no-header', '--keep')
    """
    if not _IN_SHELL.get():
        return f"{name}=" if value is None else f"{name}={value!r}"
    flag = name.replace("_", "-")
    if value is None or value is True:
        return f"--{flag}"
    if value is False:
        return f"--no-{flag}"
    text = _as_text(value)
    joint = "=" if text.startswith("-") else " "  # or the value would pass for another flag
    return f"--{flag}{joint}{_one_word(text)}"


def quoted(names: Sequence[object]) -> str:
    """Names for a message: the first few in quotes, and a count of the others."""
    shown = ", ".join(repr(str(name)) for name in names[:MAX_LISTED])
    if len(names) > MAX_LISTED:
        return f"{shown} and {len(names) - MAX_LISTED:,} more"
    return shown


def counted(count: int, one: str, many: str = "") -> str:
    """A count and its noun."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def closest(name: str, known: Sequence[str]) -> str | None:
    """The known name that another may be a slip for."""
    by_lower_case = {other.casefold(): other for other in known}
    close = get_close_matches(name.casefold(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def nearest(name: str, known: Sequence[str]) -> str:
    """A name in quotes, with the known one that it may be a slip for.

    >>> nearest("prise", ["Price", "range"]), nearest("colour", ["Price", "range"])
    ("'prise' (did you mean 'Price'?)", "'colour'")
    """
    meant = closest(name, known)
    return repr(name) if meant is None else f"{name!r} (did you mean {meant!r}?)"


def _as_text(value: Setting) -> str:
    """A value as the command line takes it: A,B or A=1,B=2, and `none` for an empty list."""
    if isinstance(value, Mapping):
        return ",".join(f"{name}={number}" for name, number in value.items())
    if isinstance(value, str) or not isinstance(value, Sequence):
        return str(value)
    return ",".join(_list_item(str(item)) for item in value) or "none"


def _list_item(name: str) -> str:
    if "," in name or '"' in name:
        return '"' + name.replace('"', '""') + '"'
    return name


def _one_word(text: str) -> str:
    """The text as one word of a shell, which the sentence's punctuation cannot be taken to end."""
    word = shlex.quote(text)
    return f"'{word}'" if word.endswith((".", ",", ":")) else word
