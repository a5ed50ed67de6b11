import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from scipy import stats
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

from evidential.classification.gaussian import GaussianMasses
from evidential.core.dempster import conjunction, self_combination
from evidential.core.evidence import Evidence
from evidential.errors import InputError
from evidential.experiments.section5 import learned
from evidential.experiments.section5.datasets import Dataset, correct, corrected_test, load, table14
from evidential.experiments.section5.masses import (
    BoxCoxMasses,
    box_cox_exponents,
    held_out,
    jarque_bera,
    pairwise_self_combination,
)
from evidential.experiments.section5.protocols import (
    AS_PUBLISHED,
    as_described,
    as_published,
    explained,
    leak_free,
    repeated,
)
from evidential.experiments.section5.search import (
    accuracy_on,
    at_random,
    bayesian,
    proposed,
    with_best_alpha,
)
from evidential.fusion.definitions import ClusterRule

IRIS, WINE, GLASS = map(load, ("Iris", "Wine", "Glass"))


def test_box_cox_step_equals_scipys():
    random = np.random.default_rng(0)
    samples = [random.gamma(shape, size=size) for shape, size in ((0.5, 9), (3, 60), (40, 25))]
    expected = [stats.boxcox(sample)[1] for sample in samples]
    found = box_cox_exponents([*samples, np.full(5, 0.1)])
    np.testing.assert_allclose(found, [*expected, 1], atol=1e-5)
    np.testing.assert_allclose(jarque_bera(WINE.X), stats.jarque_bera(WINE.X, axis=0).statistic)


def test_box_cox_masses_are_the_plain_ones_where_every_attribute_is_normal():
    cited, plain = (
        g().fit(IRIS.X, IRIS.y).evidence(IRIS.X) for g in (BoxCoxMasses, GaussianMasses)
    )
    np.testing.assert_allclose(cited.masses, plain.masses, atol=1e-12)


@pytest.mark.filterwarnings("error")
def test_extreme_exponents_leave_the_masses_valid():
    for fold in range(5):
        masses = held_out(GLASS.split(fold)[0]).masses
        np.testing.assert_allclose(masses.sum(axis=-1), 1)


def test_pairwise_combination_is_dempsters_rule_until_the_masses_miss_one():
    masses = np.random.default_rng(0).dirichlet(np.ones(7), 4)
    average = Evidence(tuple("abc"), tuple(range(1, 8)), masses)
    exact = self_combination(average, 5).on(average.sets).masses
    np.testing.assert_allclose(pairwise_self_combination(average, 5).masses, exact)
    short = pairwise_self_combination(replace(average, masses=0.9999 * masses), 5)
    assert (short.masses.sum(axis=-1) < 0.9995).all()


def test_the_searchs_score_is_the_accuracy_of_a_fresh_run():
    evidence = held_out(WINE)
    score = accuracy_on(evidence, WINE.y)
    for rule in ClusterRule(0.5, 2, 0.125), ClusterRule(0.5, 2, 8), ClusterRule(90, 0.01):
        assert score(rule) == correct(proposed(evidence, rule), WINE.y).mean()


def test_of_equally_good_alphas_the_nearest_to_1_is_taken():
    assert with_best_alpha(lambda rule: rule.alpha >= 3, ClusterRule(2, 5)) == ClusterRule(2, 5, 3)


def test_scores_equal_scikit_learns_and_total_conflict_is_wrong():
    scores = np.random.default_rng(0).random((214, 6))
    predicted = scores.argmax(axis=1)
    for class_f1, metric in (True, metrics.f1_score), (False, metrics.recall_score):
        expected = [
            *metric(GLASS.y, predicted, average=None),
            metrics.accuracy_score(GLASS.y, predicted),
            metrics.f1_score(GLASS.y, predicted, average="macro"),
        ]
        np.testing.assert_allclose(table14(scores, GLASS, class_f1), expected)
    assert not correct(scores * np.nan, GLASS.y).any()


def test_corrected_test_is_the_paired_test_with_a_larger_variance():
    differences = np.random.default_rng(0).normal(0.3, 1, (10, 5))
    t = stats.ttest_1samp(differences.ravel(), 0).statistic / np.sqrt(1 + 50 / 4)
    assert corrected_test(differences).p == pytest.approx(2 * stats.t.sf(abs(t), 49))
    assert corrected_test(np.zeros((2, 5))) == (0, 0, 0, 1)


def test_a_started_search_keeps_its_start_and_its_range():
    tried = []
    start = ClusterRule(0.002, 500)
    assert bayesian(lambda setting: tried.append(setting) or 0.5, 12, 0, start) == start
    assert len(set(tried)) == 12
    assert all(0.001 <= mu <= 2 and 0.5 <= lam <= 1000 for mu, lam, *_ in tried)


def test_box_cox_masses_do_not_depend_on_how_far_below_zero_an_attribute_lies():
    at_zero = WINE.X - WINE.X.min(axis=0)
    one, other = (BoxCoxMasses().fit(X, WINE.y).evidence(X) for X in (at_zero, at_zero - 64))
    np.testing.assert_allclose(one.masses, other.masses, atol=1e-4)


def tampered(data):
    """Fold 0 with wrong labels and half its rows spoilt; and the rows that kept their values."""
    rows = np.flatnonzero(data.fold == 0)
    X, y = data.X.copy(), data.y.copy()
    X[rows[::2]] = 3 * X[rows[::2], ::-1]
    y[rows] = (y[rows] + 1) % len(data.classes)
    return replace(data, X=X, y=y), rows[1::2]


def assert_only_the_other_folds_move(before, after, kept):
    np.testing.assert_allclose(before[kept], after[kept], atol=1e-12)
    assert not np.allclose(before[WINE.fold != 0], after[WINE.fold != 0], equal_nan=True)


@pytest.mark.parametrize("generator", [BoxCoxMasses, GaussianMasses])
def test_a_held_out_fold_cannot_alter_what_is_fitted_or_tuned_for_it(generator):
    altered, kept = tampered(WINE)
    seen = []

    def search(score, trials, seed):
        seen.append([score(ClusterRule(mu, lam)) for mu in (0.01, 1) for lam in (0.01, 1)])
        return bayesian(score, trials, seed)

    options = {"classifiers": {"Naive Bayes": GaussianNB()}, "search": search, "trials": 3}
    one, other = (leak_free(data, generator, **options) for data in (WINE, altered))
    assert seen[0] == seen[5] and seen[1] != seen[6]
    assert one.settings[0] == other.settings[0]
    assert len(one.scores) == 8
    for method in one.scores:
        assert_only_the_other_folds_move(one.scores[method], other.scores[method], kept)


def test_nor_can_it_alter_the_run_as_described_or_the_learned_baselines(monkeypatch):
    monkeypatch.setattr(learned, "EPOCHS", 2)
    altered, kept = tampered(WINE)
    with parallel_config(backend="sequential"):
        one, other = (as_described(data, trials=3) for data in (WINE, altered))
    assert one.settings[0] == other.settings[0]
    for before, after in (
        (one.scores["Proposed"], other.scores["Proposed"]),
        learned.network_scores([(WINE, 0), (altered, 0)]),
        [learned.svm_scores(data, 0) for data in (WINE, altered)],
    ):
        assert_only_the_other_folds_move(before, after, kept)


def test_the_same_tampering_does_reach_the_published_glass_masses():
    altered, kept = tampered(GLASS)
    before, after = (AS_PUBLISHED.masses(data).masses[kept] for data in (GLASS, altered))
    assert not np.allclose(before, after)


@pytest.mark.filterwarnings("error")
def test_any_table_and_any_rule_can_be_run_without_a_printed_value():
    random = np.random.default_rng(0)
    labels = np.repeat([7, 3, 5], [20, 12, 5])
    X = np.c_[random.normal(-labels, 0.1), random.normal(labels, 0.1), labels == 7, 0 * labels]
    X[0] = np.nan
    rules = {"named": "dempster", "own": lambda masses: conjunction(masses)[0]}
    with parallel_config(backend="sequential"):
        table = repeated(Dataset.of("mine", X, labels), 2, rules=rules, search=at_random, trials=3)
    assert table.shape == (10, 4)
    assert table.own.equals(table.named) and (table.mean() > 0.9).all()
    with pytest.raises(InputError, match="every value"):
        BoxCoxMasses().fit(X, labels)
    with pytest.raises(InputError, match="5 rows or more"):
        Dataset.of("mine", X[:-1], labels[:-1])


def test_a_dask_cluster_gives_the_same_searches():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # Its health page.
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        with parallel_config(backend="dask"):
            remote = as_described(IRIS, trials=12, seed=0)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0
    with parallel_config(backend="sequential"):
        assert remote.settings == as_described(IRIS, trials=12, seed=0).settings


@pytest.mark.parametrize(
    ("name", "right"), [("Iris", 145), ("Wine", 172), ("Seeds", 193), ("Glass", 113)]
)
def test_the_published_conditions_give_the_printed_accuracy(name, right):
    run = as_published(load(name))
    assert correct(run.scores["Proposed"], run.data.y).sum() == right


def test_ds_svm_gives_the_printed_accuracy_on_wine():
    assert correct(learned.svm_scores(WINE.refolded(42), 0), WINE.y).sum() == 170


def test_rb_gives_the_printed_iris_column():
    column = table14(as_published(IRIS).scores["RB"], IRIS)
    assert column.round(4).tolist() == [0.9796, 0.8952, 0.8660, 0.9133, 0.9136]


def test_a_search_on_all_rows_gives_the_printed_exponents_of_seeds():
    seeds = load("Seeds")
    score = accuracy_on(AS_PUBLISHED.masses(seeds), seeds.y)
    lam, mu, *_ = bayesian(
        lambda drawn: score(AS_PUBLISHED.rule(ClusterRule(drawn.lam, drawn.mu))), 50, seed=42
    )
    assert (round(mu, 4), round(lam, 4)) == (0.0017, 0.0103)


def test_a_cell_names_the_departures_that_it_needs_and_their_source():
    needs = AS_PUBLISHED.needed(lambda c: pd.DataFrame({"x": [1.0 * c.underflow, 1]}, ["a", "b"]))
    assert needs == {("a", "x"): ["underflow"], ("b", "x"): []}
    assert "underflow to 0" in explained(needs)["departure"]["a", "x"]
    for source in explained({name: [name] for name in AS_PUBLISHED._fields})["evidence"].values():
        assert re.match(r"Ma-27/ClusterBBA at [0-9a-f]{7}, \S+\.\w+", source)
