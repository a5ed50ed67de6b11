import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from evidential.classification.gaussian import GaussianMasses

seeded = settings(derandomize=True, max_examples=40, deadline=None)
seeds = st.integers(0, 10_000)


def dense(X, y, new):
    evidence = GaussianMasses().fit(np.array(X), np.array(y)).evidence(np.array(new))
    masses = np.zeros((*evidence.masses.shape[:2], 2 ** len(evidence.frame)))
    masses[..., evidence.sets] = evidence.masses
    return masses


def awkward(seed):
    """Few distinct values, so ties, constant classes and one-row classes abound; and gaps."""
    random = np.random.default_rng(seed)
    y = np.r_[0:4, random.integers(0, 4, 6)]
    X = random.choice([0.1, 0.2, 0.3, np.nan], (10, 5))
    return X, y, random.choice([0.1, 0.15, 0.2, 0.3, 0.7, np.nan], (6, 5))


@seeded
@given(seeds)
def test_masses_equal_the_plain_definition(seed):
    random = np.random.default_rng(seed)
    X, y, new = random.normal(size=(20, 2)), np.arange(20) % 4, random.normal(size=(3, 2))
    expected = np.zeros((3, 2, 16))
    for i, j in np.ndindex(3, 2):
        p = [norm.pdf(new[i, j], X[y == k, j].mean(), X[y == k, j].std(ddof=1)) for k in range(4)]
        for share in p:
            expected[i, j, sum(1 << k for k in range(4) if p[k] >= share)] = share / sum(p)
    np.testing.assert_allclose(dense(X, y, new), expected, atol=1e-12)


@seeded
@given(seeds, st.sampled_from([1e-200, -0.37, 3, 1e200]))
def test_units_change_nothing(seed, unit):
    X, y, new = awkward(seed)
    converted = dense((X + 32) * unit, y, (new + 32) * unit)
    np.testing.assert_allclose(converted, dense(X, y, new), atol=1e-8)
    np.testing.assert_allclose(converted.sum(axis=-1), 1)


@seeded
@given(seeds, st.permutations(range(4)))
def test_class_order_changes_nothing(seed, renamed):
    X, y, new = awkward(seed)
    image = [sum(1 << renamed[k] for k in range(4) if focal >> k & 1) for focal in range(16)]
    shuffled = dense(X[::-1], np.array(renamed)[y][::-1], new)
    np.testing.assert_allclose(shuffled[..., image], dense(X, y, new), atol=1e-12)


def test_a_gap_in_training_is_ignored():
    X, y = [[0.0], [2.0], [4.0], [7.0]], [0, 0, 1, 1]
    np.testing.assert_allclose(dense([*X, [np.nan]], [*y, 0], [[3.0]]), dense(X, y, [[3.0]]))


@pytest.mark.filterwarnings("error")
def test_missing_values_and_constant_or_empty_columns_are_vacuous():
    X = [[5, np.nan, 0], [5, np.nan, 1], [5, np.nan, 7]]
    np.testing.assert_array_equal(dense(X, [0, 0, 1], [[9, 1, np.nan]])[0, :, 0b11], 1)


@pytest.mark.filterwarnings("error")
def test_a_far_value_goes_to_the_widest_class():
    masses = dense([[0], [0.001], [0.1], [0.3]], [0, 0, 1, 1], [[-1e4], [1e308]])
    np.testing.assert_array_equal(masses[:, 0, 0b10], 1)


@pytest.mark.parametrize(
    ("X", "y"), [([0, 1, 2, 10], [0, 0, 0, 1]), ([0, 0, 10, 10], [0, 0, 1, 1]), ([0, 10], [0, 1])]
)
def test_a_class_that_does_not_vary_claims_its_neighbourhood(X, y):
    masses = dense(np.c_[X], y, [[1], [9]])
    assert masses[0, 0, 0b01] > 0.6
    assert masses[1, 0, 0b10] > 0.6


def test_only_sets_in_use_are_listed_even_for_many_classes():
    y = np.arange(140) // 2
    model = GaussianMasses().fit(np.c_[y * 1e3 + np.arange(140) % 2], y)
    assert model.evidence(np.array([[0.0], [69e3]])).sets == (1, 1 << 69)
