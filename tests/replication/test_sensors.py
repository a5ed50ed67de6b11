"""The simulated sensors, and the searches for a breach of each property."""

import numpy as np
import pytest

from evidential.core.evidence import Evidence, pignistic
from evidential.experiments import sensors
from evidential.experiments.properties import Checks
from evidential.fusion.rules import combine


@pytest.mark.parametrize(
    ("fault", "right", "copies"),
    [
        ("random", 1 / 3, False),
        ("stuck", 1 / 3, False),
        ("colluding", 0, False),
        ("loud colluding", 0, False),
        ("honest copied", 1, True),
        ("liar copied", 0, True),
    ],
)
def test_sensors_fail_as_named(fault, right, copies):
    evidence = sensors.reports(sensors.Scenario("precise", fault, 5, trials=400, seed=0))
    favours_truth = pignistic(evidence).argmax(axis=-1) == 0
    np.testing.assert_allclose(evidence.masses.sum(axis=-1), 1)
    assert favours_truth[:, :5].mean() == pytest.approx(right, abs=0.04)
    assert favours_truth[:, 5:].mean() > 0.98
    assert (evidence.masses[:, 0] == evidence.masses[:, 4]).all() == copies


def test_murphy_gives_faulty_sensors_their_share_of_the_weight():
    table = sensors.fuse_scenario(sensors.Scenario("precise", "stuck", 4, 100, 0)).set_index("rule")
    assert table.loc["murphy", ["faulty weight", "gain"]].tolist() == pytest.approx([0.25, 0])
    assert table.loc["cluster", "faulty weight"] < 0.1
    assert np.isnan(table.loc["dempster", "faulty weight"])


def test_a_tie_shares_the_credit_and_total_conflict_earns_none():
    masses = np.array([[0.2, 0.8], [0.2, 0.8], [0.5, 0.5], [np.nan, np.nan]])
    fused = Evidence(("A", "B"), (1, 2), masses)
    assert sensors.hits(fused, np.array([1, 0, 1, 0])).tolist() == [1, 0, 0.5, 0]


@pytest.mark.parametrize(
    ("name", "method", "options"),
    [
        ("order", "cluster", {"order": "arrival"}),
        ("continuity", "cluster", {}),
        ("monotonicity", "cluster", {}),
        ("veto", "dempster", {}),
        ("ignorance", "dubois-prade", {}),
    ],
)
def test_each_search_finds_a_breach_that_can_be_replayed(name, method, options):
    found = getattr(Checks(method, trials=200, **options), name)()
    assert found.was != pytest.approx(found.became, abs=0.005)
    for sources, expected in (found.before, found.was), (found.after, found.became):
        written = [{name.replace("Θ", "A|B|C"): x for name, x in m.items()} for m in sources]
        again = pignistic(combine(Evidence.of(written, "ABC"), method, **options).fused)
        assert dict(zip("ABC", again, strict=True)) == pytest.approx(expected, abs=1e-4)
