"""The seven comparison methods on a reader's own tables."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from reference_comparison import crisp_problems

import evidential as ev
from evidential.compendium import data

METHODS = ["beynon", "hua", "ma", "aras", "topsis", "electre", "vikor"]
every_method = pytest.mark.parametrize("method", METHODS)


def mixed_tables(count=12):
    rng = np.random.default_rng(2)
    numbers = ["-4", "0", "3", "0.1-0.5", "0.3", "2-9", "30%: 1; 70%: 8", "normal(5, 1)", ""]
    grades = ["VP", "A", "VG", "P-G", "P or A", "70%: VP or P; 30%: G", ""]
    for _ in range(count):
        columns = {"p": numbers, "q": numbers, "r": grades, "s": grades[:3]}
        table = pd.DataFrame({name: rng.choice(cells, 7) for name, cells in columns.items()})
        yield table.set_axis(list("tuvwxyz")), dict(zip(columns, rng.random(4), strict=True))


def ranks(table, method, cost=(), **options):
    table = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table).rename("r{}".format)
    ranking = ev.rank(table, method=method, cost=list(cost), **options)
    assert np.isfinite(ranking.table.to_numpy()).all()
    return ranking.table["rank"].sort_index().tolist()


def test_ma_is_averse_to_ambiguity_in_a_cost_too():
    table = {"risk": ["mid", "low-high", "low", "high"]}
    grades = {"low": 10, "mid": 20, "high": 30}
    assert ranks(table, "ma", ["risk"], grades=grades) == [2, 3, 1, 3]


@every_method
def test_order_of_rows_and_columns_units_and_idle_columns_change_nothing(method):
    for table, weights in mixed_tables():
        expected = ranks(table, method, ["p"], weights=weights)
        assert ranks(table.iloc[::-1, ::-1], method, ["p"], weights=weights) == expected
        idle = table.assign(same=7, blank="", unweighted=range(7))
        more = weights | {"same": 1, "blank": 1, "unweighted": 0}
        assert ranks(idle, method, ["p"], weights=more) == expected


@every_method
def test_units_change_nothing(method):
    for values, weights, _ in crisp_problems(5):
        table = pd.DataFrame(values - 20).rename("r{}".format).add_prefix("c")
        expected = ranks(table, method, ["c0"], weights=list(weights))
        for factor in (1e-90, 3, 1e90):
            scaled = table.assign(c0=table.c0 * factor)
            assert ranks(scaled, method, ["c0"], weights=list(weights)) == expected


@every_method
@pytest.mark.parametrize(
    ("table", "cost", "expected"),
    [
        ({"x": [5]}, [], [1]),
        ({"x": [5, 6]}, [], [2, 1]),
        ({"x": [5, 6], "y": [3, 1]}, ["y"], [2, 1]),
        ({"x": [0, 3, 12]}, ["x"], [1, 2, 3]),
        ({"x": [-4, 0, 6]}, [], [3, 2, 1]),
        ({"x": [-2, -4, -6]}, [], [1, 2, 3]),
        ({"x": [-2, -4, -6]}, ["x"], [3, 2, 1]),
        ({"x": [9, 9, 8, 1]}, [], [1, 1, 3, 4]),
        ({"x": [0, 0, 0], "y": [2, 2, None]}, [], [1, 1, 1]),
        ({"x": ["0.1-0.5", "0.3", "0.2-0.4"]}, [], [1, 1, 1]),
        ({"x": [0.1, 0.7], "y": [0.7, 0.1]}, [], [1, 1]),
        ({"x": [1, 2, 7], "y": [2, 7, 1], "z": [7, 1, 2]}, [], [1, 1, 1]),
    ],
)
def test_small_and_awkward_tables(method, table, cost, expected):
    assert ranks(table, method, cost) == expected


@pytest.mark.parametrize("method", ["beynon", "aras", "topsis", "electre", "vikor"])
def test_a_dominated_row_is_never_ahead(method):
    rng = np.random.default_rng(3)
    for _ in range(15):
        values = rng.integers(-2, 4, (8, 3))
        rank = ranks(dict(zip("xyz", values.T, strict=True)), method, weights=list(rng.random(3)))
        for x, y in permutations(range(8), 2):
            assert rank[x] <= rank[y] or (values[x] < values[y]).any()


@pytest.mark.parametrize("method", ["hua", "ma"])
def test_a_dominated_winner_is_refused(method):
    table = {"x": [9, 9, 8.5, 1], "y": [9, 1, 8.5, 9]}
    with pytest.raises(ev.InputError, match="would choose 'r2', although 'r0' is better"):
        ranks(table, method)


@pytest.mark.parametrize(
    ("method", "shape"), [("electre", (2001, 2)), ("hua", (5, 15)), ("ma", (4097, 14))]
)
def test_limits_name_a_method_that_works(method, shape):
    table = (
        pd.DataFrame(np.random.default_rng(4).random(shape)).rename("r{}".format).add_prefix("c")
    )
    with pytest.raises(ev.LimitError, match="'unclustered'"):
        ranks(table, method)


def test_the_suppliers_keep_their_orders():
    # Our readings' own results, so that a change to one is noticed; these are not Table 8.
    orders = {
        method: "".join(ev.rank(data("samples/suppliers.csv"), method=method).table.index)
        for method in METHODS
    }
    assert orders == {
        "beynon": "cdhbeagijf",
        "hua": "cdhbaegijf",
        "ma": "cdheabgijf",
        "aras": "cdehbajgif",
        "topsis": "ecdbhgfaij",
        "electre": "cbdehaigfj",
        "vikor": "cdehgbafij",
    }
