"""Laying the compendium out in a folder, or bringing one up to date, and running it there."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from evidential.compendium import ledger
from evidential.compendium.paths import REPORT, manifest, shipped
from evidential.compendium.run import INJECTED, run
from evidential.errors import InputError

RECORD = ".evidential.json"  # the fingerprint of each file as it was laid out
FIRST_RELEASE = Path(__file__).with_name("first-release.json")  # which left no record
_WRITTEN_BY_A_RUN = ("evidential", "kernelspec", "language_info")


def fingerprint(path: Path) -> str:
    """A digest of what a reader can edit: a file's bytes, or a notebook without its outputs."""
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        try:
            notebook = json.loads(content)
            cells = [
                [c["cell_type"], "".join(c["source"]), c["metadata"], c.get("attachments")]
                for c in notebook["cells"]
                if INJECTED not in c["metadata"].get("tags", [])
            ]
            notes = {k: v for k, v in notebook["metadata"].items() if k not in _WRITTEN_BY_A_RUN}
        except (ValueError, KeyError, TypeError):
            return "not a notebook"
        content = json.dumps([cells, notes], sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:16]


def _set_aside(path: Path) -> Path:
    """Rename a reader's version to a name that is free, such as `01-conflict.edited.ipynb`."""
    names = (f"{path.stem}.edited{n if n > 1 else ''}{path.suffix}" for n in count(1))
    return path.rename(next(p for p in map(path.with_name, names) if not p.exists()))


def _upgrade(directory: Path, old: dict[str, str], new: dict[str, str]) -> list[str]:
    """Clear the way for this version's files, and say what became of those that were there."""
    news, outdated = [], 0
    for name in sorted(old | new):
        path = directory / name
        if not path.is_file() or (found := fingerprint(path)) == new.get(name):
            continue
        if found == old.get(name):
            path.unlink()
            outdated += 1
        elif name in new:
            news.append(
                f"Your edited {name} is kept whole beside ours, as {_set_aside(path).name}."
            )
    if outdated:
        news.append(f"Brought {outdated} unedited notebooks and inputs up to date.")
    return news


def lay_out(directory: Path) -> list[str]:
    """Copy the notebooks and data that the folder lacks; returns what a reader should be told.

    Edited files stay in their place, unless another version of the compendium made the folder.
    """
    new = {name: fingerprint(shipped() / name) for name in manifest("notebooks") + manifest("data")}
    record = directory / RECORD
    try:
        old = json.loads((record if record.is_file() else FIRST_RELEASE).read_bytes())
        news = [] if old == new else _upgrade(directory, old, new)
        for name in new:
            target = directory / name
            if not (target.exists() or target.is_symlink()):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(shipped() / name, target)
        record.write_text(json.dumps(new, indent=0), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{directory}: cannot write there ({error.strerror})") from error
    except ValueError as error:
        raise InputError(f"{record} is damaged; delete it and run again") from error
    return news


def _chosen(only: Iterable[str | int]) -> list[str]:
    """Our notebooks whose names start with one of these numbers."""
    chosen = []
    for number in only:
        start = f"notebooks/{number:0>2}"
        if not (found := [name for name in manifest("notebooks") if name.startswith(start)]):
            raise InputError(f"--only: no notebook has the number {number}")
        chosen += found
    return chosen


def reproduce(directory: Path, only: Iterable[str | int] = (), **parameters: int | None) -> None:
    """Run our notebooks, gather the ledger, write the report and check the verdicts.

    `parameters` are trials, repeats and seed. With `only`, just those notebooks run.
    """
    chosen = _chosen(only)
    for line in lay_out(directory):
        print(line, flush=True)
    root = directory.resolve()
    for name in chosen or manifest("notebooks"):
        if name != REPORT:
            run(root / name, parameters)
    if chosen:
        print("The ledger and the report need every notebook, so they were not rebuilt.")
        return
    ledger.gather(root)
    run(root / REPORT, parameters)
    print(ledger.check(root, strict=all(value is None for value in parameters.values())))
