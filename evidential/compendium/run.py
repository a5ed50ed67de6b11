"""Executing one notebook in place, so that it is never left half written."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nbformat
import papermill
from nbformat import NotebookNode

from evidential.compendium.paths import LOG_VARIABLE, manifest
from evidential.errors import BuildError

INJECTED = "injected-parameters"
_KERNEL = "evidential-build"

# Python runs this as it starts, in the kernel and in each worker, to note which modules they load.
_WATCH_IMPORTS = """
import os, sys

class Watch:
    def find_spec(self, name, *_):
        if name.partition(".")[0] == "evidential":
            with open(os.path.join(os.path.dirname(__file__), "log"), "a") as log:
                log.write(f"import {name}\\n")

sys.meta_path.insert(0, Watch())
"""


def _is_injected(cell: NotebookNode) -> bool:
    return INJECTED in cell.metadata.get("tags", [])


def _stable(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Outputs without standard error (progress, paths), and with printed text in one piece."""
    kept: list[NotebookNode] = []
    for output in outputs:
        if output.get("name") == "stderr":
            continue
        if output.output_type == "stream" and kept and kept[-1].output_type == "stream":
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept


def _take_outputs(notebook: NotebookNode, executed: NotebookNode) -> None:
    """Copy the outputs and the injected parameters, and none of papermill's timings."""
    for position, cell in enumerate(executed.cells):
        if _is_injected(cell):
            injected = nbformat.v4.new_code_cell(cell.source, metadata={"tags": [INJECTED]})
            notebook.cells.insert(position, NotebookNode(injected, id=INJECTED))
        if cell.cell_type == "code":
            notebook.cells[position].execution_count = cell.execution_count
            notebook.cells[position].outputs = _stable(cell.outputs)
            notebook.cells[position].metadata.pop("execution", None)


def _failure(path: Path, started: list[NotebookNode], error: BaseException) -> BuildError:
    """Name the last cell that started, counting from 1 as the reader sees the notebook."""
    where = "before its first cell"
    for number, cell in enumerate((c for c in started if not _is_injected(c)), start=1):
        first_line = cell.source.strip().partition("\n")[0]
        where = f"in cell {number}, which starts `{first_line}`"
    if isinstance(error, papermill.PapermillExecutionError):
        reason = f"{error.ename}: {error.evalue}"
    else:
        reason = "interrupted" if isinstance(error, KeyboardInterrupt) else repr(error)
    return BuildError(f"notebooks/{path.name} stopped {where}\n  {reason}\nIt is unchanged.")


def _install_kernel(scratch: Path, stores: bool) -> None:
    """A kernel in this very Python, whatever other kernels Jupyter knows of."""
    (scratch / "sitecustomize.py").write_text(_WATCH_IMPORTS, encoding="utf-8")
    (scratch / "log").touch()
    search = [str(scratch), *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = {
        LOG_VARIABLE: str(scratch / "log") if stores else "",
        "PYTHONPATH": os.pathsep.join(search),
        # Small matrices gain nothing from BLAS threads, and joblib already uses every core.
        **{name: os.environ.get(name, "1") for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")},
    }
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    command += ["--log-level=CRITICAL", "--HistoryManager.enabled=False"]
    folder = scratch / "kernels" / _KERNEL
    folder.mkdir(parents=True)
    kernel = {"argv": command, "env": variables, "display_name": _KERNEL, "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(kernel), encoding="utf-8")


def _execute(path: Path, notebook: NotebookNode, parameters: dict[str, int]) -> set[str]:
    """Run a copy with papermill and take its outputs; return the lines of the file log."""
    started: list[NotebookNode] = []
    with TemporaryDirectory() as folder, patch.dict(os.environ, JUPYTER_PATH=folder):
        _install_kernel(Path(folder), stores=f"notebooks/{path.name}" in manifest("notebooks"))
        try:
            executed = papermill.execute_notebook(
                notebook,
                None,
                parameters,
                kernel_name=_KERNEL,
                cwd=path.parent,
                progress_bar=False,
                on_cell_start=lambda cell, cell_index: started.append(cell),
                stderr_file=sys.stderr,
                start_timeout=300,
            )
            # papermill swallows an interrupt and returns what it has.
            if any(c.metadata.papermill.status != "completed" for c in executed.cells):
                raise KeyboardInterrupt
        except (Exception, KeyboardInterrupt) as error:
            raise _failure(path, started, error) from error
        _take_outputs(notebook, executed)
        return set(Path(folder, "log").read_text(encoding="utf-8").splitlines())


def _make_rules(path: Path, touched: list[list[str]], has_parameters: bool) -> str:
    """What make must watch: the files that the notebook read and wrote, and its modules."""
    modules = [name.replace(".", "/") for action, name in touched if action == "import"]
    sources = [f"{module}{end}" for module in modules for end in (".py", "/__init__.py")]
    files = [file for file in sources if (path.parents[1] / file).exists()]
    files += [file.replace(" ", r"\ ") for action, file in touched if action != "import"]
    listed = " ".join(files)
    return f"build/{path.stem}.done: {listed} {'$(PARAMETERS)' * has_parameters}\n{listed}:\n"


def run(path: Path, parameters: Mapping[str, int | None]) -> str:
    """Execute a notebook with those `parameters` that it declares and that are not None.

    Only a notebook of ours stores figures, tables and ledger rows. Returns its rules for make.
    """
    print(f"Running notebooks/{path.name}", file=sys.stderr, flush=True)
    before = path.read_bytes()
    try:
        notebook = nbformat.reads(before.decode(), 4)
    except ValueError as error:
        raise BuildError(f"notebooks/{path.name} is not a valid notebook: {error}") from error
    notebook.cells = [cell for cell in notebook.cells if not _is_injected(cell)]
    declared = parameters.keys() & papermill.inspect_notebook(notebook).keys()
    given = {name: v for name, v in parameters.items() if name in declared and v is not None}
    touched = [line.split(" ", 1) for line in sorted(_execute(path, notebook, given))]
    notebook.metadata.evidential = {"writes": [f for action, f in touched if action == "write"]}
    if path.read_bytes() != before:
        raise BuildError(f"notebooks/{path.name} was edited during its run; it is kept. Run again.")
    after = (nbformat.writes(notebook) + "\n").encode()
    if after != before:
        whole = path.with_suffix(".partial")
        whole.write_bytes(after)
        whole.replace(path)
    return _make_rules(path, touched, bool(declared))
