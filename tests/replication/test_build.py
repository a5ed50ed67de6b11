"""Running notebooks, in copies of the compendium."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from evidential import InputError
from evidential.compendium.__main__ import clean
from evidential.compendium.claims import read_text_table
from evidential.compendium.reproduce import lay_out, reproduce
from evidential.compendium.run import run
from evidential.errors import BuildError

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "a {copy}"
    lay_out(folder)
    return folder


def write(root, *sources, name="90-test"):
    notebook = new_notebook(cells=[new_markdown_cell("My note"), *map(new_code_cell, sources)])
    notebook.cells[1].metadata.tags = ["parameters"]
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "3", "language": "python"}
    path = root / "notebooks" / f"{name}.ipynb"
    nbformat.write(notebook, path)
    return path


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_printed_values_move_only_verdicts_and_inputs_move_ours(root):
    def rows():
        run(root / "notebooks/01-conflict.ipynb", {})
        return read_text_table(root / "build/claims/01-conflict.csv").set_index("id")

    before = rows()
    replace_in(root / "data/published/fusion-table2.csv", "0.9701", "0.9702")
    misprinted = rows()
    assert misprinted.ours.equals(before.ours)
    changed = misprinted.verdict[misprinted.verdict != before.verdict]
    assert changed.to_dict() == {"fusion-table2/Case 1/A": "differs"}
    replace_in(root / "data/samples/sensors.csv", "0.50,0.20", "0.40,0.30")
    assert rows().ours["fusion-table2/Case 1/A"] != before.ours["fusion-table2/Case 1/A"]


def test_a_run_keeps_every_cell_and_repeats_exactly(root):
    noisy = "import sys, time; print(time.time(), file=sys.stderr); print(seed)"
    path = write(root, "seed = 0", noisy)
    assert "$(PARAMETERS)" in run(path, {"seed": None, "trials": 5})
    first = path.read_bytes()
    run(path, {"seed": 7})
    assert nbformat.read(path, 4).cells[-1].outputs[0].text == "7\n"
    run(path, {"seed": None})
    assert path.read_bytes() == first
    assert [cell.source for cell in nbformat.read(path, 4).cells] == ["My note", "seed = 0", noisy]


def test_a_failure_names_its_cell_and_leaves_the_notebook(root):
    path = write(root, "seed = 0", "ratio = 1 / 0")
    before = path.read_bytes()
    with pytest.raises(BuildError, match=r"(?s)90-test.* cell 3.*ratio = 1 / 0.*ZeroDivisionError"):
        run(path, {"seed": 1})
    assert path.read_bytes() == before


def test_an_interrupt_names_its_cell_and_leaves_the_notebook(root):
    path = write(root, "seed = 0", "import time; open('started', 'w').close(); time.sleep(60)")
    before = path.read_bytes()
    command = [sys.executable, "-m", "evidential.compendium", "run", str(path)]
    with subprocess.Popen(
        command,
        cwd=root,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (root / "notebooks/started").exists():
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 1
    assert "cell 3, which starts `import time" in message and "interrupted" in message
    assert path.read_bytes() == before


def test_an_edit_saved_during_the_run_is_kept(root):
    path = write(root, "seed = 0", "open('90-test.ipynb', 'a').write('  ')")
    before = path.read_bytes()
    with pytest.raises(BuildError, match="edited during its run"):
        run(path, {})
    assert path.read_bytes() == before + b"  "


def test_a_foreign_python3_kernel_is_not_used(root, tmp_path, monkeypatch):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    foreign = {"argv": ["false"], "display_name": "other", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(foreign))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    path = write(root, "import sys; print(sys.executable)")
    run(path, {})
    assert nbformat.read(path, 4).cells[-1].outputs[0].text.strip() == sys.executable


def test_bad_input_has_no_traceback_and_our_plots_leave_the_readers_alone(root):
    path = write(
        root,
        "from evidential.tools.show.figures import figure\nwith figure(2, 2): pass",
        "import matplotlib.pyplot as plt; plt.plot([1, 2]);",
        "from evidential.compendium import setup; setup()",
        "import evidential as ev; ev.fuse([])",
    )
    _, ours, theirs, _, refused = nbclient.execute(nbformat.read(path, 4), allow_errors=True).cells
    assert not ours.outputs and "image/png" in theirs.outputs[0].data
    assert refused.outputs[0].ename == "InputError" and len(refused.outputs[0].traceback) <= 2


def test_make_runs_only_what_is_out_of_date_and_spares_the_readers_files(root):
    for name in "Makefile", "MANIFEST":
        shutil.copy(CHECKOUT / name, root)
    (root / "evidential").symlink_to(CHECKOUT / "evidential")
    code = """from evidential.compendium.paths import data, store
from joblib import Parallel, delayed
Parallel(2)([delayed(exec)("import evidential.core.evidence")])
store("results/ours-copy.csv", data("iris.csv").read_bytes())"""
    path = write(root, "seed = 0", code, name="01-conflict")
    for name in "01-conflict(1)", "01-conflict_mine":
        write(root, code.replace("ours-copy", "ours-notes"), name=name)

    def make(*options, target="build/01-conflict.done"):
        command = ["make", target, f"RUN={sys.executable}", "INSTALLED=", *options]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
        return subprocess.run(command, cwd=root, env=environment, capture_output=True)

    assert make().returncode == 0
    for changed, stale in {
        "data/wine.csv": 0,
        "data/iris.csv": 1,
        "evidential/cli.py": 0,
        "evidential/compendium/__init__.py": 1,
        "evidential/core/evidence.py": 1,  # which only a worker loaded
    }.items():
        assert make("--question", f"--what-if={changed}").returncode == stale, changed
    assert make("--question", "SEED=1").returncode == 1
    plan = make("--dry-run", target="all")
    assert plan.returncode == 0 and b"02-fractal" in plan.stdout and b"_mine" not in plan.stdout
    mine = [root / "results/ours-notes.csv", root / "build/notes.txt"]
    for file in mine:
        file.write_text("mine")
    assert make(target="build/01-conflict_mine.done").returncode == 0
    notebook = path.read_bytes()
    clean(root)
    assert not (root / "results/ours-copy.csv").exists()
    assert [file.read_text() for file in mine] == ["mine", "mine"]
    assert path.read_bytes() == notebook


def test_laying_out_again_replaces_nothing(root):
    edited, lost = root / "notebooks/01-conflict.ipynb", root / "data/iris.csv"
    edited.write_text("a reader's version")
    lost.unlink()
    assert lay_out(root) == []
    assert edited.read_text() == "a reader's version"
    assert lost.read_bytes() == (CHECKOUT / "data/iris.csv").read_bytes()
    with pytest.raises(InputError, match="cannot write"):
        lay_out(edited)


def test_a_folder_of_the_first_release_is_upgraded_and_keeps_every_edit(tmp_path, capsys):
    zipfile.ZipFile(CHECKOUT / "tests/replication/first-release.zip").extractall(tmp_path)
    replace_in(tmp_path / "notebooks/01-conflict.ipynb", "## By hand", "## By my hand")
    replace_in(tmp_path / "data/published/fusion-table2.csv", "0.9701", "0.9702")
    replace_in(tmp_path / "notebooks/03-divergence.ipynb", 'count": 1,', 'count": 99,')  # only run
    write(tmp_path, "raise SystemExit", name="01-analysis")
    (tmp_path / "notebooks/01-conflict.edited.ipynb").write_text("an earlier copy")
    kept_as = {
        "notebooks/01-conflict.ipynb": "notebooks/01-conflict.edited2.ipynb",
        "data/published/fusion-table2.csv": "data/published/fusion-table2.edited.csv",
        "notebooks/01-analysis.ipynb": "notebooks/01-analysis.ipynb",
        "notebooks/01-conflict.edited.ipynb": "notebooks/01-conflict.edited.ipynb",
    }
    before = {new: (tmp_path / old).read_bytes() for old, new in kept_as.items()}
    reproduce(tmp_path, only=["01"])
    assert {name: (tmp_path / name).read_bytes() for name in before} == before
    assert len(list(tmp_path.rglob("*.edited*"))) == 3
    for name in "notebooks/03-divergence.ipynb", "data/expected-verdicts.csv":
        assert (tmp_path / name).read_bytes() == (CHECKOUT / name).read_bytes()
    assert set(read_text_table(tmp_path / "build/claims/01-conflict.csv").verdict) == {"reproduced"}
    said = capsys.readouterr().out
    assert "as 01-conflict.edited2.ipynb" in said and "up to date" in said
    assert lay_out(tmp_path) == []
