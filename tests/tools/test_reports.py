"""Reading long tables of votes or masses, and their known answers."""

import pandas as pd
import pytest

from evidential.errors import InputError
from evidential.tools.read.reports import read_reports, read_truth


def test_a_long_table_of_votes_keeps_its_types():
    table = pd.DataFrame({"worker": list("aab"), "task": [1, 2, 1], "label": [True, None, False]})
    for source in table, table.set_index(["task", "worker"]):
        reports = read_reports(source)
        assert reports.problems.tolist() == [1, 1] and reports.sources.tolist() == ["a", "b"]
        assert [type(vote) for vote in reports.votes] == [bool, bool]


def test_a_long_table_of_masses_and_its_answers(tmp_path):
    (tmp_path / "log.csv").write_text("who;hour;A;A|B\nx;1;0,5;0,5\nx;2;;1\n")
    reports = read_reports(tmp_path / "log.csv", by="hour")
    assert reports.sources.tolist() == ["x", "x"] and reports.evidence.frame == ("A", "B")
    assert reports.evidence.masses.tolist() == [[0.5, 0.5], [0, 1]]
    assert read_truth(pd.DataFrame({"p": [1, 2], "a": ["A", None]})) == {1: "A"}
    with pytest.raises(InputError, match="row 2: 1 already has the answer 'A'"):
        read_truth(pd.DataFrame({"p": [1, 1], "a": ["A", "B"]}))


def test_a_files_labels_have_one_spelling(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("p,s,v,notes\n1,é,1,ok\n1.0,b,1.0,\n２,e\u0301,NA,\n2,b,n/a,\n", "utf-8")
    reports = read_reports(path)
    assert reports.problems.tolist() == ["1", "1", "2"] and set(reports.sources) == {"é", "b"}
    assert reports.votes.tolist() == ["1", "1", "NA"]
    path.write_text("p,s,v\n1,a,cat\n1,b,Cat\n")
    with pytest.raises(InputError, match="row 3: 'Cat' differs from 'cat'.*--keep"):
        read_reports(path)
    assert read_reports(path, keep="Cat").votes.tolist() == ["cat", "Cat"]
    path.write_text("p,s,v\n1,a,cat\n1,b,cat.\n")
    with pytest.raises(InputError, match="row 3: 'cat.' differs from 'cat'.*full stop"):
        read_reports(path)
