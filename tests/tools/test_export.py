"""Writing result tables."""

import openpyxl
import pandas as pd
import pytest

import evidential as ev
from evidential import InputError
from evidential.tools.show import export
from evidential.tools.show.report import Report

NAMES = ["=SUM(1)", "007", "@x", "<b>Zürich", "#N/A"]
TABLE = pd.DataFrame({"rank": range(1, 6), "=x": [-0.5, 1, 2, 3, None]}, pd.Index(NAMES, name="n"))


class Tables(Report):
    def __init__(self, tables):
        self.given = tables

    def headline(self):
        return ""

    def tables(self):
        return self.given


def write_tables(tables, path, source):
    export.check_output(path, [source])
    export.write_result(Tables(tables), path)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.csv").write_text("input")
    return tmp_path / "in.csv"


def test_csv_holds_the_first_table_and_no_formula(tmp_path, source):
    write_tables({"first": TABLE, "second": TABLE[:1]}, tmp_path / "out.csv", source)
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == [
        '"n","rank","\'=x"',
        '"\'=SUM(1)",1,-0.5',
        '"007",2,1.0',
        '"\'@x",3,2.0',
        '"<b>Zürich",4,3.0',
        '"#N/A",5,""',
    ]


def test_xlsx_holds_every_table_with_names_as_text(tmp_path, source):
    tables = {"first": TABLE, "a/b": TABLE.rename({"@x": "\x1b[2J"})}
    write_tables(tables, tmp_path / "out.xlsx", source)
    first, second = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(c.value, c.data_type) for c in first["A"]] == [(name, "s") for name in ["n", *NAMES]]
    assert [cell.value for cell in first["C"]] == ["=x", -0.5, 1, 2, 3, None]
    assert second["A4"].value == r"\x1b[2J"


def test_the_input_is_safe_under_any_name(tmp_path, source):
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.xlsx").hardlink_to(source)
    (tmp_path / "folder").symlink_to(tmp_path)
    for name in "in.csv", "soft.csv", "hard.xlsx", "folder/in.csv", f"../{tmp_path.name}/in.csv":
        with pytest.raises(InputError, match="this is the input file"):
            write_tables({"t": TABLE}, tmp_path / name, source)
    assert source.read_text() == "input"


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.txt", "must end in"), ("no/out.csv", "does not exist"), ("d.csv", "is not a file")],
)
def test_unusable_outputs_are_refused(tmp_path, source, name, message):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(InputError, match=message):
        write_tables({"t": TABLE}, tmp_path / name, source)


def test_a_failed_write_leaves_the_old_file(tmp_path, source, monkeypatch):
    def full_disk(cell):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(export, "_inert", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_tables({"t": TABLE}, tmp_path / "out.csv", source)
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_latex_holds_every_table_with_names_escaped(tmp_path, source):
    tables = {"first": TABLE, "second": TABLE.rename({"@x": r"R&D \input"})}
    write_tables(tables, tmp_path / "out.tex", source)
    text = (tmp_path / "out.tex").read_text("utf-8")
    assert text.count(r"\begin{tabular}") == 2 and r"R\&D" in text and r"\input" not in text


@pytest.mark.parametrize(
    "answer",
    [
        lambda: ev.fuse("data/samples/sensors.csv"),
        lambda: ev.rank("data/samples/suppliers.csv"),
        lambda: ev.classify("data/iris.csv", "class", masses="gaussian", folds=2),
        lambda: ev.fuse_many({"a": [[0.9, 0.1], [0.2, 0.8]], "b": [[0.7, 0.3], [0.4, 0.6]]}),
    ],
    ids=["fuse", "rank", "classify", "fuse_many"],
)
def test_every_result_says_what_was_read_and_gives_its_tables_in_latex(answer):
    result = answer()
    assert result.read.startswith("Read ") and str(result).startswith(result.read)
    assert result.to_dict()["read"] == result.read
    assert result.to_latex().count(r"\begin{tabular}") == len(result.tables())
