"""Tables in LaTeX."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from evidential.tools.show.text import on_one_line

if TYPE_CHECKING:
    pass

_LATEX = str.maketrans(
    {c: rf"\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[*"}  # they would be read as options of the line break before them
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def latex(table: pd.DataFrame, frame: Iterable[str] = (), *args: Any, **options: Any) -> Any:
    r"""pandas's `to_latex` with all text escaped, `A|C` as a set, and the whole `frame` as Theta.

    >>> table = pd.DataFrame({"mass": [0.5]}, pd.Index(["R&D|50%"], name="focal set"))
    >>> latex(table).splitlines()[-3]
    '$\\{\\mbox{R\\&D}, \\mbox{50\\%}\\}$ & 0.5000 \\\\'
    """

    def text(value: object) -> str:
        return on_one_line(value).translate(_LATEX)

    def as_set(name: str) -> str:
        members = ", ".join(rf"\mbox{{{text(member)}}}" for member in name.split("|"))
        return r"$\Theta$" if set(name.split("|")) == set(frame) else rf"$\{{{members}\}}$"

    table = pd.DataFrame(table).map(lambda cell: text(cell) if isinstance(cell, str) else cell)
    for k, axis in enumerate(table.axes):
        table = table.rename(as_set if axis.name == "focal set" else text, axis=k)
        table = table.rename_axis([name and text(name) for name in axis.names], axis=k)
    defaults = {"float_format": "%.4f", "na_rep": "--", "multirow": False}
    return table.to_latex(*args, **defaults | options | {"escape": False})
