"""The steps of the method `learned`, each against a plain reference, and their constants."""

import numpy as np
import pytest
from crowds import crowd
from scipy.special import softmax
from sklearn.metrics import cohen_kappa_score

from evidential.tools.many import calibration, confusion, copies, meaning
from evidential.tools.many.bayes import Habits, Said, answers
from evidential.tools.many.learnable import obstacle, rounds
from evidential.tools.many.log import UNKNOWN, log_of, normalised


def as_log(votes, k, kept=None):
    """The log of a table of votes (problems, sources)."""
    kept = votes >= 0 if kept is None else kept
    problem, source = map(np.ascontiguousarray, np.nonzero(kept))
    return log_of(problem, source, votes[kept], np.eye(k), votes.shape, False)


def graded_log(shares):
    """The log of probabilities (problems, sources, hypotheses)."""
    problem, source = np.indices(shares.shape[:2]).reshape(2, -1)
    rows = shares.reshape(len(problem), -1)
    return log_of(problem, source, np.arange(len(rows)), rows, shares.shape[:2], True)


def unknown(log):
    return np.full(log.problems, UNKNOWN)


def fitted(log, belief=None):
    belief = normalised(log.by_entry.T @ log.favours) if belief is None else belief
    return confusion.fit(log, np.ones(len(log.entry)), belief, unknown(log))


@pytest.mark.parametrize("sources", [2, 15, 16, 17, 33, 1500])
@pytest.mark.parametrize("graded", [False, True])
def test_the_answers_are_those_of_counting_without_the_problem(sources, graded):
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(3, 0.5), (4, sources))
    shares[:2, 0] = 0.4, 0.4, 0.2  # a statement of two hypotheses
    log = graded_log(shares) if graded else as_log(shares.argmax(axis=2), 3)
    belief, prior = rng.dirichlet(np.ones(3), 4), np.r_[1.0, 2, 3]
    entry, weight = log.entry.reshape(4, -1), rng.choice([1, 0.5], (4, sources))
    typical = rng.dirichlet(np.ones(3), len(log.speaker))
    credit = np.einsum("psh,ph->ps", log.favours[entry], belief)
    record = np.column_stack([credit.sum(axis=0), [4] * sources])
    totals = np.tile(belief.sum(axis=0), (sources, 1))
    habits = Habits(log.by_entry @ belief, totals, record, 2.0, typical, 0.95, prior)
    for p, ours in enumerate(answers(Said.of(log, weight.ravel()), habits, belief)):
        others, favours = np.arange(4) != p, log.favours[entry[p]]
        right = credit[others].mean(axis=0)[:, None]
        evenly = favours * right + (1 - favours) * (1 - right) / 2
        counts = (entry[others] == entry[p]).T @ belief[others]
        chance = (counts + 2 * evenly) / (belief[others].sum(axis=0) + 2)
        if graded:
            chance *= np.clip(0.05 + 0.95 * shares[p] / typical[entry[p]], 0.1, 10)
        np.testing.assert_allclose(ours, softmax(np.log(prior) + weight[p] @ np.log(chance)))


def test_agreement_is_cohens_kappa():
    _, _, votes = crowd(0, [0.9, 0.6, 0.8], 3, 200)
    alike = copies.shared_errors(as_log(votes, 3), votes.ravel(), np.arange(3), np.full(200, 3))
    assert alike.kappa()[0, 2] == pytest.approx(cohen_kappa_score(*votes.T[[0, 2]]))


def test_shared_errors_against_their_definition():
    rng, truth, votes = crowd(0, [0.7, 0.6, 0.5], 3, 60)
    kept, excess = rng.random(votes.shape) < 0.8, []
    for s, t in (0, 2), (2, 0):
        wrong = np.flatnonzero(kept[:, s] & (votes[:, s] != truth))
        chance = [np.mean(votes[kept[:, t] & (truth == truth[p]), t] == votes[p, s]) for p in wrong]
        both = wrong[kept[wrong, t]]
        excess.append(np.sum((votes[both, s] == votes[both, t]) - np.mean(chance)))
    ours = copies.shared_errors(as_log(votes, 3, kept), votes[kept], np.array([0, 2]), truth)
    np.testing.assert_allclose(ours.excess, np.mean(excess) * (1 - np.eye(2)))


@pytest.mark.parametrize(("copied", "linked"), [(0.4, False), (0.6, True)])
def test_sources_are_linked_if_they_share_over_half_of_their_errors(copied, linked):
    rng, truth, votes = crowd(0, [0.8] * 4 + [0.6] * 2, 3, 3000)
    votes[:, 5] = np.where(rng.random(3000) < copied, votes[:, 4], votes[:, 5])
    cluster = copies.clusters(as_log(votes, 3), truth)
    assert (cluster[4] == cluster[5]) == linked


def test_random_witnesses_do_not_show_two_good_sources_wrong(monkeypatch):
    log = as_log(crowd(8, [0.9] * 2 + [1 / 3] * 5)[2], 3)
    assert len(set(copies.clusters(log, unknown(log)))) == 7
    monkeypatch.setattr(copies, "DISSENT", 2.5)
    assert len(set(copies.clusters(log, unknown(log)))) == 6


@pytest.mark.parametrize(("correlation", "twins"), [(0.92, False), (0.98, True)])
def test_probabilities_that_vary_in_step_are_copies(correlation, twins):
    rng = np.random.default_rng(0)
    noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 500)
    second = rng.choice([0.2, 0.8], (500, 1)) + 0.03 * noise
    log = graded_log(np.stack([1 - second, second], axis=2))
    assert (len(set(copies.clusters(log, unknown(log)))) == 1) == twins


def test_copies_are_sought_among_the_busiest_and_on_a_sample(monkeypatch):
    rng, truth, votes = crowd(0, [0.8] * 4 + [0.6], 3, 1000)
    kept = rng.random((1000, 6)) < [1, 1, 1, 1, 1, 0.9]
    log = as_log(votes[:, [0, 1, 2, 3, 4, 4]], 3, kept)
    monkeypatch.setattr(copies, "MAX_PAIRS", 15_000)
    assert copies.clusters(log, truth).tolist() == [0, 1, 2, 3, 4, 4]
    monkeypatch.setattr(copies, "MAX_COMPARED", 5)
    assert copies.clusters(log, truth).tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(("drawn", "found"), [(0.1, 4), (10, 10), (100, 100), (1e6, 1000)])
def test_the_pull_finds_the_strength_of_a_dirichlet_prior_within_its_bounds(drawn, found):
    rng, expected = np.random.default_rng(0), np.r_[0.5, 0.3, 0.2]
    counts = rng.multinomial(400, rng.dirichlet(drawn * expected, 2000))
    ours = confusion.pull((counts**2 / expected).sum(axis=1), counts.sum(axis=1), 3)
    assert ours == pytest.approx(found, rel=0.15)


def test_fitting_stops_within_half_a_point_of_where_it_would_settle(monkeypatch):
    log = as_log(crowd(0, [0.9, 0.7, 0.6, 0.5, 0.4], 3, 1000)[2], 3)
    early = fitted(log).belief
    monkeypatch.setattr(confusion, "SETTLED", 0)
    assert 0 < abs(early - fitted(log).belief).sum() / 2 / 1000 < 0.005


def test_sources_that_always_agree_are_expected_to_err_once_in_twenty():
    log = as_log(np.tile(np.arange(40)[:, None] % 2, 3), 2)
    right, reports = fitted(log).habits.record[0]
    assert (right - 40) / (reports - 40) == pytest.approx(0.95, abs=0.002)


def test_twenty_claims_are_taken_to_have_held():
    assert confusion._trust(had=0, claimed=20) == 0.5


@pytest.mark.parametrize(
    ("counts", "firm"),
    [((70, 30), 1), ((60, 40), 0.5), ((6, 4), 0.5), ((41, 59), 0), ((39, 61), 0.55)],
)
def test_how_firmly_a_source_names_a_class(counts, firm):
    tables = np.array([[counts, (0, 1)]], float).swapaxes(1, 2)
    assert meaning._preferences(tables)[1][0, 0] == pytest.approx(firm)


@pytest.mark.parametrize(("given", "renamed"), [(8, False), (12, True)])
def test_five_known_answers_a_class_weigh_as_much_as_all_the_sources(given, renamed):
    lie = np.arange(100) % 2
    log = as_log(np.tile(lie[:, None], 4), 2)
    known = np.where(np.arange(100) < given, 1 - lie, UNKNOWN)
    assert meaning.meaning(log, fitted(log), np.arange(4), known)[0] == renamed


@pytest.mark.parametrize("slip", [0, 0.1])
def test_calibration_finds_the_power_and_the_slip(slip):
    rng = np.random.default_rng(0)
    scores = 4 * rng.normal(size=(4000, 3))
    happened = rng.multinomial(1, (1 - slip) * softmax(scores, axis=1) + slip / 3)
    best = calibration._best(softmax(2 * scores, axis=1), happened, 1, calibration.SLIPS)
    assert best.power == pytest.approx(0.5, abs=0.08) and best.slip == pytest.approx(slip, abs=0.03)


def test_one_surprise_among_five_known_answers_shows_little_slip():
    belief, happened = np.tile([0.999, 0.001], (5, 1)), np.eye(2)[[0, 0, 0, 0, 1]]
    assert calibration._best(belief, happened, 1, calibration.SLIPS).slip < 0.1


@pytest.mark.parametrize(("problems", "learnt"), [(29, False), (30, True)])
def test_it_takes_thirty_problems_to_learn(problems, learnt):
    log = as_log(crowd(0, [0.9] * 3, 2, problems)[2], 2)
    assert (obstacle(log, unknown(log)) == "") == learnt


@pytest.mark.parametrize(("agreed", "learnt"), [(64, False), (66, True), (34, True)])
def test_probabilities_must_be_related_by_three_standard_deviations(agreed, learnt):
    first = np.arange(100) % 2
    second = np.where(np.arange(100) < agreed, first, 1 - first)
    log = graded_log(0.1 + 0.8 * np.eye(2)[np.column_stack([first, second])])
    assert (obstacle(log, unknown(log)) == "") == learnt
    assert obstacle(log, first) == ""


@pytest.mark.parametrize(
    ("accuracies", "expected"), [([0.9] * 2, 50), ([0.9, 0.5], 3), ([0.9] + [0.5] * 16, 50)]
)
def test_the_votes_of_a_few_unrelated_sources_are_fitted_briefly(accuracies, expected):
    log = as_log(crowd(0, accuracies, 2)[2], 2)
    assert rounds(log, unknown(log)) == expected


@pytest.mark.parametrize(("second", "expected"), [(0.29, 50), (0.35, 3)])
def test_a_hypothesis_that_is_claimed_half_as_firmly_makes_a_set(second, expected):
    log = graded_log(np.tile([0.9 - second, second, 0.1], (40, 2, 1)))
    assert rounds(log, unknown(log)) == expected
