"""Tables in LaTeX."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from evidential.tools.show.text import on_one_line

_LATEX = str.maketrans(
    {c: rf"\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[*"}  # they would be read as options of the line break before them
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escaped(value: object) -> str:
    """Text that LaTeX prints as it stands."""
    return on_one_line(value).translate(_LATEX)


def latex(table: pd.DataFrame, frame: Iterable[str] = (), **options: Any) -> str:
    r"""pandas's `to_latex` with all text escaped, `A|C` as a set, and the whole `frame` as Theta.

    >>> table = pd.DataFrame({"mass": [0.5]}, pd.Index(["R&D|50%"], name="focal set"))
    >>> latex(table).splitlines()[-3]
    '$\\{\\mbox{R\\&D}, \\mbox{50\\%}\\}$ & 0.5000 \\\\'
    """

    def as_set(name: str) -> str:
        members = ", ".join(rf"\mbox{{{escaped(member)}}}" for member in name.split("|"))
        return r"$\Theta$" if set(name.split("|")) == set(frame) else rf"$\{{{members}\}}$"

    table = pd.DataFrame(table).map(lambda cell: escaped(cell) if isinstance(cell, str) else cell)
    for k, axis in enumerate(table.axes):
        table = table.rename(as_set if axis.name == "focal set" else escaped, axis=k)
        table = table.rename_axis([name and escaped(name) for name in axis.names], axis=k)
    defaults = {"float_format": "%.4f", "na_rep": "--", "multirow": False}
    return table.to_latex(**defaults | options | {"escape": False})
