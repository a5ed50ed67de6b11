"""`method="cluster"` says when it departs from the paper's exact method, and only then."""

import numpy as np
import pandas as pd
import pytest
import reference_ranking as reference

import evidential as ev
from evidential.compendium import data
from evidential.core.evidence import plausibility
from evidential.ranking import definitions as paper
from evidential.tools.rank import repairs

SUPPLIERS = pd.read_csv(data("samples/suppliers.csv"), index_col=0, dtype=str)


def repair_note(ranking):
    return "".join(note for note in ranking.notes if "repair" in note)


def check_against_the_exact_method(ranking):
    """The note is there exactly if the order or the plausibilities differ, and says which."""
    problem, k_range = ranking.problem, ranking.ranker.k_range
    rows = list(range(len(problem.names)))
    ours = ranking.table.loc[list(problem.names)]
    exact = paper.order(problem, rows, 0, k_range)
    same_order = exact == paper.descending(rows, -ours["rank"].to_numpy())
    exact_plausibility = plausibility(paper.final_mass(problem, rows, 0, k_range))
    same_plausibility = np.allclose(ours.plausibility, exact_plausibility, rtol=1e-9, atol=0)
    note = repair_note(ranking)
    assert ("another order" in note) == (not same_order)
    assert bool(note) == (not (same_order and same_plausibility))
    return note


@pytest.mark.parametrize("k_min", [2, 3])
def test_no_repair_acts_on_the_papers_suppliers(k_min):
    assert not check_against_the_exact_method(ev.rank(SUPPLIERS, method="cluster", k_min=k_min))


def test_one_cell_edits_of_the_suppliers_get_a_note_exactly_if_the_result_differs():
    notes = []
    for supplier in "abcdefghij":
        for criterion, cell in ("price", "320"), ("delivery", "100-120"), ("quality", "A or VG"):
            edited = SUPPLIERS.copy()
            edited.loc[supplier, criterion] = cell
            notes.append(check_against_the_exact_method(ev.rank(edited, method="cluster")))
    assert "" in notes and any("another order" in note for note in notes)


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_get_a_note_exactly_if_the_result_differs(seed):
    table = reference.random_table(seed, rows=4 + seed % 5, kinds=7)
    options = {"weights": reference.WEIGHTS, "cost": reference.COST, "method": "cluster"}
    check_against_the_exact_method(reference.rank(table, **options))


@pytest.mark.parametrize(
    "columns, repair",
    [
        ({"x": [3, 1, 2, 5, 4]}, repairs.SORTED),
        ({"x": ["1 or 7", "3", "3 or 7", "4", "1"]}, repairs.SEPARATED),
        ({"x": ["5", "60%: 5; 40%: 9"]}, repairs.SPLIT),
        ({"x": [1, 2], "y": [3, 3]}, repairs.RESCALED),
    ],
)
def test_each_repair_is_named(columns, repair):
    ranking = reference.rank(pd.DataFrame(columns), cost=[], method="cluster", k_max=2)
    assert repair.format("'x'") in check_against_the_exact_method(ranking)


def test_a_column_that_reaches_0_has_no_exact_method_to_compare_with():
    note = repair_note(ev.rank(pd.DataFrame({"x": [0, 3, 9]}), cost=[], method="cluster"))
    assert "'x' reaches 0 or below" in note and "exact method" not in note


@pytest.mark.parametrize(
    "cells", [np.arange(1.0, 1002), [np.arange(1.0, 1252), np.arange(2.0, 1253)]]
)
def test_a_table_too_large_to_compare_says_so(cells):
    ranking = ev.rank(pd.DataFrame({"x": cells}), cost=[], method="cluster")
    assert "too large to be compared" in repair_note(ranking)
