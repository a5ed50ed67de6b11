"""Reading sources of evidence."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evidential.errors import InputError
from evidential.tools.read.sources import read_sources

pytestmark = pytest.mark.usefixtures("shell_advice")

SENSORS = Path(__file__).parents[2] / "data/samples/sensors.csv"


def mass_functions(source, frame=None):
    evidence = read_sources(source, frame).evidence
    sets = ["|".join(sorted(name.split("|"))) for name in evidence.names]
    return [{s: m for s, m in zip(sets, row, strict=True) if m} for row in evidence.masses.tolist()]


def test_a_file_a_dataframe_and_dicts_agree():
    expected = mass_functions(SENSORS)
    assert expected[1] == {"B": 0.9, "C": 0.1}
    assert expected[4] == {"A": 0.6, "B": 0.1, "A|C": 0.3}
    for source in (pd.read_csv(SENSORS), pd.read_csv(SENSORS, index_col=0), expected):
        assert read_sources(source).names == ["m1", "m2", "m3", "m4", "m5"]
        assert mass_functions(source) == expected
    assert read_sources({"radar": expected[0], "lidar": expected[1]}).names == ["radar", "lidar"]


@pytest.mark.parametrize(
    "name",
    ["A|C", "C | A", "A,C", "{A, C}", "A ∪ C", "m({A,C})", "m(A;C)", "{A} ∪ {C}", ("A", "C")],
)
def test_notations_of_a_set(name):
    assert mass_functions([{"m(A)": 0.25, "{B}": 0.25, name: 0.5}]) == [
        {"A": 0.25, "B": 0.25, "A|C": 0.5}
    ]


@pytest.mark.parametrize("name", ["Θ", "*", "m(Θ)", "θ", "A|Θ"])
@pytest.mark.parametrize("frame", [["A", "B", "C"], "A, B,C", ["B", "C"]])
def test_the_whole_frame_includes_declared_hypotheses(name, frame):
    assert mass_functions([{"A": 0.5, name: 0.5}], frame) == [{"A": 0.5, "A|B|C": 0.5}]


def test_names_are_whole_words():
    evidence = read_sources(
        [{"cat|Köln  Süd": 0.25, "act": 0.25, "cat": 0.25, "f(x)": 0.25}]
    ).evidence
    assert evidence.frame == ("Köln Süd", "act", "cat", "f(x)")


def test_a_declared_name_is_taken_as_it_is():
    frame = ["a", "A", "Smith, J", "Ω"]
    assert read_sources([dict.fromkeys(frame, 0.25)], frame).evidence.sets == (1, 2, 4, 8)


def test_dicts_may_each_spell_a_set_their_own_way():
    assert mass_functions([{"A|B": 1}, {"B|A": 1}, {"Θ": 1}]) == [{"A|B": 1}] * 3


def test_rescaling_does_not_depend_on_column_order():
    masses = {"A": 0.1, "B": 0.2, "C": 0.3, "D": 0.38}
    results = [mass_functions([dict(order)]) for order in permutations(masses.items())]
    assert all(result == results[0] for result in results)
    assert results[0][0]["A"] == pytest.approx(0.1 / 0.98)


def test_sets_are_spelled_alike_for_any_column_order():
    assert read_sources([{"C|A": 0.5, "C": 0.25, "A": 0.25}]).evidence.names[0] == "A|C"


def test_sixty_four_hypotheses_and_more():
    evidence = read_sources([{f"h{i}": 1 / 80 for i in range(80)}]).evidence
    assert sorted(evidence.sets) == [2**i for i in range(80)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s,A,B\nm1,1,\nm2,0.5,0.3", "in.csv, row 3: the masses of 'm2' sum to 0.8, not 1"),
        ("s,A,B\nm1,0.5,0.521", "sum to 1.021"),
        ("s,A,B\nm1,55,45", "percentages"),
        ("s,m1,m2\nA,0.9,0.8\nB,0.1,0.2", "transpose"),
        ("s,A,B\nm1,1,0\nMeasured in March", "row 3.*if it is a note"),
        ("s,A,B\nm1,1,0\nm2,0,1\nAverage,0.5,0.5", "row 4: 'Average' sums up"),
        ("s,A,B\nm1,1,0\nm2,0,1\nTotal,1,1", "row 4: .*'Total'.*--ignore-rows"),
        ("s,A,B\nm1,1,NaN", "row 2, column 'B': the mass is unknown"),
        ("s,A,B\nm1,1.2,-0.2", "row 2, column 'B': the mass .-0.2. is negative"),
        ("s,A,B\nm1,1e308,1e308", "far above 1"),
        ("s,A,B\nm1,1,high", "'high' is not a number"),
        ("s,A|B,B|A,C\nm1,1,,", r"column 'B\|A': the same set as 'A\|B'"),
        ("s,A,A|B,Θ\nm1,1,,", "the same set"),
        ("s,cat,dog,Cat|dog\nm1,1,,", "differ only in letter case or spacing"),
        ("s,type 1,type1\nm1,1,", "differ only in letter case or spacing"),
        ("s,A,B,A or B\nm1,1,,", r"write A\|B"),
        ("s,A,B,{A,B}\nm1,1,,", "bracket is not closed"),
        ("s,A,B|\nm1,1,", "missing beside a separator"),
        ("s,A,B,∅\nm1,0.5,0.4,0.1", "empty set"),
        ("s,A,Θ\nm1,0.5,0.5", "the frame has only 'A'"),
        ("s,Θ\nm1,1", "no hypothesis"),
    ],
)
def test_each_fault_has_its_message(tmp_path, text, message):
    (tmp_path / "in.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_sources(tmp_path / "in.csv")


@pytest.mark.parametrize(
    ("source", "frame", "message"),
    [
        ([], None, "no sources"),
        ({"A": 0.5, "B": 0.5}, None, "list of mass functions"),
        ([{"A": 1, "B": np.nan}], None, "NaN"),
        ([{"A|B": 0.5, "B|A": 0.5}], None, "row 1.*the same set"),
        ([{"A": 1}], ["A"], "only 'A'"),
        ([{"A": 0.5, "D": 0.5}], ["A", "B"], "'D' is not in the declared frame"),
        ([{"A": 1}], ["A", "B", "B"], "named twice"),
        ([{"A": 1}], ["a", "b"], "letter case"),
        (3, None, "expected the path"),
    ],
)
def test_faults_in_python_arguments(source, frame, message):
    with pytest.raises(InputError, match=message):
        read_sources(source, frame)


def test_reliabilities_come_from_a_column_or_the_argument():
    table = pd.DataFrame({"A": 0.5, "Reliability": [0.4, None, 0.9], "B": 0.5}, list("xyz"))
    assert read_sources(table).reliability.tolist() == [0.4, 1, 0.9]
    assert read_sources(table, reliability="z=20%").reliability.tolist() == [0.4, 1, 0.2]
    assert read_sources(table[["A", "B"]]).reliability is None
    for source, given, message in [
        (table.assign(Reliability=40), None, "from 0 to 1"),
        (table, {"x": -1}, "from 0 to 1"),
        (table, {"w": 1}, "names 'w'"),
        (table, [1, 1], "a number for each"),
    ]:
        with pytest.raises(InputError, match=message):
            read_sources(source, reliability=given)
