"""The seven comparison methods and the WS coefficient."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import reference_comparison as reference
from pymcdm import correlations, methods, normalizations

from evidential.errors import InputError
from evidential.ranking import baselines
from evidential.ranking.baselines import averse_preference, preference
from evidential.ranking.cells import criterion_of
from evidential.ranking.problem import Problem
from evidential.ranking.ws import ws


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


def problem_of(values, weights, cost=None):
    """A problem of plain numbers (rows, criteria), in which NaN is a blank."""
    cells = pd.DataFrame(values).map(str).replace("nan", "")
    cost = [False] * len(weights) if cost is None else cost
    criteria = tuple(criterion_of(f"c{j}", cost[j], cells[j].tolist()) for j in cells)
    return Problem([f"r{row}" for row in cells.index], criteria, weights)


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
    with pytest.raises(InputError, match="WS needs"):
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
    for values, weights, cost in reference.crisp_problems():
        expected = theirs(values, weights, np.where(cost, -1, 1), validation=False)
        assert ours(problem_of(values, weights, cost)) == pytest.approx(expected)


def test_electre_equals_the_reference():
    for values, weights, cost in reference.crisp_problems():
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
    price = criterion_of("price", True, ["10", "10-30", "50", ""])
    quality = criterion_of("quality", False, ["A", "P or G", "50%: P; 50%: G", ""])
    np.testing.assert_allclose(preference(price), [9, 7, 1, np.nan])
    np.testing.assert_allclose(preference(quality), [5, 5, 5, np.nan])
    np.testing.assert_allclose(averse_preference(price), [9, 7, 1, 1])
    np.testing.assert_allclose(averse_preference(quality), [5, 5 - 2 * np.log(2) / np.log(9), 5, 1])
