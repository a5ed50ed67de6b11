"""What the notebooks on the fusion paper's examples take for granted about their sources."""

import numpy as np

from evidential.core.evidence import pignistic
from evidential.experiments.sources import as_evidence, camps, focal_columns, load


def test_a_loaded_table_has_the_mass_of_set_s_at_place_s_minus_1():
    sources, table = load("samples/sensors.csv")
    assert list(table) == ["A", "B", "A|B", "C", "A|C", "B|C", "A|B|C"]
    assert table.loc["m3"].tolist()[0b101 - 1] == 0.35
    assert as_evidence(table.to_numpy()).sets == sources.sets
    assert list(focal_columns(table)) == ["A", "B", "C", "A|C"]


def test_each_camp_favours_its_own_hypothesis():
    masses = camps(np.random.default_rng(0), [3, 2, 1], tightness=100)
    assert pignistic(as_evidence(masses)).argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 2]
