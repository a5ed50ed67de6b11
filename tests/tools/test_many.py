"""`fuse_many`: reading, any rule on every problem, and what the default learns."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import cohen_kappa_score

import evidential as ev
from evidential.core.evidence import pignistic
from evidential.experiments import sensors
from evidential.fusion.rules import RULES, combine
from evidential.tools.many import learned
from evidential.tools.many.result import fuse_many


def say(rng, truth, accuracy, k):
    """Independent votes (problems, sources) with the given accuracies."""
    shape = len(truth), np.shape(accuracy)[-1]
    wrong = (truth[:, None] + rng.integers(1, k, shape)) % k
    return np.where(rng.random(shape) < accuracy, truth[:, None], wrong)


def long(votes, kept=None):
    problem, source = np.nonzero(np.ones(votes.shape) if kept is None else kept)
    return pd.DataFrame({"problem": problem, "source": source, "vote": votes[problem, source]})


def majority(table, truth):
    """The vote's accuracy; a tie shares the credit."""
    counts = pd.crosstab(table.problem, table.vote).to_numpy()
    top = counts == counts.max(axis=1, keepdims=True)
    return np.mean(top[np.arange(len(truth)), truth] / top.sum(axis=1))


def accuracy(result, truth):
    return np.mean(result.best.to_numpy() == truth)


def groups(result):
    return [cluster for cluster in result.clusters if len(cluster) > 1]


def crowd(seed, accuracies, k=3, problems=300):
    rng = np.random.default_rng(seed)
    truth = rng.integers(k, size=problems)
    return rng, truth, say(rng, truth, accuracies, k)


@pytest.mark.parametrize("method", list(RULES))
def test_every_rule_gives_what_fuse_gives_with_sources_missing(method):
    rng = np.random.default_rng(0)
    table = long(np.zeros((6, 4)), rng.random((6, 4)) < 0.7).drop(columns="vote")
    table[["A", "B", "A|C", "A|B|C"]] = rng.dirichlet(np.ones(4), len(table))
    result = fuse_many(table.sample(frac=1, random_state=0), method)
    for problem, rows in table.groupby("problem"):
        alone = ev.fuse(rows.iloc[:, 2:].to_dict("records"), method).probability
        np.testing.assert_allclose(result.probability.loc[problem], alone, atol=1e-9)


VOTES = pd.DataFrame({"day": ["mon", "mon", "tue", "tue"], "who": [*"xyxy"], "vote": [*"aaab"]})


def test_a_problem_in_total_conflict_is_named():
    with pytest.raises(ev.TotalConflictError, match="1 of 2 problems: tue"):
        fuse_many(VOTES, "dempster")


def test_a_function_is_named_with_the_problem_that_it_fails_on():
    def fussy(sources):
        return sources[0] if sources[0] == sources[1] else {}

    with pytest.raises(ev.InputError, match="fussy fails on problem tue"):
        fuse_many(VOTES, fussy)


def test_few_problems_are_fused_as_fuse_does_and_a_tie_is_named():
    result = fuse_many(VOTES)
    alone = ev.fuse([{"a": 1}, {"a": 1}], frame=["a", "b"]).probability
    np.testing.assert_allclose(result.probability, [alone, [0.5, 0.5]])
    assert "too few to learn from" in result.headline()
    assert "first of equals: tue." in result.headline()


@pytest.mark.parametrize(
    "labels", [[3, 10], [False, True], ["A|B", "NA"], [0.5, 1.5], [1, "one"], [date.min, date.max]]
)
@pytest.mark.parametrize("method", ["learned", "murphy"])
def test_labels_and_names_keep_their_type(labels, method):
    _, truth, votes = crowd(0, [1, 1, 0.8], 2, 30)
    table, days = long(votes), pd.date_range("2024-01-01", periods=30)
    table = table.assign(vote=[labels[v] for v in table.vote], problem=days[table.problem])
    result = fuse_many(table, method, truth={days[0]: labels[truth[0]]})
    assert [(type(x), x) for x in result.best.tolist()] == [
        (type(labels[t]), labels[t]) for t in truth
    ]
    assert result.best.index.tolist() == days.tolist()
    assert result.reliability.index.tolist() == [0, 1, 2]
    assert len(json.loads(json.dumps(result.to_dict()))["best"]) == 30


def test_nullable_integer_votes_stay_integers():
    result = fuse_many(VOTES.assign(vote=pd.array([1, 1, None, 2], "Int64")))
    assert [repr(label) for label in result.best] == ["1", "2"]


def test_a_source_that_reports_twice_has_one_say():
    table = pd.DataFrame({"p": 1, "s": [*"xxxyzz"], "v": [*"aaabab"]})
    expected = ev.fuse([{"a": 1}, {"b": 1}, {"a": 0.5, "b": 0.5}], "murphy").probability
    result = fuse_many(table, "murphy")
    np.testing.assert_allclose(result.probability.loc[1], expected)
    assert "In 3 rows a source reports again" in result.read


def test_a_file_and_its_known_answers(tmp_path):
    _, truth, votes = crowd(1, [0.9, 0.7, 0.6, 0.6])
    long(votes)[["source", "vote", "problem"]].to_csv(tmp_path / "votes.csv", index=False)
    known = pd.Series(truth[:50], name="answer").rename_axis("problem")
    known.to_csv(tmp_path / "known.csv")
    expected = fuse_many(long(votes), truth=known).probability
    for given in tmp_path / "known.csv", known, known.to_dict():
        result = fuse_many(tmp_path / "votes.csv", truth=given, by="problem")
        np.testing.assert_allclose(result.probability, expected)
    assert expected.to_numpy()[range(50), truth[:50]].tolist() == [1] * 50


def test_probability_tables_equal_the_long_table_and_are_left_alone():
    shares = np.random.default_rng(0).dirichlet(np.ones(3), (3, 40))
    shares[2, 5:9] = np.nan
    before, labels = shares.copy(), [7, 8, 9]
    frames = {
        n: pd.DataFrame(t, columns=labels).dropna() for n, t in zip("xyz", shares, strict=True)
    }
    expected = fuse_many(pd.concat(frames, names=["source", "problem"]).reset_index(), by="problem")
    frames["y"] = frames["y"].iloc[::-1, ::-1]
    for result in fuse_many(frames), fuse_many(dict(zip("xyz", shares, strict=True)), frame=labels):
        pd.testing.assert_frame_equal(result.probability, expected.probability)
    assert expected.probability.columns.tolist() == labels
    np.testing.assert_array_equal(shares, before)


def test_silent_sources_and_problems_and_a_declared_hypothesis():
    _, truth, votes = crowd(0, [0.9] * 3, 2, 40)
    table = long(votes).assign(A=lambda t: 1 - t.vote, B=lambda t: t.vote).drop(columns="vote")
    table["*"] = 0
    blank = pd.DataFrame({"problem": [0, 40], "source": 3, "A": 0, "B": 0, "*": 1})
    result = fuse_many(pd.concat([table, blank], ignore_index=True), frame=["C"])
    np.testing.assert_allclose(result.probability.sum(axis=1), 1)
    assert result.probability.loc[40].max() < 0.7 and "C" not in set(result.best)
    assert result.reports[3] == 0 and np.isnan(result.reliability[3])
    assert fuse_many(long(votes), frame=[0, 1, 2]).probability.columns.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("reports", "options", "message"),
    [
        (VOTES, {"method": "learnt"}, "choose from learned"),
        (VOTES, {"mu": 2}, "belong to the method 'cluster'"),
        (VOTES, {"truth": {"mon": "c"}}, "'c' is none of the hypotheses"),
        (VOTES, {"truth": {"wed": "a"}}, "none of the problems"),
        (VOTES, {"truth": ["a", "b"]}, "by problem"),
        (VOTES, {"truth": pd.Series(["a", "b"], ["mon", "mon"])}, "two answers"),
        (VOTES.assign(vote="a"), {}, "nothing to decide"),
        ({}, {}, "give each source a table"),
        ({"x": [["a", "b"]]}, {}, "give each source a table"),
        ({"x": [[0.5, 0.5]], "y": [[0.5, 0.7]]}, {}, "source y, problem 0"),
        ({"x": [[1.5, -0.5]]}, {}, "at least 0"),
        ({"x": ["a", "b"], "y": ["a", "a"]}, {}, "a column of votes for each source"),
        (pd.DataFrame({"a": [*"xyy"], "sensor": [*"xyx"], "c": [*"xxy"]}), {}, "a column of votes"),
        (VOTES[["day", "vote", "who"]], {}, "'who': if this column names the sources"),
        ({"x": np.eye(2), "y": np.eye(3)}, {}, "differ in shape"),
        ({"x": np.eye(2)}, {"frame": "a,b,c"}, "2 columns"),
        (long(np.arange(2000).reshape(-1, 2)), {}, "2,000 different answers"),
        (long(np.arange(500).reshape(5, -1).repeat(6, axis=0)), {}, "too many to learn"),
    ],
)
def test_bad_input(reports, options, message):
    with pytest.raises(ev.InputError, match=message):
        fuse_many(reports, **options)


def as_log(votes, kept, k, shares=None):
    problem, source = np.nonzero(kept)
    starts, seen = np.r_[0, kept.sum(axis=1).cumsum()], kept.sum(axis=0)
    shares = np.zeros((0, k)) if shares is None else shares[kept]
    return learned.Log(
        starts, problem.copy(), source.copy(), votes[kept], shares, seen, (*votes.shape, k)
    )


@pytest.mark.parametrize("sources", [2, 16, 17, 33, 1500])
@pytest.mark.parametrize("graded", [False, True])
def test_the_answers_are_those_of_counting_without_the_problem(sources, graded):
    rng = np.random.default_rng(0)
    shares, typical = (rng.dirichlet(np.ones(3), size) for size in ((4, sources), (sources, 3)))
    votes, belief, prior = shares.argmax(axis=2), rng.dirichlet(np.ones(3), 4), np.r_[1.0, 2, 3]
    said, weight = np.eye(3)[votes], rng.choice([1, 0.5], votes.shape)
    counts = np.einsum("psj,ph->sjh", said, belief).copy()
    record = np.c_[np.einsum("shh->s", counts), [4] * sources]
    log = as_log(votes, votes >= 0, 3, shares if graded else None)
    habits = learned.Habits(counts, record, 2.0, typical, 0.8, prior)
    for p, ours in enumerate(learned._answers(log, habits, weight.ravel(), belief)):
        tables = np.einsum("psj,ph->sjh", np.delete(said, p, 0), np.delete(belief, p, 0))
        right = np.einsum("shh->s", tables)[:, None, None] / 3
        tables += 2 * np.where(np.eye(3), right, (1 - right) / 2)
        chance = tables[range(sources), votes[p]] / tables.sum(axis=1)
        if graded:
            chance *= np.clip(0.2 + 0.8 * shares[p] / typical[range(sources), votes[p]], 0.1, 10)
        np.testing.assert_allclose(ours, softmax(np.log(prior) + weight[p] @ np.log(chance)))


def test_agreement_is_cohens_kappa():
    _, _, votes = crowd(0, [0.9, 0.6, 0.8], 3, 200)
    sums = learned._shared_errors(as_log(votes, votes >= 0, 3), np.arange(3), np.full(200, 3))
    assert learned._kappa(*sums)[0, 2] == pytest.approx(cohen_kappa_score(*votes.T[[0, 2]]))


def test_shared_errors_against_their_definition():
    rng, truth, votes = crowd(0, [0.7, 0.6, 0.5], 3, 60)
    kept, excess = rng.random(votes.shape) < 0.8, []
    for s, t in (0, 2), (2, 0):
        wrong = np.flatnonzero(kept[:, s] & (votes[:, s] != truth))
        chance = [np.mean(votes[kept[:, t] & (truth == truth[p]), t] == votes[p, s]) for p in wrong]
        both = wrong[kept[wrong, t]]
        excess.append(np.sum((votes[both, s] == votes[both, t]) - np.mean(chance)))
    ours = learned._shared_errors(as_log(votes, kept, 3), np.array([0, 2]), truth)[0]
    np.testing.assert_allclose(ours, np.mean(excess) * (1 - np.eye(2)))


def test_it_learns_whom_to_trust_and_how_a_source_errs():
    _, truth, votes = crowd(0, [0.9, 0.7, 0.6, 0.6, 1 / 3, 0.9], problems=1000)
    votes[:, 5] = (votes[:, 5] + 1) % 3  # wired wrongly, but informative
    result = fuse_many(long(votes))
    np.testing.assert_allclose(result.reliability, (truth == votes.T).mean(axis=1), atol=0.03)
    assert accuracy(result, truth) > 0.94 > 0.8 > majority(long(votes), truth)
    assert not groups(result)


@pytest.mark.parametrize(("k", "copied", "copies"), [(2, 1, 6), (4, 0.9, 20), (3, 0.85, 6)])
def test_copies_and_near_copies_count_once(k, copied, copies):
    rng, truth, votes = crowd(k, [0.78] * 5 + [1 / k] * 3 + [0.55], k)
    echo = np.where(
        rng.random((300, copies)) < copied, votes[:, 8:], rng.integers(k, size=(300, copies))
    )
    result = fuse_many(long(np.c_[votes, echo]))
    assert groups(result) == [list(range(8, 9 + copies))]
    assert accuracy(result, truth) > accuracy(fuse_many(long(votes)), truth) - 0.02
    assert "count once: 8, 9, 10" in result.headline()


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize(
    "accuracies", [[0.95] * 5 + [0.6] * 4, [0.97] * 2 + [0.6] * 15, [0.99] * 6]
)
def test_accurate_sources_that_merely_agree_are_no_copies(accuracies, k):
    for seed in range(3):
        _, truth, votes = crowd(seed, accuracies, k)
        result = fuse_many(long(votes))
        assert not groups(result) and accuracy(result, truth) > 0.97


def test_accurate_sources_beside_copies():
    _, truth, votes = crowd(0, [0.95] * 4 + [0.55])
    result = fuse_many(long(votes[:, [0, 1, 2, 3] + [4] * 7]))
    assert groups(result) == [list(range(4, 11))] and accuracy(result, truth) > 0.97


@pytest.mark.parametrize("problems", [30, 60])
def test_few_problems_from_honest_sensors_cost_under_a_point(problems):
    rng, sharp, gain = np.random.default_rng(0), np.array([[3], [0.5], [0.5], [0.5]]), []
    for _ in range(1200 // problems):
        truth = rng.integers(2, size=problems)
        odds = sharp * (rng.normal(size=(4, problems)) + sharp * (truth - 0.5))
        tables = dict(enumerate(softmax(np.stack([0 * odds, odds], axis=2), axis=2)))
        gain.append(
            np.subtract(*(accuracy(fuse_many(tables, m), truth) for m in ("learned", "discounted")))
        )
    assert np.mean(gain) > -0.01


@pytest.mark.parametrize("sources", [50, 1500])
def test_sparse_sources_do_no_worse_than_the_vote(sources):
    rng, truth, votes = crowd(0, np.linspace(0.5, 0.95, sources), 2, 2000)
    table = long(votes, rng.random(votes.shape).argsort(axis=1) < 3)
    result = fuse_many(table)
    assert accuracy(result, truth) > majority(table, truth) - 0.005 and not groups(result)
    assert result.probability.max(axis=1).mean() == pytest.approx(accuracy(result, truth), abs=0.04)


def test_probabilities_are_calibrated_when_hard_problems_mislead_everyone():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=2000)
    seen = 1.8 * np.eye(4)[truth][:, None] + 0.8 * rng.normal(size=(2000, 1, 4))
    table = long((seen + rng.normal(size=(2000, 15, 4))).argmax(axis=2))
    for known, within in (None, 0.07), (pd.Series(truth[:400]), 0.03):
        result = fuse_many(table, truth=known)
        right = np.mean(result.best[400:] == truth[400:])
        assert result.probability[400:].max(axis=1).mean() == pytest.approx(right, abs=within)


def test_known_answers_expose_a_lying_majority():
    _, truth, votes = crowd(0, [0.85] * 8, 2)
    votes[:, 3:] = 1 - votes[:, 3:]
    assert accuracy(fuse_many(long(votes)), truth) < 0.1
    assert accuracy(fuse_many(long(votes), truth=pd.Series(truth[:10])), truth) > 0.95


@pytest.mark.parametrize("turning", [False, True])
def test_it_beats_the_one_problem_rules_on_lasting_faults(turning):
    """The simulator's truth is always A; turning the hypotheses gives each problem its own."""
    truth, ours, theirs = np.arange(200) % 3 * turning, [], []
    for fault in sensors.FAULTS:
        evidence = sensors.reports(sensors.Scenario("noisy", fault, 6, 200, 0))
        turn = (np.arange(3) - truth[:, None, None]) % 3
        shares = np.take_along_axis(pignistic(evidence), turn, axis=2)
        ours.append(accuracy(fuse_many(dict(enumerate(shares.swapaxes(0, 1)))), truth))
        fused = [pignistic(combine(evidence, m).fused) for m in ("discounted", "cluster", "xiao")]
        theirs.append(np.mean(np.argmax(fused, axis=2) == 0, axis=1))
    assert min(ours) > 0.93 > np.mean(theirs, axis=0).max()


def test_the_plot_keeps_names_as_text():
    _, _, votes = crowd(0, [0.8] * 4 + [0.6])
    table = long(votes[:, [0, 1, 2, 3, 4, 4]]).assign(
        source=lambda t: "$\\x" + t.source.astype(str) + "$"
    )
    result = fuse_many(table)
    picture = result.plot()
    picture.draw_without_rendering()
    assert sorted(bar.get_width() for bar in picture.axes[0].patches) == sorted(result.reliability)
    assert [text.get_text() for text in picture.legends[0].texts] == ["on its own", "cluster 1"]


@pytest.mark.parametrize("junk", ["stuck", "random"])
def test_flawless_sources_are_not_outvoted_as_copies(junk):
    _, truth, votes = crowd(0, [1] * 3 + [0.5] * 8, 2)
    result = fuse_many(long(votes if junk == "random" else votes[:, :5] * [1, 1, 1, 0, 0]))
    assert not groups(result) and accuracy(result, truth) == 1


def test_copied_probabilities_are_found_although_they_are_never_wrong():
    evidence = sensors.reports(sensors.Scenario("precise", "honest copied", 3, 100, 0))
    assert groups(fuse_many(dict(enumerate(pignistic(evidence).swapaxes(0, 1))))) == [[0, 1, 2]]


def test_thousands_of_pairs_give_no_copies_by_luck():
    rng, _, votes = crowd(0, np.linspace(0.3, 0.9, 60), 4, 18_000)
    assert not groups(fuse_many(long(votes, rng.random(votes.shape).argsort(axis=1) < 5)))


def test_the_accurate_half_of_a_large_sparse_crowd_is_no_cluster():
    rng, _, votes = crowd(0, np.linspace(0.3, 0.9, 100), 4, 40_000)
    assert not groups(fuse_many(long(votes, rng.random(votes.shape) < 0.05)))


@pytest.mark.parametrize("labels", [["cat", "dog"], [0, 1], [1, 2, 3, 4, 5], [False, True]])
@pytest.mark.parametrize("sources", [2, 3, 5])
@pytest.mark.parametrize("problems", [4, 60])
def test_a_wide_table_of_votes_is_refused_with_a_way_that_works(
    labels, sources, problems, tmp_path
):
    rng, _, votes = crowd(0, [0.8] * sources, len(labels), problems)
    wide = pd.DataFrame(np.array(labels)[votes]).add_prefix("rater ").rename_axis("item")
    wide.to_csv(tmp_path / "wide.csv")
    shapes = [
        wide,
        wide.reset_index(),
        wide.mask(rng.random(wide.shape) < 0.2),
        tmp_path / "wide.csv",
    ]
    for table in shapes + [wide.reset_index(drop=True)] * (sources > 2):
        with pytest.raises(ev.InputError, match="a column of votes for each source"):
            fuse_many(table)
    table = wide.stack().rename_axis(["problem", "source"]).reset_index(name="vote")
    assert fuse_many(table).reports.to_dict() == dict.fromkeys(wide, problems)


def test_a_long_table_whose_sources_are_numbered_like_its_votes_is_read():
    table = long(crowd(0, [0.8] * 3)[2]).set_axis(["image", "rater", "digit"], axis=1)
    for rows in table, table.sort_values(["rater", "image"]):
        assert fuse_many(rows).reports.tolist() == [300] * 3
    assert fuse_many(pd.concat([table] * 2), names="rater").reports.tolist() == [300] * 3


def test_a_column_beside_the_votes_is_named_and_can_be_ignored():
    votes = pd.DataFrame(
        {"task": [1, 1, 2, 2], "worker": list("abab"), "label": list("xxyy"), "seconds": range(4)}
    )
    with pytest.raises(ev.InputError, match="column 'label'.*leave out 'seconds' with --ignore"):
        fuse_many(votes)
    fused = fuse_many(votes, ignore="seconds")
    assert fused.best.tolist() == ["x", "y"] and "Most reliable" not in fused.headline()
