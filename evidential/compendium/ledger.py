"""results/claims.csv: what its cells mean, and how it is gathered and held to what is expected."""

import operator
import re
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evidential.compendium.paths import manifest
from evidential.errors import BuildError

LEDGER = "results/claims.csv"
EXPECTED = "data/expected-verdicts.csv"
COLUMNS = [
    "id", "paper", "item", "printed", "ours", "tolerance", "verdict", "cause", "notebook",
    "as_described", "importance", "strength", "evidence",
]  # fmt: skip
VERDICTS = ("reproduced", "conditional", "consistent", "differs", "uncheckable")
IMPORTANCES = ("headline", "supporting", "detail")
STRENGTHS = ("recomputed", "draw", "printed", "echo", "threshold", "repository")
LIST = "printed"  # the one column of a list of statements

Cell = tuple[str, str]

_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FLOAT_NOISE = 1e-12
_GUARDED = ["verdict", "ours", "as_described"]
# How far a value may move on another processor: absolutely below 1, and relatively above. There a
# search or a training run can take another path from the same seed.
_DRIFT, _DRIFT_OF_A_DRAW = 1e-4, 0.02


def read_text_table(path: Path) -> pd.DataFrame:
    """A CSV file with every cell as text, so that printed digits are kept."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def claim_id(name: str, cell: Cell) -> str:
    """The ledger's id of one cell of a published file."""
    return "/".join([name, *(cell[:1] if cell[1] == LIST else cell)])


def anchor(key: str) -> str:
    """The place in its notebook at which a row is computed, as a link names it.

    >>> anchor("fusion-table14/Wine accuracy/Proposed")
    'fusion-table14_wine-accuracy_proposed'
    """
    return re.sub(r"[^a-z0-9_]+", "-", key.lower().replace("/", "_")).strip("-")


def half_unit(printed: str) -> float | None:
    """Half a unit of the last printed digit; None for anything but a number.

    >>> half_unit("0.9880"), half_unit("12"), half_unit("> 0.3")
    (5e-05, 0.5, None)
    """
    if not re.fullmatch(_NUMBER, printed):
        return None
    return float(Decimal("0.5").scaleb(int(Decimal(printed).as_tuple().exponent)))


def written(ours: Any) -> str:
    """Our value as the ledger holds it, whatever was printed."""
    if isinstance(ours, bool | np.bool_):
        return "holds" if ours else "fails"
    if isinstance(ours, Real):
        return f"{round(float(ours), 6) + 0.0:.6f}".rstrip("0").rstrip(".")
    return str(ours)


def matches(printed: str, ours: Any, tolerance: float | None) -> bool:
    """Whether ours is the printed number, lies within the printed bound, or is the same text."""
    if isinstance(ours, bool | np.bool_):
        return printed.partition(":")[0] == written(ours)
    if isinstance(ours, Real):
        if bound := re.fullmatch(rf"([<>]=?) *({_NUMBER})", printed):
            return bool(_BOUNDS[bound[1]](float(ours), float(bound[2])))
        if tolerance is not None:
            return abs(float(ours) - float(printed)) <= tolerance + _FLOAT_NOISE
    return printed == written(ours)


def counts(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How many ledger rows have each verdict, in order of first appearance."""
    flags = pd.DataFrame({verdict: rows.verdict == verdict for verdict in VERDICTS})
    return flags.groupby([rows[column] for column in by], sort=False).sum()


def published_ids(root: Path) -> set[str]:
    """The id of every printed value in data/published/."""
    ids = set()
    for name in manifest("data/published"):
        table = read_text_table(root / name)
        printed = table.set_index(table.columns[0]).stack()
        ids |= {claim_id(Path(name).stem, cell) for cell, value in printed.items() if value}
    return ids


def gather(root: Path) -> None:
    """Write the ledger from the notebooks' rows; every printed value must have exactly one."""
    parts = [root / "build" / "claims" / f"{Path(name).stem}.csv" for name in manifest("notebooks")]
    rows = pd.concat([read_text_table(part) for part in parts if part.exists()])
    for fault, ids in (
        ("are checked twice", set(rows.id[rows.id.map(anchor).duplicated()])),
        ("are checked by no notebook", published_ids(root) - set(rows.id)),
        ("differ with no cause", set(rows.id[(rows.verdict == "differs") & (rows.cause == "")])),
    ):
        if ids:
            raise BuildError(f"These printed values {fault}:\n  " + "\n  ".join(sorted(ids)))
    (root / LEDGER).parent.mkdir(exist_ok=True)
    rows.to_csv(root / LEDGER, index=False, lineterminator="\n")


def _moved(old: str, new: str, drift: float) -> bool:
    if half_unit(old) and half_unit(new):
        return abs(float(new) - float(old)) > drift * max(1, abs(float(old)))
    return old != new


def check(root: Path, strict: bool = True) -> str:
    """Report the verdicts and values that are not the expected ones; if `strict`, as an error."""
    expected, found = (read_text_table(root / f).set_index("id") for f in (EXPECTED, LEDGER))
    changes = [f"  {key}: no row" for key in expected.index.difference(found.index)]
    changes += [f"  {key}: a new row" for key in found.index.difference(expected.index)]
    for key, row in found[found.index.isin(expected.index)].iterrows():
        drift = _DRIFT_OF_A_DRAW if row.strength == "draw" else _DRIFT
        changes += [
            f"  {key}: {column} {old} -> {row[column]}"
            for column, old in expected.loc[key].items()
            if _moved(old, row[column], drift)
        ]
    if not changes:
        return f"All {len(found):,} verdicts and values in {LEDGER} are as expected."
    report = "\n".join([f"These rows differ from {EXPECTED}:", *changes])
    if strict:
        raise BuildError(
            f"{report}\nIf that is right, accept them with `make accept` "
            "(without make: `python -m evidential.compendium accept` in the compendium's folder)."
        )
    return f"{report}\nThat is no error, because the parameters are not the defaults."


def accept(root: Path) -> None:
    """Make the ledger's verdicts and values the expected ones."""
    guarded = read_text_table(root / LEDGER)[["id", *_GUARDED]]
    guarded.to_csv(root / EXPECTED, index=False, lineterminator="\n")
