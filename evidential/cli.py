"""The `evidential` command. Each command imports only what it needs."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import evidential
from evidential.errors import InputError, LimitError, TotalConflictError
from evidential.tools.advice import in_shell
from evidential.tools.show.export import check_output, write_result


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, or 2 for bad input, or 1 for a failed notebook."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        options = vars(_parser(arguments[:1]).parse_args(arguments))
        command = options.pop("command")
        with in_shell():
            if command == "reproduce":
                return _reproduce(**options)
            return _answer(command, **options)
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:  # one line, in which nothing steers the terminal
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(error))
        print(f"evidential: {text}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _answer(
    command: str, file: Path, output: Path | None = None, as_json: bool = False, **options: Any
) -> int:
    """Call the Python function of the command's name, with the options that were given."""
    for name, value in options.items():
        if isinstance(value, list):  # an option may be given several times
            options[name] = (";" if "=" in value[0] else ",").join(value)
    if "truth" in options and "by" not in options:
        raise InputError("--truth gives the answers to many problems, so it needs --by")
    if "vote" in options and "by" not in options:
        raise InputError("--vote names the votes on many problems, so it needs --by")
    if "reliability" in options and "by" in options:
        raise InputError("--reliability is for one problem; with --by, reliabilities are learned")
    if output:
        check_output(
            output, [file, *(_path(str(options[o])) for o in ("truth", "weights") if o in options)]
        )
    try:
        result = getattr(evidential, "fuse_many" if "by" in options else command)(file, **options)
    except (TotalConflictError, LimitError) as cause:  # the methods do not know the file
        raise InputError(cause if str(file) in str(cause) else f"{file}: {cause}") from None
    if output:
        write_result(result, output)
    print(json.dumps(result.to_dict(), indent=2, allow_nan=False) if as_json else result)
    sys.stdout.flush()
    return 0


def _reproduce(directory: Path, **options: Any) -> int:
    from evidential.compendium.reproduce import reproduce
    from evidential.errors import BuildError

    try:
        reproduce(directory, **options)
    except BuildError as error:
        print(f"evidential: {error}", file=sys.stderr)
        return 1
    return 0


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's own raises for ~nobody)


def _text(text: str) -> str:
    if not text.strip(", "):
        raise argparse.ArgumentTypeError("expected names or values between commas")
    return text


def _parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the chosen command only, since they need its imports."""
    summary = "Dempster-Shafer fusion, ranking and classification of your own tables."
    parser = _Parser(prog="evidential", description=summary)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_options in (
        ("fuse", "fuse sources of evidence", _fuse_options),
        ("rank", "rank alternatives", _rank_options),
        ("classify", "compare the fusion methods as classifiers", _classify_options),
        ("reproduce", "lay out the compendium in a folder and run it", _reproduce_options),
    ):
        command = commands.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )
        if name in chosen:
            add_options(command.add_argument)
    return parser


def _add_list(add: Any, option: str, form: str, summary: str) -> None:
    add(option, type=_text, action="append", metavar=form, help=summary)


def _add_method(add: Any, methods: Iterable[str], more: str = "") -> None:
    default, *others = methods
    summary = f"{default} (default), {', '.join(others)}{more}"
    add("--method", type=str.lower, choices=[default, *others], metavar="M", help=summary)


def _add_table(add: Any, row: str) -> None:
    add("file", type=_path, metavar="FILE", help=f"CSV, TSV or xlsx; one row is {row}")
    add("--sheet", metavar="NAME", help="the sheet to read, if several hold a table")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is a header")
    add("--names", metavar="COLUMN", help="the column that names the rows")
    add("--no-names", action="store_false", dest="names", help="no column names the rows")
    _add_list(add, "--ignore", "A,B", "columns to leave out")
    _add_list(add, "--ignore-rows", "A,7", "rows to leave out, by name or number")
    _add_list(add, "--keep", "A,B", "rows or columns that are data, whatever they look like")
    add("--transpose", action="store_true", help="swap rows and columns first")
    add("--json", action="store_true", dest="as_json", help="print the result as JSON")
    add("--output", type=_path, metavar="OUT", help="also write it to a .csv, .xlsx or .tex file")


def _fuse_options(add: Any) -> None:
    from evidential.fusion.rules import RULES

    _add_method(add, [*RULES, "learned"], " (only with --by, and its default)")
    _add_list(add, "--frame", "A,B", "the hypotheses, if no column names some of them")
    _add_list(add, "--reliability", "sonar=0.4", "trust from 0 to 1; overrides such a column")
    add("--by", metavar="COLUMN", help="fuse many problems, which this column names")
    _add_list(add, "--vote", "A,B", "with --by: the column of votes, or one for each source")
    add("--truth", type=_path, metavar="FILE", help="with --by: problems and their known answers")
    orders = ("farthest", "arrival")
    add("--order", choices=orders, help="cluster: farthest source first (default), or as listed")
    add("--mu", type=float, help="cluster: the weight of separation (default 1)")
    add("--lam", type=float, help="cluster: the weight of spread (default 1)")
    add("--alpha", type=float, help="cluster: the weight of cluster size (default 1)")
    _add_table(add, "a source, one column a focal set")


def _rank_options(add: Any) -> None:
    from evidential.tools.rank.methods import METHODS

    _add_method(add, METHODS)
    _add_list(add, "--weights", "A=2,B=1", "or 2,1, or a row's name, or a pairwise matrix's file")
    _add_list(add, "--cost", "A,B", "the criteria where less is better, or none")
    _add_list(add, "--worst", "A=200", "the bad end of a criterion's scale")
    _add_list(add, "--best", "A=80", "the good end of that scale")
    _add_list(add, "--grades", "low=1,high=9", "replaces VP, P, A, G, VG")
    add("--k-min", type=int, metavar="K", help="cluster: the fewest clusters to try on a criterion")
    add("--k-max", type=int, metavar="K", help="cluster: the most clusters to try on a criterion")
    _add_table(add, "an alternative, one column a criterion")


def _classify_options(add: Any) -> None:
    add("--target", required=True, metavar="COLUMN", help="the column that holds the class")
    add("--masses", choices=("subsets", "gaussian"), help="ours (default) or the paper's")
    add("--folds", type=int, metavar="K", help="cross-validation folds (default 5)")
    add("--seed", type=int, help="seed of the folds and the forest (default 0)")
    _add_table(add, "a case")


def _reproduce_options(add: Any) -> None:
    add("directory", type=_path, metavar="DIR", help="your edits in it are kept")
    add("--trials", type=int, metavar="N", help="trials of each hyperparameter search")
    add("--repeats", type=int, metavar="N", help="repeats of each random experiment")
    add("--seed", type=int, metavar="N", help="the seed of the random draws")
    add("--only", type=_numbers, action="extend", metavar="3,14", help="run just these notebooks")


def _numbers(text: str) -> list[int]:
    if not re.fullmatch(r" *\d+( *, *\d+)* *", text):
        raise argparse.ArgumentTypeError("expected notebook numbers between commas")
    return [int(number) for number in text.split(",")]
