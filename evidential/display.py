"""How a result shows itself in a notebook, in a terminal, in LaTeX and as a figure."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_ROWS = 20

# seaborn's palette for colour-blind readers
PALETTE = [
    "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc",
    "#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9",
]  # fmt: skip

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    "figure.titlesize": 11,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 110,
    "svg.fonttype": "none",
    "svg.hashsalt": "evidential",  # the same ids in every run
}

# matplotlib's own font lacks these scripts; each is used for names if the system has it.
_EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_LATEX = str.maketrans(
    {c: rf"\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[*"}  # they would be read as options of the line break before them
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _visible(value: object) -> str:
    """Text without the control characters that would steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def on_one_line(value: object) -> str:
    """Text with a space for each control character."""
    return "".join(c if c.isprintable() else " " for c in str(value))


def without_mathematics(html: str) -> str:
    """Jupyter looks for mathematics in HTML too; a dollar sign in its own element starts none."""
    return html.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def listing(items: Sequence[Any], most: int = 6, word: str = "and") -> str:
    """Names as a phrase.

    >>> listing(["a", "b", "c"]), listing(["a", "b", "c", "d"], most=3)
    ('a, b and c', 'a, b and 2 others')
    """
    names = list(map(str, items[:most]))
    if len(items) > most:
        names[-1] = f"{len(items) - most + 1:,} others"
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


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


def _cell(value: object) -> str:
    if isinstance(value, float):
        if value != value:
            return ""
        return f"{value:.4f}" if value == 0 or 5e-5 <= abs(value) < 1e9 else f"{value:.2e}"
    return "" if value is None or value is pd.NA else _visible(value)


def _shown(title: str, table: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """A table's title and first rows, as text."""
    if len(table) > MAX_ROWS:
        title += f" (first {MAX_ROWS} of {len(table):,})"
    text = table.head(MAX_ROWS).astype(object).map(_cell).rename(index=_visible, columns=_visible)
    return _visible(title), text.rename_axis(index=lambda name: name and _visible(name))


class Report(ABC):
    """A result that explains itself with a headline and a few tables. Names stay text."""

    @abstractmethod
    def headline(self) -> str:
        """The outcome, in a few lines."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Whole tables by title, the main one first."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values, for JSON."""
        fields = {name: v for name, v in vars(self).items() if not name.startswith("_")}
        return {name: v.to_dict() if isinstance(v, pd.Series) else v for name, v in fields.items()}

    def to_latex(self) -> str:
        """The tables in LaTeX."""
        return "\n".join(map(latex, self.tables().values()))

    def __repr__(self) -> str:
        parts = ["\n".join(map(_visible, self.headline().split("\n")))]
        with pd.option_context("display.unicode.east_asian_width", True):
            for title, table in (_shown(*item) for item in self.tables().items()):
                parts.append(f"{title}\n{table.to_string()}")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(_visible(line))}</p>" for line in self.headline().split("\n")]
        for title, table in (_shown(*item) for item in self.tables().items()):
            with pd.option_context("display.max_colwidth", None):
                parts.append(f"<p><strong>{escape(title)}</strong></p>{table.to_html(border=0)}")
        body = without_mathematics("".join(parts))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


@contextmanager
def figure(width: float, height: float) -> Iterator["Figure"]:
    """A figure to draw on in our style. pyplot forgets it, so a notebook shows it only once."""
    import matplotlib.pyplot as plt  # slow to import, and most commands draw nothing
    from matplotlib import font_manager

    # A notebook turns its plots on with pyplot's first figure, and a style context would undo that.
    plt.close(plt.figure())
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _EAST_ASIAN_FONTS if name in installed)]
    with plt.style.context({**STYLE, "font.family": fonts}):
        picture = plt.figure(figsize=(width, height))
        plt.close(picture)
        yield picture


def plain(text: object, width: int = 40) -> str:
    """A user's text as a label: on one line, shortened in the middle, and never mathematics."""
    line = on_one_line(text)
    if len(line) > width:
        line = line[: width // 2] + "…" + line[-((width - 1) // 2) :]
    return line.replace("$", r"\$")


def grid(axes: "Axes", shade: pd.DataFrame, text: pd.DataFrame) -> None:
    """A table whose cells are darker as `shade` goes from 0 to 1."""
    axes.imshow(shade.to_numpy(float), cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for (row, column), words in np.ndenumerate(text.to_numpy()):
        colour = "white" if shade.iat[row, column] > 0.65 else "black"
        axes.text(column, row, words, ha="center", va="center", color=colour, size=8)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def labels(names: pd.Index, width: int = 30) -> list[str]:
    """Shortened names. Those that shortening makes alike are numbered."""
    short = [plain(name, width) for name in names]
    return [
        f"{label} [{short[: place + 1].count(label)}]" if short.count(label) > 1 else label
        for place, label in enumerate(short)
    ]
