"""Properties that any sound ranking has, for both methods, and tables that mislead plain ratios."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import reference_ranking as reference
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_ranking import COST, WEIGHTS, random_table

both = pytest.mark.parametrize("method", ["unclustered", "cluster"])
seeded = settings(derandomize=True, deadline=None, max_examples=15, database=None)
seeds, sizes = st.integers(0, 10**6), st.integers(2, 25)


def ranks(table, method="unclustered", weights=WEIGHTS, cost=COST):
    return reference.rank(table, weights=weights, cost=cost, method=method).table["rank"].to_dict()


def samples(rng, rows):
    """Two observations a cell, from so few values that much ties and overlaps; some negative."""
    return rng.integers(1, 8, (rows, 4, 2)) - rng.choice([0, 0, 3], (4, 1))


def as_table(draws):
    """Intervals in the first two columns, and even chances of two points in the others."""
    return pd.DataFrame(
        [[*(pd.Interval(*sorted(cell)) for cell in row[:2]), *row[2:]] for row in draws],
        columns=list(WEIGHTS),
    )


@both
@seeded
@given(seeds, sizes)
def test_shuffling_rows_and_columns_changes_no_rank(method, seed, rows):
    table = random_table(seed, rows, kinds=10)
    shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    assert ranks(shuffled, method) == ranks(table, method)


@both
@seeded
@given(seeds, sizes, st.sampled_from([None, WEIGHTS]))
def test_multiplying_columns_changes_no_rank(method, seed, rows, weights):
    rng = np.random.default_rng(seed)
    draws, blank = samples(rng, rows), rng.random((rows, 4)) < 0.1
    scaled = draws * 10 ** rng.uniform(-9, 9, (4, 1))
    before, after = (ranks(as_table(x).mask(blank), method, weights) for x in (draws, scaled))
    assert after == before


@both
@seeded
@given(seeds, sizes)
def test_a_dominated_row_comes_after_and_an_identical_row_ties(method, seed, rows):
    rng = np.random.default_rng(seed)
    draws = samples(rng, rows)
    loss = rng.choice([0, 0, 0, 1e-6, 0.3, 2], draws.shape) * [[1], [1], [-1], [-1]]
    rank = ranks(as_table(np.concatenate([draws, draws + loss, draws])), method)
    original, worse, same = np.reshape([rank[str(row)] for row in range(3 * rows)], (3, rows))
    assert (same == original).all()
    assert (np.sign(worse - original) == loss.any(axis=(1, 2))).all()


@both
@seeded
@given(seeds, sizes)
def test_weightless_missing_and_constant_criteria_change_nothing(method, seed, rows):
    table = random_table(seed, rows, kinds=7)
    wider = table.assign(noise=range(rows), blank=None, flat="G")
    more = WEIGHTS | {"noise": 0, "blank": 0.5, "flat": 2}
    plain = reference.rank(table, weights=WEIGHTS, cost=COST, method=method)
    padded = reference.rank(wider, weights=more, cost=COST, method=method)
    pd.testing.assert_frame_equal(padded.table, plain.table)
    assert padded.weights.tolist() == pytest.approx([*plain.weights, 0, 0, 0])
    assert "'blank' is wholly missing" in str(padded) and "'flat' is constant" in str(padded)


@both
@pytest.mark.parametrize(
    "values, cost",
    [([0, 3, 12], True), ([6, 0, -4], False), ([-2, -4, -6], False), ([-6, -4, 2], True)],
)
def test_zeros_and_negative_values_rank_properly(method, values, cost):
    ranking = reference.rank(
        pd.DataFrame({"x": values}, list("abc")), cost=["x"] * cost, method=method
    )
    assert ranking.table["rank"].to_dict() == {"a": 1, "b": 2, "c": 3}
    assert ranking.table.score.between(0, 1).all()
    assert ("'x' reaches 0 or below" in ranking.headline()) == (method == "cluster")


@both
def test_one_alternative_and_two(method):
    table = pd.DataFrame({"price": ["1-3", "4"], "quality": ["G", "G"]}, index=["a", "b"])
    alone = reference.rank(table[:1], cost=["price"], method=method)
    assert alone.table["rank"].tolist() == [1]
    assert method != "cluster" or alone.table.plausibility.tolist() == [1]
    assert "a ranks first of 1" in str(alone)
    pair = reference.rank(table, cost=["price"], method=method)
    assert pair.table.score.tolist() == pytest.approx(
        [2 / 3, 1 / 3] if method == "cluster" else [1 / 2, 1 / 4]
    )


@both
@pytest.mark.parametrize(
    "cells, expected",
    [
        (["5", "60%: 5; 40%: 9"], [2, 1]),  # always share a cluster
        (["1 or 7", "3", "3 or 7", "4"], [2, 4, 1, 2]),  # literally, the best comes last
        (["0.1-0.3", "0.2", "normal(0.2, 0.01)", "0.7"], [2, 2, 2, 1]),
    ],
)
def test_tie_breaking_ends_with_the_order_of_expectations(method, cells, expected):
    rank = ranks(pd.DataFrame({"x": cells}), method, None, [])
    assert [rank[str(row)] for row in range(len(cells))] == expected


@both
@pytest.mark.parametrize("factors", [(1, 1, 1), (0.1, 1 / 3, 7e11)])
def test_mirror_images_tie_through_rounding(method, factors):
    triples = np.random.default_rng(0).uniform(1, 9, (400, 3))
    table = np.concatenate([triples[:, turn] for turn in permutations(range(3))]) * factors
    rank = pd.Series(ranks(pd.DataFrame(table), method, None, [])).rename(int).sort_index()
    rank = rank.to_numpy().reshape(6, 400)
    assert (rank == rank[0]).all()


def test_many_close_rows_that_are_all_undominated_are_not_tied():
    x = np.linspace(100, 101, 200_000)
    table = pd.DataFrame({"x": x, "y": x[::-1]})
    assert reference.rank(table, weights=[0.6, 0.4], cost=[]).table["rank"].is_unique


@both
def test_a_tiny_edge_on_a_light_criterion_still_counts(method):
    table = pd.DataFrame({"x": [1, 1, 2], "y": [1e12, 1e12 + 1, 5]}, index=list("abc"))
    assert ranks(table, method, [1, 1e-6], ["x"]) == {"b": 1, "a": 2, "c": 3}


@pytest.mark.parametrize("rows", [5, 21, 1000])
@pytest.mark.parametrize("odd, cost", [(0, True), (0.001, True), (1e6, False), (-500, True)])
def test_one_extreme_cell_on_a_light_criterion_does_not_make_the_dearest_win(rows, odd, cost):
    other = [3.0, *np.linspace(2, 4, rows - 2), odd]
    table = pd.DataFrame({"price": np.linspace(100, 300, rows), "other": other})
    ranking = reference.rank(table, weights=[0.8, 0.2], cost=["price", "other"][: 1 + cost])
    assert ranking.table.index[-1] != ranking.best[0] != str(rows - 1)
    assert ranking.expectations.price.iloc[0] <= 110
    assert ranking.tiers.other[str(rows - 1)] == 1


def test_the_lowest_of_many_small_costs_does_not_take_the_whole_criterion():
    defects = np.linspace(0.001, 5, 500)
    price = np.r_[300, np.random.default_rng(0).uniform(100, 300, 499)]
    table = pd.DataFrame({"price": price, "defects": defects})
    ranking = reference.rank(table, weights=[0.8, 0.2], cost=["price", "defects"])
    assert ranking.expectations.price.iloc[0] < 110


def test_a_blank_does_not_borrow_from_an_outlier():
    table = pd.DataFrame(
        {"capacity": [10, 12, 11, 1000, None], "price": [100, 100, 100, 9000, 120]},
        index=["a", "b", "c", "huge", "blank"],
    )
    rank = ranks(table, weights=[0.3, 0.7], cost=["price"])
    assert rank["b"] == 1 and rank["blank"] > rank["c"]


@pytest.mark.parametrize(
    "values, useless, cost",
    [([0, 3, 12], 10_000, True), ([6, 0, -4], -10_000, False), ([100, 300, None], 10_000, True)],
)
def test_a_far_useless_row_does_not_silence_a_criterion(values, useless, cost):
    table = pd.DataFrame({"x": [*values, useless], "quality": ["A", "G", "G", "VP"]}, list("abcd"))
    assert reference.rank(table, weights=[0.7, 0.3], cost=["x"] * cost).best == ["a"]


def test_one_loss_does_not_magnify_small_differences_in_profit():
    table = pd.DataFrame({"profit": [100, 101, 102, -1], "quality": ["VG", "A", "A", "VP"]})
    assert reference.rank(table, cost=[]).best == ["0"]
