"""The steps that the Makefile calls, in the compendium's folder."""

import argparse
import json
import shutil
import sys
from pathlib import Path

from evidential.compendium.paths import manifest
from evidential.errors import BuildError

PARAMETERS = ("trials", "repeats", "seed")


def clean(root: Path) -> None:
    """Delete what the build wrote, and nothing else. Needs no set-up."""
    written = ["results/claims.csv", "build/checked", "build/installed-in-conda"]
    for notebook in (root / name for name in manifest("notebooks")):
        written += [f"build/{notebook.stem}.done", f"build/{notebook.stem}.d"]
        if notebook.exists():
            metadata = json.loads(notebook.read_bytes())["metadata"]
            written += metadata.get("evidential", {}).get("writes", [])
    for path in map(Path, written):
        if path.parent.as_posix() in ("figures", "results", "build", "build/claims"):
            (root / path).unlink(missing_ok=True)
    for stamp in root.glob("build/parameters-*-*-*"):
        stamp.unlink()
    for folder in "html", "doctrees":
        shutil.rmtree(root / "build" / folder, ignore_errors=True)


def main() -> None:
    """Run one step. Each imports only what it needs."""
    parser = argparse.ArgumentParser(prog="python -m evidential.compendium")
    parser.add_argument("step", choices=["run", "gather", "check", "accept", "clean"])
    parser.add_argument("notebook", nargs="?", type=Path)
    for name in PARAMETERS:
        parser.add_argument(f"--{name}", type=int)
    arguments = parser.parse_args()
    parameters = {name: getattr(arguments, name) for name in PARAMETERS}
    if arguments.step == "clean":
        clean(Path.cwd())
    elif arguments.step == "run":
        from evidential.compendium.run import run

        rules = run(arguments.notebook.absolute(), parameters)
        Path("build").mkdir(exist_ok=True)
        Path("build", f"{arguments.notebook.stem}.d").write_text(rules, encoding="utf-8")
    else:
        from evidential.compendium import ledger

        if arguments.step == "check":
            print(ledger.check(Path.cwd(), strict=set(parameters.values()) == {None}))
        else:
            getattr(ledger, arguments.step)(Path.cwd())


if __name__ == "__main__":
    try:
        main()
    except BuildError as error:
        sys.exit(str(error))
