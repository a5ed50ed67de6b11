"""An option that gives a value for each of some rows or columns."""

from collections.abc import Iterable, Sequence

from evidential.tools.advice import nearest, option, quoted
from evidential.tools.read.cells import cell_text, matches
from evidential.tools.read.grid import Table
from evidential.tools.read.options import PerName, pairs


def by_name(table: Table, given: PerName, names: Sequence[str], setting: str) -> dict[int, object]:
    """The values of the option `setting` by position in `names`, from a mapping, list or text."""
    if isinstance(given, str):
        given = pairs(given, setting)
    if hasattr(given, "items"):  # a mapping, or a Series
        keys = [cell_text(name) for name, _ in given.items()]
        places = places_of(table, keys, names, setting)
        return {place: value for place, (_, value) in zip(places, given.items(), strict=True)}
    values = list(given) if isinstance(given, Iterable) else [given]
    if len(values) != len(names) or isinstance(given, set):
        raise table.error(f"{option(setting)} must give a number for each of {quoted(names)}")
    return dict(enumerate(values))


def places_of(table: Table, given: list[str], names: Sequence[str], setting: str) -> list[int]:
    """Where each name that the option `setting` gives stands among `names`."""
    exact = {name: [place] for place, name in enumerate(names)}
    found = [exact.get(name) or matches(name, names) for name in given]
    if unknown := [name for name, places in zip(given, found, strict=True) if len(places) != 1]:
        raise table.error(_unknown(table, unknown, names, setting))
    places = [place for (place,) in found]
    if len(set(places)) < len(places):
        twice = [names[place] for place in sorted(set(places)) if places.count(place) > 1]
        raise table.error(f"{option(setting)} names {quoted(twice)} twice")
    return places


def _unknown(table: Table, unknown: list[str], names: Sequence[str], setting: str) -> str:
    slips = ", ".join(nearest(name, names) for name in unknown)
    cause = f"{option(setting)} names {slips}, but there are only {quoted(names)}"
    left_out = [name for name in unknown if name in table.dropped and name not in table.ignored]
    if left_out:
        cause += f"; {quoted(left_out)} was left out, unless you give {table.keeping(left_out)}"
    return cause
