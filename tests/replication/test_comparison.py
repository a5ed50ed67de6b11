"""The seven comparison methods and the WS coefficient."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import reference_comparison as reference
from pymcdm import correlations, methods, normalizations

import evidential as ev
from evidential.compendium import data
from evidential.ranking import baselines
from evidential.ranking.baselines import averse_preference, preference
from evidential.ranking.ws import ws
from evidential.tools.read.criteria import read_alternatives

METHODS = ["beynon", "hua", "ma", "aras", "topsis", "electre", "vikor"]
every_method = pytest.mark.parametrize("method", METHODS)


def crisp_problems(count=25):
    rng = np.random.default_rng(0)
    for _ in range(count):
        n, m = rng.integers(4, 9), rng.integers(2, 6)
        yield rng.uniform(1, 100, (n, m)), rng.dirichlet(np.ones(m)), np.arange(m) % 2 == 0


def preference_problems(count=40):
    """Distinct rows with few levels, so that groups overlap; some alternatives are in no group.

    Each column runs from 1 to 9, so its numbers are its preferences. The best row is alone at 9.
    """
    rng = np.random.default_rng(1)
    for _ in range(count):
        n, m = rng.integers(1, 7), rng.integers(1, 5)
        others = rng.choice([1, 3, 5, np.nan], (n, m), p=[0.3, 0.3, 0.3, 0.1])
        preferences = pd.DataFrame([[9] * m, [1] * m, *others]).drop_duplicates().to_numpy(float)
        yield preferences, rng.dirichlet(np.ones(m))


def problem_of(values, weights, cost=()):
    table = pd.DataFrame(values).rename("r{}".format).add_prefix("c")
    costs = [f"c{j}" for j in np.flatnonzero(cost)]
    return read_alternatives(table, weights=list(weights), cost=costs)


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


# Sałabun and Urbaniak 2020, doi:10.1007/978-3-030-50417-5_47, Tables 1 and 2; second-hand, from a
# public test suite that transcribes them.
@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        ([2, 1, 3, 4, 5], 0.7917),
        ([1, 3, 2, 4, 5], 0.8542),
        ([1, 2, 4, 3, 5], 0.9167),
        ([1, 2, 3, 5, 4], 0.9714),
        ([1.5, 1.5, 3, 4, 5], 0.8958),
        ([1, 2.5, 2.5, 4, 5], 0.9271),
        ([1, 2, 3.5, 3.5, 5], 0.9583),
        ([1, 2, 3, 4.5, 4.5], 0.9857),
    ],
)
def test_ws_gives_the_published_values(ranking, expected):
    assert ws([1, 2, 3, 4, 5], ranking) == pytest.approx(expected, abs=5e-5)


def test_ws_equals_pymcdm():
    x = np.array([3, 1, 4, 2])
    for y in permutations(x):
        assert ws(x, y) == pytest.approx(correlations.rank_similarity_coef(x, np.array(y)))
    assert ws([1], [1]) == 1


@pytest.mark.parametrize("ranking", [[1, 2], [0, 1, 2], [1, 2, np.nan], [1, 2, 4]])
def test_ws_refuses_what_is_no_ranking(ranking):
    with pytest.raises(ev.InputError, match="WS needs"):
        ws([1, 2, 3], ranking)


def test_topsis_on_the_mountain_climber():
    # Opricovic and Tzeng 2004, EJOR 156(2), with min-max normalisation; second-hand, from pymcdm.
    values = np.array([[1.0, 3000], [2, 3750], [5, 4500]])
    weighted = baselines.min_max(values, np.array([True, False])) * 0.5
    assert baselines.closeness(weighted) == pytest.approx([0.5, 0.617, 0.5], abs=5e-4)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (baselines.aras, methods.ARAS()),
        (baselines.topsis, methods.TOPSIS(normalizations.vector_normalization)),
        (lambda problem: 1 - baselines.vikor(problem), methods.VIKOR(v=0.5)),
    ],
)
def test_crisp_cores_equal_pymcdm(ours, theirs):
    for values, weights, cost in crisp_problems():
        expected = theirs(values, weights, np.where(cost, -1, 1), validation=False)
        assert ours(problem_of(values, weights, cost)) == pytest.approx(expected)


def test_electre_equals_the_reference():
    for values, weights, cost in crisp_problems():
        for table in (values, np.vstack([values, values[:2]]) // 25 - 1):
            scores = baselines.electre(problem_of(table, weights, cost))
            assert scores.tolist() == reference.electre(table, weights, cost)


def test_masses_by_hand():
    # Groups at 9, 9, 3 and none, weight 0.5: 4.5 and 1.5 against the frame's sqrt(2), or 1.
    preferences = np.array([[9], [9], [3], [np.nan]])
    for root, frame in ((True, 2**0.5), (False, 1)):
        (groups,) = baselines.groups(preferences, [0.5], root)
        assert groups.mass * (6 + frame) == pytest.approx([4.5, 4.5, 1.5, 0])
        assert groups.ignorance == pytest.approx(frame / (6 + frame))


def test_beynon_equals_explicit_combination():
    for preferences, weights in preference_problems():
        n = len(preferences)
        masses = reference.combined_masses(preferences, weights, root=True)
        _, plausibility = np.transpose(reference.intervals(masses, n))
        scores = baselines.beynon(problem_of(preferences, weights))
        assert scores == pytest.approx(plausibility / max(plausibility))


def test_ma_equals_explicit_combination():
    for preferences, weights in preference_problems():
        filled = pd.DataFrame(preferences).fillna(1).drop_duplicates()
        masses = reference.combined_masses(filled.to_numpy(), weights, root=True)
        belief, plausibility = np.transpose(reference.intervals(masses, len(filled)))
        ambiguity = reference.ambiguity(masses, len(filled))
        scores = baselines.ma(problem_of(preferences, weights))[filled.index]
        assert scores == pytest.approx(belief + (1 - ambiguity) * (plausibility - belief) / 2)


def test_hua_orders_by_the_degree_of_preference():
    for preferences, weights in preference_problems():
        masses = reference.combined_masses(preferences, weights, root=False)
        intervals = reference.intervals(masses, len(preferences))
        scores = baselines.hua(problem_of(preferences, weights))
        assert scores == pytest.approx(np.mean(intervals, axis=1))
        for x, y in permutations(range(len(scores)), 2):
            preferred = reference.degree_of_preference(intervals[x], intervals[y]) > 0.5 + 1e-12
            assert preferred == (scores[x] > scores[y] + 1e-12)


def test_preferences_by_hand():
    table = pd.DataFrame(
        {"price": ["10", "10-30", "50", ""], "quality": ["A", "P or G", "50%: P; 50%: G", ""]},
        index=list("wxyz"),
    )
    price, quality = read_alternatives(table, cost=["price"]).criteria
    np.testing.assert_allclose(preference(price), [9, 7, 1, np.nan])
    np.testing.assert_allclose(preference(quality), [5, 5, 5, np.nan])
    np.testing.assert_allclose(averse_preference(price), [9, 7, 1, 1])
    np.testing.assert_allclose(averse_preference(quality), [5, 5 - 2 * np.log(2) / np.log(9), 5, 1])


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
