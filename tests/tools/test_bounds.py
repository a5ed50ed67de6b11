"""Each number in the readers' rules, as docs/files.md states it, with a table on either side."""

import io
from contextlib import suppress
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from evidential import InputError, LimitError
from evidential.tools.advice import quoted
from evidential.tools.read import rated_column, workbook
from evidential.tools.read.criteria import read_alternatives
from evidential.tools.read.glance import sample
from evidential.tools.read.labelled import read_labelled
from evidential.tools.read.precision import last_place
from evidential.tools.read.sources import read_sources
from evidential.tools.read.summaries import summary_rows
from evidential.tools.read.table import read_table

PLAIN_NAMES = ["Q" + "".join(letters) for letters in product("bcdfghjkpqvwxyz", repeat=4)]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    Path("in.csv").write_text(text.replace(" / ", "\n"), "utf-8")
    return "in.csv"


def refusal(read, source, **options):
    """The message, or "" if the source is read."""
    try:
        read(saved(source) if isinstance(source, str) else source, **options)
    except InputError as error:
        return str(error)
    return ""


def ranked(source, **options):
    return refusal(read_alternatives, source, **{"cost": []} | options)


def frame(rows):
    rows = np.array(rows)
    return pd.DataFrame(rows, PLAIN_NAMES[: len(rows)], list("pqrstuvw")[: rows.shape[1]])


def summaries(rows):
    return summary_rows(np.array(rows, float), PLAIN_NAMES[: len(rows)])


def left_out(values, classes=None, name="t"):
    classes = np.arange(len(values)) % 2 if classes is None else classes
    table = pd.DataFrame({name: values, "x": np.sin(np.arange(len(values))), "y": classes})
    return name in read_labelled(table, "y").left_out


def no_header(text):
    return "not like a header" in refusal(read_table, text)


# What is looked at, and what is shown


def test_a_message_lists_30_names_and_quotes_80_characters():
    assert quoted(range(30)).endswith("'29'") and quoted(range(31)).endswith("'29' and 1 more")
    assert f"'{'x' * 80}' is not" in refusal(read_sources, f"s,A,B / a,1,0 / b,{'x' * 81},1")


def test_a_guess_looks_at_50_cells_and_200_characters_of_each():
    assert len(sample(np.arange(50))) == len(sample(np.arange(51))) == 50
    assert sample(np.arange(1000))[::49] == ["0", "999"]
    assert sample(np.array(["x" * 201], dtype=object)) == ["x" * 200]


def test_the_header_is_sought_in_200_rows():
    assert not refusal(read_table, "title / " * 199 + "n,x / a,1")
    assert "no table" in refusal(read_table, "title / " * 200 + "n,x / a,1")


# The header


def test_notes_have_up_to_20_rows_of_up_to_4_cells():
    def skipped(rows, cells):
        notes = f"{','.join(ascii_lowercase[:cells])} / " * rows
        with suppress(InputError):
            return read_table(saved(f"{notes} / n,p,q,r,s,t,u / a,1,2,3,4,5,6")).header[0] == "n"
        return False

    assert skipped(20, 4) and not skipped(21, 4) and not skipped(20, 5)


def test_one_word_in_the_first_row_outweighs_two_numbers():
    assert not no_header("k,w,7,5 / a,1,6,4 / b,2,8,3")
    assert no_header("k,w,7,5,6 / a,1,6,4,5 / b,2,8,3,7")
    assert no_header("k,w,v,7,5,6,4,3 / a,1,3,6,4,5,2,2 / b,2,4,8,3,7,5,5")


def test_years_run_from_1900_to_2100_up_to_ten_apart():
    def are_headings(first, second):
        return not no_header(f"k,{first},{second} / a,2000,2010 / b,1990,2050")

    assert are_headings(1900, 1910) and are_headings(2090, 2100)
    assert not any([are_headings(1899, 1900), are_headings(2100, 2101), are_headings(2000, 2011)])


def test_rising_headings_lie_ten_times_below_the_values_or_three_times_above():
    below = " / a,1000,1100 / b,1200,1050"
    assert not no_header(f"k,50,99{below}") and no_header(f"k,50,100{below}")
    assert not no_header(f"k,3601,9000{below}") and no_header(f"k,3600,9000{below}")


def test_rising_decimals_are_headings_from_six_on():
    def text(count):
        return "k" + "".join(f",{400.5 + j}" for j in range(count)) + " / a" + ",1" * count

    assert no_header(text(5)) and not no_header(text(6))


# Names and labels


def test_a_count_shows_in_its_first_ten_rows():
    def counts(run):
        return not ranked("k,x" + "".join(f" / {k},{k % 3}" for k in [*range(1, run + 1), 40]))

    assert counts(10) and not counts(9)


def test_codes_have_seven_digits_or_more():
    assert not ranked("k,x / 4821377,4 / 1057713,7")
    assert "must name the rows" in ranked("k,x / 482137,4 / 105771,7")


def test_words_in_lower_case_are_remarks_past_15_characters():
    assert not ranked(f"n,x,y / a,1,{'w' * 16} / b,2,{'v' * 16}")
    assert "unknown grade" in ranked(f"n,x,y / a,1,{'w' * 15} / b,2,{'v' * 16}")


def test_a_series_holds_over_a_third_of_the_names():
    def is_suspect(count):
        rows = "".join(
            f" / {name},{90 + i * i},{99 - i}" for i, name in enumerate(PLAIN_NAMES[:count])
        )
        return "looks like weights" in ranked(f"n,x,y / S1,2,3 / S2,95,80{rows}")

    assert not is_suspect(3) and is_suspect(4)


# Rows that sum up others


def test_a_total_confirms_three_additions():
    assert summaries([[1, 2, 1], [2, 1, 4], [3, 3, 5]]) == [2]
    assert summaries([[1, 2], [2, 1], [3, 3]]) == []
    assert summaries([[1, 2, 10], [2, 1, 20], [3, 3, 30]]) == []  # one column repeats another


def test_a_mean_with_a_new_decimal_needs_three_other_rows():
    assert summaries([[1, 2], [2, 2], [5, 5], [2.7, 3]]) == [3]
    assert summaries([[1, 2], [4, 4], [2.5, 3]]) == []


def test_any_other_match_needs_20000_ways():
    def found(greatest):
        return summaries([[1], [2], [greatest], [round((3 + greatest) / 3)]])

    assert found(20_000) == [3] and found(19_999) == []


def test_a_least_and_a_greatest_row_need_500_ways():
    def found(greatest):
        return summaries([[2], [1], [9], [greatest], [7], [1], [greatest]])

    assert found(500) == [5, 6] and found(499) == []


def test_five_rows_at_an_end_may_be_summaries():
    def found(after):
        body = [[1013, 277], [2450, 918], [370, 1502], [845, 39]]
        rest = [[17 * k * k + 3, 5 + 31 * k] for k in range(after)]
        return summaries([*body, np.mean(body, axis=0), *rest])

    assert found(4) == [4] and found(5) == []


def test_from_10000_rows_on_only_two_are_tried():
    def found(count):
        body = np.random.default_rng(0).integers(1, 999, (count - 3, 2))
        return summaries([*body, body.sum(axis=0), [5, 7], [11, 2]])

    assert found(9_999) == [9_996] and found(10_000) == []


def test_six_decimals_are_rounded_and_twelve_digits_exact():
    assert last_place(np.array([0.123456, 0.1234567])).tolist() == [1e-6, 0]
    assert last_place(np.array([1 + 0.95e-12, 1 + 1.05e-12])).tolist() == [1, 0]


# Computed columns


def test_the_weights_of_a_score_sum_to_within_3_percent_of_1():
    def is_score(second):
        rows = np.array([[10, 90], [55, 40], [31, 35], [80, 61], [17, 23]])
        return "weighted mean" in ranked(frame(np.c_[rows, (rows @ [0.7, second]).round(3)]))

    assert is_score(0.329) and not is_score(0.331)


def places_of(scores, title="k"):
    count = len(scores)
    table = pd.DataFrame(
        {"x": np.arange(count) * 7 % 5 + 20, "s": scores, title: range(1, count + 1)}
    )
    return ranked(table.set_axis(PLAIN_NAMES[:count]))


def test_places_without_a_heading_need_8_rows_or_4_beside_a_share():
    falling = np.array([97, 91, 78, 70, 52, 47, 31, 12])
    assert "holds places" in places_of(falling) and not places_of(falling[:7])
    assert "holds places" in places_of(falling[:4] / 100) and not places_of(falling[:3] / 100)


def test_the_column_beside_the_places_is_their_score_from_4_rows_on():
    assert "'s' seems to be the score" in places_of([97, 91, 78, 70], "Rank")
    assert "if 's' is the score" in places_of([97, 91, 78], "Rank")


# Weights, limits and directions under other names


def like_weights(row, others=" / A,400,500,600 / B,450,700,520"):
    return "looks like weights" in ranked(f"n,x,y,z / K,{row}{others}")


def test_shares_sum_to_within_a_hundredth_of_1_or_a_tenth_of_100():
    near = " / A,2,3,2 / B,3,2,4"
    assert like_weights(".33,.33,.33", near) and not like_weights(".33,.33,.329", near)
    assert like_weights("33.3,33.3,33.3") and not like_weights("33.3,33.3,33.29")


def test_other_weights_go_up_to_10():
    assert like_weights("10,4,2") and not like_weights("10.1,4,2")


def test_shares_lie_4_times_below_the_others_and_small_weights_10_times():
    others = " / A,{},10,10 / B,210,20,15"
    assert like_weights("50,30,20", others.format(201))
    assert not like_weights("50,30,20", others.format(200))
    others = " / A,{},3,1 / B,60,1,4"
    assert like_weights("5,3,2", others.format(51)) and not like_weights("5,3,2", others.format(50))


def test_shares_that_are_merely_lowest_need_6_other_rows_and_columns():
    others = " / A,60,45,31 / B,71,40,27"
    assert like_weights("50,30,20", f"{others} / C,55,52,44")
    assert not like_weights("50,30,20", others)


def test_a_limit_may_mention_a_heading_of_4_letters():
    assert "like a setting" in ranked("n,rent,y / Top rent,900, / A,700,4 / B,800,2")
    assert not ranked("n,fee,y / Top fee,900, / A,700,4 / B,800,2")


def test_1_and_minus_1_are_scores_among_numbers_up_to_2_or_from_minus_10_to_10():
    def is_suspect(cell):
        return "only 1 and -1" in ranked(f"n,x,y / A,{cell},0 / B,0,2 / C,1,-1")

    assert [is_suspect(cell) for cell in (2, 3, -10, -11)] == [False, True, False, True]


def test_beside_shares_the_scores_of_a_row_are_within_5_times_of_each_other():
    text = "k,m,A,B,C / p,0.5,{},20,90 / q,0.3,60,40,35 / r,0.2,55,31,47"
    assert "down the side" in ranked(text.format(99)) and not ranked(text.format(100))


def test_under_the_heading_criterion_the_rows_differ_10_times_in_size():
    text = "criterion,A,B,C / p,7,7,7 / q,{0},{0},{0}"
    assert "down the side" in ranked(text.format(71)) and not ranked(text.format(69))


def test_judgements_are_reciprocal_to_within_11_percent():
    def fit(reverse):
        return not ranked("n,p,q / a,1,5 / b,4,3", weights=[[1, 10], [reverse, 1]])

    assert fit(0.0891) and not fit(0.0889)


# Cells


def test_masses_and_shares_sum_to_within_two_hundredths_of_1():
    assert not refusal(read_sources, "s,A,B / x,0.5,0.52")
    assert refusal(read_sources, "s,A,B / x,0.5,0.5201")
    assert not ranked("n,x / a,50%: 1; 48%: 2") and ranked("n,x / a,50%: 1; 47.9%: 2")


def test_a_bare_number_may_be_twice_the_largest_percentage():
    assert not ranked("n,x / a,90% / b,1.8") and "its % sign" in ranked("n,x / a,90% / b,1.81")


def test_a_range_of_grades_runs_through_up_to_100_whole_steps():
    def steps(top):
        table = saved("n,x / a,low-high")
        problem = read_alternatives(table, cost=[], grades={"low": 0, "high": top})
        return len(problem.criteria[0].scale)

    assert (steps(100), steps(101)) == (101, 2)


def test_a_discrete_distribution_keeps_up_to_1000_points():
    def pieces(count):
        table = pd.DataFrame({"x": [stats.randint(0, count)]}, ["a"])
        return len(read_alternatives(table, cost=[]).criteria[0].values.pieces)

    assert pieces(1000) == 1000 and pieces(1001) < 100


def test_the_largest_numbers():
    assert not ranked("n,x / a,1e100") and "too large" in ranked("n,x / a,1.01e100")
    assert "sum to" in refusal(read_sources, "s,A,B / x,1e6,0")
    assert "far above 1" in refusal(read_sources, "s,A,B / x,1.01e6,0")
    assert not left_out([1e30, 1, 2, 5])
    with pytest.raises(InputError, match="too large"):
        left_out([1.01e30, 1, 2, 5])


def test_the_size_limits():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.cell(1_000_001, 5, "x")
    book.save(content)
    with pytest.raises(LimitError, match="past 5,000,000 cells"):
        workbook.sheet_rows(content.getvalue(), Path("in.xlsx"), "")
    assert rated_column.MAX_PIECES == 20_000_000  # too slow to reach; test_alternatives lowers it


# Labelled tables


def is_quantity(classes):
    table = pd.DataFrame({"x": np.sin(np.arange(len(classes))), "y": classes})
    return "quantity" in refusal(read_labelled, table, target="y")


def test_a_quantity_has_over_10_decimals_or_over_20_whole_numbers_with_under_10_rows_each():
    assert is_quantity(np.arange(11).repeat(2) / 2) and not is_quantity(np.arange(10).repeat(2) / 2)
    assert is_quantity(np.arange(21).repeat(9)) and not is_quantity(np.arange(20).repeat(9))
    assert not is_quantity(np.arange(21).repeat(10))


def test_text_has_up_to_12_categories():
    assert not left_out(PLAIN_NAMES[:12] * 3) and left_out(PLAIN_NAMES[:13] * 3)


def test_a_serial_number_differs_in_over_80_percent_of_the_rows():
    def values(distinct):
        return np.minimum(np.arange(100), distinct - 1) * 37 % 101 * 913

    assert left_out(values(81), name="code") and not left_out(values(80), name="code")


def test_a_count_goes_up_by_1_in_over_90_percent_of_its_steps():
    def values(jumps):
        return np.cumsum([200, *[1000] * jumps, *[1] * (100 - jumps)])

    assert left_out(values(9)) and not left_out(values(10))


def test_10_whole_numbers_may_fill_a_range():
    shuffled = [3, 0, 7, 1, 8, 5, 2, 6, 4, 9]
    assert left_out(shuffled) and not left_out(shuffled[:9])


def test_a_rising_column_gives_the_class_away_from_20_rows_on():
    def gives_away(count):
        return left_out(np.arange(count) / 7, classes=np.arange(count) // 10)

    assert gives_away(20) and not gives_away(19)


def test_ages_end_at_120():
    assert left_out(np.arange(102, 122)) and not left_out(np.arange(101, 121))


def test_10_subjects_share_folds():
    def subjects(count):
        table = pd.DataFrame(
            {"id": np.arange(40) % count, "x": np.sin(range(40)), "y": [0, 1] * 20}
        )
        return read_labelled(table, "y").subjects

    assert subjects(10) is not None and subjects(9) is None
