"""Ranking.stability against chances and weight changes that can be worked out."""

import json
import tracemalloc
from itertools import product

import numpy as np
import pandas as pd
import pytest
import reference_ranking as reference
from scipy.optimize import linprog

import evidential as ev

both = pytest.mark.parametrize("method", ["unclustered", "cluster"])


@both
def test_chances_follow_the_cells_distributions(method):
    table = pd.DataFrame({"x": ["10", "30%: 30; 70%: 4-8", "1"]}, index=["sure", "bold", "poor"])
    trust = ev.rank(table, cost=[], method=method).stability(draws=400)
    assert trust.best == ["bold"] and "sure is first more often" in str(trust)
    assert trust.chances.loc["bold"].tolist() == pytest.approx([0.3, 0.7, 0], abs=0.07)
    assert trust.chances.loc["poor"].tolist() == [0, 0, 1]
    assert trust.weight_change is None and trust.influence.tolist() == [1]


def test_weights_vary_unless_the_concentration_is_infinite():
    ranking = ev.rank(pd.DataFrame({"x": [2, 1], "y": [1, 2]}), weights=[0.55, 0.45], cost=[])
    varied, fixed = (ranking.stability(400, concentration) for concentration in (50, np.inf))
    assert varied.chances.iloc[0, 0] == pytest.approx(0.76, abs=0.07)  # Beta(27.5, 22.5) > 1/2
    assert fixed.chances.iloc[0, 0] == 1
    assert varied.weight_change == pytest.approx(0.05, abs=2e-5) and varied.changed_best == ["1"]
    assert json.loads(json.dumps(varied.to_dict()))["changed_weights"]["y"] > 0.5


def test_tied_rows_share_their_ranks():
    trust = ev.rank(pd.DataFrame({"x": [2, 2, 1]}), cost=[]).stability(draws=3)
    assert trust.chances.to_numpy().tolist() == [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]


@both
@pytest.mark.parametrize("seed", range(4))
def test_no_weights_on_a_grid_change_the_winner_sooner(method, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(3, 9, (6, 3)))
    ranking = ev.rank(table, weights=rng.dirichlet([3] * 3), cost=[], method=method)
    trust, ranker = ranking.stability(draws=1), ranking.ranker
    grid = np.array([(a, b, 30 - a - b) for a, b in product(range(1, 30), repeat=2) if a + b < 30])
    nearer = abs(grid / 30 - ranker.weights).sum(axis=1) / 2 < (trust.weight_change or 1) - 1e-4
    assert {str(ranker.ranks(w / 30, top=1).argmin()) for w in grid[nearer]} <= {*ranking.best}
    if trust.weight_change is not None:
        again = ev.rank(table, weights=trust.changed_weights, cost=[], method=method)
        assert again.best == trust.changed_best != ranking.best


def test_a_heavy_criterion_that_hardly_varies_has_little_influence():
    table = pd.DataFrame({"price": [100, 100.1, 100.2], "quality": ["P", "A", "VG"]})
    trust = ev.rank(table, weights=[0.7, 0.3], cost=["price"]).stability(draws=1)
    assert trust.influence["price"] < 0.02 and trust.influence.sum() == pytest.approx(1)


def test_it_says_when_the_methods_disagree():
    prices = [*range(100, 301, 10), 1000]
    table = pd.DataFrame({"price": prices, "quality": ["A"] * 20 + ["G", "VP"]}, prices)
    trust = ev.rank(table, weights=[0.8, 0.2], cost=["price"]).stability(draws=20)
    assert not trust.methods_agree and "unclustered picks 100, cluster picks 300" in str(trust)
    assert trust.chances.shape == (10, 10)


@both
def test_one_alternative_is_certain(method):
    trust = ev.rank(pd.DataFrame({"x": ["1-2"]}), cost=[], method=method).stability(draws=2)
    assert "firm: 0 is first in 100%" in str(trust) and trust.methods_agree


def test_refusals():
    table = pd.DataFrame({"x": [1, 2]})
    with pytest.raises(ev.InputError, match="not 'topsis'"):
        ev.rank(table, cost=[], method="topsis").stability()
    with pytest.raises(ev.InputError, match="draws must be"):
        ev.rank(table, cost=[]).stability(draws=0)
    with pytest.raises(ev.LimitError, match="fewer draws"):
        ev.rank(table, cost=[]).stability(draws=10**9)


def test_a_tie_is_not_called_firm_and_nor_is_a_near_one():
    table = pd.DataFrame({"x": [2, 1], "y": [1, 2]}, list("ab"))
    tied, close = (ev.rank(table, weights=[w, 1 - w], cost=[]).stability(200) for w in (0.5, 0.505))
    assert tied.verdict.startswith("It is a tie between a and b") and "firm" not in str(tied)
    assert close.verdict.startswith("The choice is open") and "firm" not in str(close)


@both
def test_a_blank_is_drawn_over_the_whole_known_range(method):
    table = pd.DataFrame({"x": [10, 11, 12, 13, 110, None]}, list("abcdef"))
    chances = ev.rank(table, cost=[], method=method).stability(draws=300).chances
    assert chances.loc["f", 2] == pytest.approx(0.97, abs=0.03)  # between 13 and 110


def test_the_defaults_change_of_weights_is_the_least_possible():
    rng = np.random.default_rng(0)
    for _ in range(4):
        table = pd.DataFrame(rng.uniform(1, 9, (25, 6)))
        ranking = ev.rank(table, weights=rng.dirichlet([2] * 6), cost=[])
        w, shares = ranking.weights.to_numpy(), (ranking.points / ranking.weights).to_numpy()
        least = 1
        for lead in shares[1:] - shares[0]:  # the unknowns are what each weight gains and loses
            bounds = [(0, 1)] * 6 + [(0, most) for most in w]
            balance = [[1] * 6 + [-1] * 6]
            solved = linprog([0.5] * 12, [[*-lead, *lead]], [lead @ w], balance, [0], bounds)
            least = min(least, solved.fun if solved.success else 1)
        assert ranking.stability(draws=1).weight_change == pytest.approx(least, abs=2e-5)


def test_600_criteria_need_little_memory():
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (8, 600)))
    ranking = ev.rank(table, cost=[])
    ev.rank(table.iloc[:, :2], cost=[], method="cluster")  # compiling is not what is measured
    tracemalloc.start()
    trust = ranking.stability(draws=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * table.to_numpy().nbytes
    assert ev.rank(table, weights=trust.changed_weights, cost=[]).best == trust.changed_best
    assert trust.changed_best != ranking.best


@both
def test_draws_that_favour_another_row_say_why(method):
    table = pd.DataFrame({"x": ["10", "30%: 30; 70%: 4-8", "1"]}, index=["sure", "bold", "poor"])
    trust = ev.rank(table, cost=[], method=method).stability(100, np.inf)
    assert "differ from the ranking because they take one outcome" in str(trust)
    assert "blank" not in trust.headline().splitlines()[1]


def test_a_blank_that_wins_the_draws_is_given_as_the_cause():
    table = pd.DataFrame({"price": [120, None, 100, 150], "quality": [7, 9, 1, 2]}, list("abcd"))
    ranking = ev.rank(table, weights=[0.6, 0.4], cost=["price"])
    trust = ranking.stability(200, np.inf)
    assert ranking.best == ["a"] and "b is first more often" in trust.verdict
    assert "because they fill a blank from its whole range (the ranking takes the worst)." in str(
        trust
    )


def test_a_firm_choice_does_not_hide_a_row_that_could_win():
    table = pd.DataFrame({"price": [100, None, 400], "quality": [7, 7.1, 1]}, list("abc"))
    ranking = ev.rank(table, weights=[0.7, 0.3], cost=["price"])
    trust = ranking.stability(200)
    assert "b could win" in ranking.headline()
    assert "firm" in trust.verdict and "b could still win" in str(trust)


@both
@pytest.mark.parametrize("seed", range(10))
def test_the_verdict_never_contradicts_the_ranking_in_silence(method, seed):
    table = reference.random_table(seed, rows=4, kinds=7)
    ranking = reference.rank(table, weights=reference.WEIGHTS, cost=reference.COST, method=method)
    trust = ranking.stability(draws=15)
    first = trust.chances[1]
    assert ("The draws differ" in str(trust)) == (first.max() > first[ranking.best].max())
    assert ("They score differently" in str(trust)) == (not trust.methods_agree)
    assert "firm" not in trust.verdict or trust.best_by_range == ranking.best


def test_the_weights_that_change_the_winner_are_told_as_one_move():
    table = pd.DataFrame({"x": [2, 1], "y": [1, 2], "z": [5, 5.1]}, list("ab"))
    trust = ev.rank(table, weights=[0.5, 0.3, 0.2], cost=[]).stability(draws=1)
    assert "puts b first. It is one move, from x to y." in str(trust)
    assert trust.changed_weights.sum() == pytest.approx(1)
    assert trust.changed_weights.name == "one set of weights that changes the winner"
