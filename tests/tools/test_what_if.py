"""Notebook 45 takes a changed table through the ranking paper's exact method."""

import json

import numpy as np
import pandas as pd
import pytest

from evidential import compendium
from evidential.core.evidence import plausibility
from evidential.errors import InputError, LimitError
from evidential.experiments.suppliers import ROWS, load_suppliers, supplier_sheet
from evidential.ranking import definitions as paper


@pytest.fixture
def what_if(monkeypatch, tmp_path):
    """Run the notebook's cells with some parameters, and give its variables and its HTML."""
    monkeypatch.setattr(compendium, "setup", lambda: None)
    page = compendium.root() / "notebooks/45-change-the-suppliers.ipynb"
    cells = json.loads(page.read_bytes())["cells"]
    defaults, *code = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")

    def run(table=None, **parameters):
        shown, scope = [], {}
        monkeypatch.setattr("IPython.display.display", lambda value, **_: shown.append(value))
        if table is not None:
            parameters["file"] = tmp_path / "table.csv"
            table.rename_axis("name").to_csv(parameters["file"])
        exec(defaults, scope)
        scope.update(parameters)
        exec("\n".join(code), scope)
        html = "".join(value["text/html"] for value in shown if isinstance(value, dict))
        return scope | {"html": html}

    return run


def numbers(rows, criteria):
    values = np.random.default_rng(0).integers(1, 1000, (rows, criteria))
    return pd.DataFrame(values).rename("offer {}".format).add_prefix("score ")


def test_the_example_comes_out_as_its_opening_says(what_if):
    run = what_if()
    assert run["changed"] == {("price", "c"): ("240", "300")}
    assert run["answer"].startswith("With your table, d wins. With the paper's, c wins.")


def test_the_papers_table_gives_the_papers_tables_and_moves_nothing(what_if):
    run = what_if(edits={}, k_min=3)
    written = run["yours"].clusters.str.replace("[{},]|(?<=,) ", "", regex=True)
    assert written.tolist() == compendium.declared("ranking-table4").printed.tolist()
    assert len(run["table7"]) == len(compendium.declared("ranking-table7"))
    assert run["tables5and6"].loc["price", "{j}"].tolist() == pytest.approx(
        [0.1559, 0.0624], abs=1e-4
    )
    assert not run["changed"] and run["answer"].endswith("the order is the same.")


def test_typed_edits_and_an_edited_file_both_give_the_definitions_result(what_if):
    edits = {("e", "service"): "VG", ("c", "quality"): ""}
    problem = load_suppliers(edits)
    typed = what_if(edits={"e": {"service": "VG"}, "c": {"quality": None}}, first_medoid="g")
    for run in typed, what_if(supplier_sheet(edits), first_medoid="g"):
        assert set(run["changed"]) == {("service", "e"), ("quality", "c")}
        assert run["yours"].ties == paper.order(problem, ROWS, 6)
        expected = plausibility(paper.final_mass(problem, ROWS, 6))
        assert plausibility(run["yours"].final) == pytest.approx(expected)


def test_rows_can_come_and_go_and_weights_change(what_if):
    best = {"price": 100, "delivery": 5, "service": "VG", "quality": "VG"}
    run = what_if(edits={"k": best, "weight": {"price": 0.2, "quality": 0.5}}, ignore_rows="a")
    assert set(run["changed"]) >= {("price", "its weight"), ("quality", "its weight")}
    assert "Added: k." in run["html"] and "Left out: a." in run["html"]
    assert run["answer"].startswith("With your table, k wins.")


def test_a_tie_that_the_paper_cannot_break_is_not_repaired(what_if):
    run = what_if(pd.DataFrame({"gain": ["5", "60%: 5; 40%: 9"]}, ["sure", "better"]), cost=[])
    assert run["answer"] == "With your table, sure and better tie for first place."


def test_names_stay_text(what_if):
    names = ["<b>x</b>", "y|z", "Smith, Jones", "$a$"]
    run = what_if(pd.DataFrame({"<i>gain</i>": [9, 4, 2, 1]}, names), cost=[])
    assert run["answer"] == "With your table, <b>x</b> wins."
    assert not any(markup in run["html"] for markup in ("<b>", "<i>", "$a$"))
    assert run["table7"].to_numpy() == pytest.approx(np.array([9, 4, 2, 1]) / 16)


def test_the_largest_table_is_taken(what_if):
    run = what_if(numbers(100, 2), cost=[], k_max=4)
    assert sorted(sum(run["yours"].ties, [])) == list(range(100))
    assert run["table7"].sum() == pytest.approx(1)


@pytest.mark.parametrize("cell", ["0", "-3", "0-10", "normal(5, 1)", "50%: 0; 50%: 8"])
def test_a_rating_that_reaches_zero_is_refused(what_if, cell):
    with pytest.raises(InputError, match="'delivery' reaches 0 or below for 'd'\\."):
        what_if(edits={"d": {"delivery": cell}})


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (numbers(101, 2), "up to 100 rows, not 101"),
        (numbers(41, 1).map(lambda x: f"normal({x + 20}, 2)"), "2,624 points and pieces"),
        (numbers(100, 20), "Table 7 would have more than 5,000 sets"),
    ],
)
def test_too_large_a_table_is_refused(what_if, table, cause):
    with pytest.raises(LimitError, match=cause):
        what_if(table, cost=[], k_max=2)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"edits": {"c": {"prize": 3}}}, "no criterion is called 'prize'.*price"),
        ({"edits": {"weights": {"price": 0.5}}}, "no row is called 'weights'.*weight"),
        ({"edits": "c price 300"}, "write the edits like"),
        ({"edits": {"c": {"price": 3}}, "file": "mine.csv"}, "not both"),
        ({"k_min": 5, "k_max": 4}, "k_min <= k_max"),
        ({"first_medoid": "z"}, "no row is called 'z'"),
    ],
)
def test_a_mistyped_parameter_is_named(what_if, parameters, cause):
    with pytest.raises(InputError, match=cause):
        what_if(**parameters)
