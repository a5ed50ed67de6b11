"""Tables that invite a misreading, in several languages, and honest tables that resemble them."""

import numpy as np
import pandas as pd
import pytest

from evidential import InputError
from evidential.tools.read.criteria import read_alternatives
from evidential.tools.read.sources import read_sources

pytestmark = pytest.mark.usefixtures("shell_advice")


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "in.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / "in.csv"

    return save


HEAD = "Anbieter,Preis,Tage,Note"
BODY = "Ahorn,1220,12,4.5 / Birke,2400,24,3.2 / Eiche,980,36,4.1 / Linde,1500,8,2.7"
FOUR = ["Ahorn", "Birke", "Eiche", "Linde"]


@pytest.mark.parametrize("place", [0, 2, 4], ids=["first", "middle", "last"])
@pytest.mark.parametrize(
    "row",
    [
        "Razem,6100,80,14.5",
        "Yhteensä,6100,80,",
        "Alle,6100,80,3.6",
        "Keskiarvo,1525,20,3.63",
        "Átlag,1525,20,3.6",
        "平均,1525,20,4",
        "Höchstwert (max),2400,36,4.5",
    ],
)
def test_a_summary_row_is_refused_wherever_it_stands(saved, row, place):
    rows, name = BODY.split(" / "), row.split(",")[0]
    path = saved(" / ".join([HEAD, *rows[:place], row, *rows[place:]]))
    with pytest.raises(InputError, match="sums up the other rows.*--ignore-rows.*--keep") as error:
        read_alternatives(path, cost=[])
    assert name in str(error.value)
    assert read_alternatives(path, cost=[], ignore_rows=name).names == FOUR
    assert len(read_alternatives(path, cost=[], keep=name).names) == 5


@pytest.mark.parametrize(
    ("text", "suspect"),
    [
        (f"{HEAD} / {BODY} / Kleinste,980,8,2.7 / Größte,2400,36,4.5", "Kleinste"),
        (f"{HEAD} / {BODY} / Streuung,620,12.6,0.82 / Zentrum,1525,20,3.63", "Zentrum"),
        (f"{HEAD} / {BODY} / Ideal,980,8,4.5", "Ideal"),
        ("r,a,b / N,10,4 / S,20,3 / E,15,5 / Razem,45,12", "Razem"),
        ("r,a,b / N,10,4 / S,20,3 / I,30,7 / E,15,5 / W,5,5 / II,20,10 / Kaikki,50,17", "Kaikki"),
        ("r,a,b / Nord,37,71 / a,12,40 / b,25,31 / Sud,61,19 / c,44,8 / d,17,11", "Nord"),
        ("n,a,b,c / A,3,4,5 / B,4,2,3 / C,5,5,1 / Snitt,4,3.67,3", "Snitt"),
        ("n,a,b / A,7,2 / B,5,8 / C,4,4 / Art,1,-1", "Art"),
        ("n,a,b,c / w,0.4,0.35,0.25 / A,0.7,0.2,0.9 / B,0.5,0.8,0.3", "'w'"),
        ("criterion,A,B,C / price,1200,980,1500 / rating,4.5,3.2,4.1", "transpose"),
        (f"{HEAD} / Höchstpreis,2000,, / {BODY}", "Höchstpreis"),
        (f"{HEAD} / {BODY} / Stand,2024,,", "Stand"),
        ("r,a,b / N,1,4 / S,2,3 / 合计,3,7", "合计"),
        (f"{HEAD} / Waga,5,2,3 / {BODY}", "Waga"),
        (f"{HEAD} / {BODY} / Paino,50,20,30", "Paino"),
        (f"{HEAD} / Súly,4,2,5 / {BODY}", "Súly"),
        ("n,a,b,c / Vikt,0.5,0.2,0.3 / x,7,8,9 / y,4,9,6 / z,8,5,5", "Vikt"),
        ("n,a,b,c / Peso,5,2,3 / x,7,8,9 / y,4,9,6 / z,8,5,5", "Peso"),
        (f"{HEAD} / {BODY} / Quelle: Umfrage,2024,,", "Quelle"),
        (f"{HEAD} / {BODY} / 注：不含税,,,", "不含税"),
        (f"{HEAD} / {BODY} / Prix relevés le 3 mars, 2024", "Prix"),
        (f"{HEAD} / {BODY} /  / Vertraulich", "Vertraulich"),
        (f"{HEAD} / weight,1,1,1 / plafond,2000,, / {BODY}", "plafond"),
        (f"{HEAD} / Presupuesto,2000,, / {BODY}", "Presupuesto"),
        (f"{HEAD} / {BODY} / best,500,5,5", "best"),
        ("n,a,b,Yht / A,1,9,10 / B,5,4,9 / C,3,4,7 / D,8,6,14", "Yht"),
        ("n,Ø,a,b / A,5,1,9 / B,4.5,5,4 / C,3,3,3", "Ø"),
        ("n,p,a,b,zus / A,120,11,92,103 / B,80,53,41,94 / C,95,37,30,67", "zus"),
        ("n,a,b,Wert / A,10,90,34 / B,55,40,50.5 / C,31,35,32.2 / D,80,61,74.3", "Wert"),
        ("n,a,b,排名 / A,7,3,2 / B,9,8,1 / C,2,4,3", "排名"),
        ("n,a,s,Sija / A,7,0.61,2 / B,9,0.93,1 / C,2,0.12,4 / D,5,0.55,3", "Sija"),
        ("Kriterium,Anteil,A,B / Tempo,0.5,7,8 / Weite,0.2,6,4 / Note,0.3,4,3", "Anteil"),
        (f"{HEAD} / {BODY} / Kokku,6100,,", "Kokku"),
        (f"{HEAD} / {BODY} / Mediaani,1360,18,3.65", "Mediaani"),
        (f"{HEAD} / {BODY} / Paras,980,8,4.5 / Huonoin,2400,36,2.7", "Paras"),
        (f"{HEAD} / worst,3000,40,1 / {BODY}", "worst"),
        (f"{HEAD} / Max price,2000,, / {BODY}", "Max price"),
        ("m,a,b,P,n / x,9,8,8.5,1 / y,8,7,7.5,2 / z,4,9,6.5,3 / v,7,1,4,4 / w,1,2,1.5,5", "'P'"),
        ("Ölçüt,Ağırlık,A,B,C / hız,0.5,7,8,9 / yol,0.3,6,4,3 / puan,0.2,5,3,4", "transpose"),
        ("k,Richtung,A,B / Tempo,max,7,8 / Preis,min,6,4", "Richtung"),
    ],
)
def test_a_row_or_column_that_is_no_data_is_named(saved, text, suspect):
    with pytest.raises(InputError, match=f"{suspect}.*--keep"):
        read_alternatives(saved(text), cost=[])


@pytest.mark.parametrize(
    "text",
    [
        "n,a,b,c / Star,9,9,9 / B,9,5,4 / C,3,9,6 / D,4,2,9",
        f"{HEAD} / {BODY} / Ulme,2600,40,4.9",
        f"{HEAD} / {BODY} / Ulme,2400,36,4.5",
        f"{HEAD} / {BODY} / Ramsch,3,1,2",
        f"{HEAD} / {BODY} / Ramsch,980,8,2.7 / Plunder,980,8,2.7",
        "n,a,b,c / S1,2,1,3 / S2,120,95,80 / S3,140,70,99",
        "n,p,t / Bike,1,9 / Car,30,4 / Taxi,45,4",
        "n,p,q / Importex,5,4 / Bolt,3,2 / Oak Limited,,4",
        f"{HEAD} / {BODY} / Total,1300,15,3.9",
        "n,a,b,c / Anna,3,4,2 / Ben,5,2,4 / Max,4,4,3",
        "n,a,b,c,d / S,1,10,100,5 / M,2,20,200,10 / L,3,30,300,15",
        "n,a,b / A,1,2 / B,2,1 / C,3,3",
        "n,a,b,c / A,5,4,4 / B,3,5,2 / C,1,1,1",
        "n,a,b,c / A,1,-1,1 / B,0,1,-1 / C,-1,0,0",
        "n,a,b,c / A,0.5,0.3,0.2 / B,0.6,0.9,0.4 / C,0.2,0.7,0.8",
        "n,price,seats / Avis,50,5 / Hertz,55,4 / Budget,41,5",
        "n,price,seats / Good,50,5 / Better,55,7 / Best,71,6",
        "n,price,warranty / A,100,1 / B,120,2 / C,170,3 / D,180,4",
        "n,weight,price,share / A,1.2,900,0.5 / B,1.4,700,0.3 / C,2.1,500,0.2",
        "Criteria,price,speed,size / A,1,9,4 / B,5,7,7 / C,2,2,9",
        f"{HEAD} / {BODY} / Ulme und Söhne GmbH,1100,,",
        f"{HEAD} / {BODY} / Ulme,,,",
        f"{HEAD} / {BODY} / worst,900,4,1",
        f"{HEAD} / {BODY} / Ramsch,-1,-1,-1",
        "n,a,b / A,1234,5671 / B,0,0 / C,1234,5671 / D,77,913",
        "n,a,b" + "".join(f" / {name},0.3333333333,7" for name in "ABCD"),
        "n,a,b,c / Qa,39,41,37" + "".join(f" / Q{'x' * i},0,0,0" for i in range(99)),
        "n,profit / A,50 / B,20 / C,-1",
        "n,a,b / A,100,80 / B,70,95 / Top,100,95 / Low,10,20",
        "Land,2022,2023,2024 / A,2100,1900,2050 / B,1800,2300,2010",
        "Modell,1,2,3 / A,3,1,2 / B,2,5,4",
        "Jahr,a,b / 2019,4,9 / 2021,7,3",
        "Los,a,b / 101,4,9 / 102,7,3",
        "Artikel,a,b / 48213,4,9 / 10577,7,3",
    ],
)
def test_a_coincidence_is_no_reason_to_refuse(saved, text):
    problem, (header, *rows) = read_alternatives(saved(text), cost=[]), text.split(" / ")
    assert problem.names == [row.split(",")[0] for row in rows]
    assert [criterion.name for criterion in problem.criteria] == header.split(",")[1:]


def test_two_alternatives_are_not_taken_for_the_extremes_below_them(saved):
    path = saved("n,a,b / A,1220,12 / B,981,37 / Min,981,12 / Max,1220,37")
    with pytest.raises(InputError, match="--ignore-rows Min,Max, or"):
        read_alternatives(path, cost=[])


def test_random_honest_tables_are_rarely_refused_and_never_cut():
    rng, refused = np.random.default_rng(0), 0
    for trial in range(300):
        shape = rng.integers(3, 9), rng.integers(2, 6)
        scores, prices = rng.integers(1, 6, shape), rng.lognormal(3, 0.5, shape).round()
        table = pd.DataFrame(scores if trial % 3 else prices).rename(lambda r: "ABCDEFGH"[r])
        try:
            assert len(
                read_alternatives(table.rename(columns=lambda c: "pqrst"[c]), cost=[]).names
            ) == len(table)
        except InputError:
            refused += 1
    assert refused <= 2


@pytest.mark.parametrize(
    "row", ["Typ,-1,-1,1", "Typ,-1.0,-1.0,1.0", "Sens,-,-,+", "方向,min,min,max"]
)
def test_directions_are_known_by_their_cells(saved, row):
    problem = read_alternatives(saved(f"{HEAD} / {BODY} / {row}"))
    assert problem.names == FOUR and problem.cost.tolist() == [True, True, False]
    assert row.split(",")[0] in problem.read


def test_directions_are_known_beside_negative_values(saved):
    path = saved("n,a,b,c / X,120,-4,55 / Y,90,21,61 / Z,150,9,48 / Kierunek,-1,1,1")
    assert read_alternatives(path, cost="a").names == ["X", "Y", "Z"]


def test_a_row_of_weights_does_not_make_a_table_look_transposed(saved):
    path = saved("Criteria,a,b,c / weight,0.5,0.3,0.2 / X,70,80,90 / Y,85,60,75")
    assert read_alternatives(path, cost=[]).names == ["X", "Y"]


@pytest.mark.parametrize("name", ["Weights [%]", "Gewichtung in %", "权重", "Waga"])
def test_weights_under_other_names(saved, name):
    stated = {"weights": name} if name == "Waga" else {}
    problem = read_alternatives(saved(f"{HEAD} / {name},50,20,30 / {BODY}"), cost=[], **stated)
    assert problem.names == FOUR and problem.weights.tolist() == [0.5, 0.2, 0.3]
    assert f"come from the row {name!r}" in problem.read


@pytest.mark.parametrize(
    "text",
    [
        "Chêne,6,7,8 / Orme,5,7,4 / Frêne,3,9,6",
        "Ahorn,12,1220 / Birke,24,2400 / Eiche,36,980",
        "Dub,1990,2050 / Buk,1800,2400 / Jasan,2200,1950",
        "甲,5,5 / 乙,4,7 / 丙,3,9",
        "x,G,VG / y,P,A / z,VP,G",
        "x,120,yes / y,100,no / z,90,no",
    ],
)
def test_a_first_row_like_the_rest_is_no_header(saved, text):
    with pytest.raises(InputError, match="--no-header"):
        read_alternatives(saved(text), cost=[])
    assert len(read_alternatives(saved(text), cost=[], header=False).names) == 3
    if "5,5" not in text:
        assert len(read_alternatives(saved(text), cost=[], header=True).names) == 2


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("Nr,Modell,Marke,Preis / 1,City,Alder,21 / 2,Tour,Alder,29", ["Nr", "Marke"]),
        ("Preis,Modell / 21 €,City / 29 €,Tour", []),
        ("型号,厂商,Preis / City,甲厂,21 / Tour,乙厂,29", ["厂商"]),
        ("Modell,Preis,Land / City,21,Italien / Tour,29,Polen", ["Land"]),
    ],
)
def test_labels_are_left_out_and_listed(saved, text, left_out):
    problem = read_alternatives(saved(text), cost="Preis")
    assert problem.names == ["City", "Tour"] and problem.expectations.tolist() == [[21], [29]]
    assert all(f"column {name!r}" in problem.read for name in left_out)


@pytest.mark.parametrize(
    "text", ["n,risk,p / a,Low,1 / b,High,2", "n,p,risk / a,1,tame / b,2,wild"]
)
def test_grades_on_an_unknown_scale_are_not_taken_for_labels(saved, text):
    with pytest.raises(InputError, match="unknown grade.*--grades.*--ignore"):
        read_alternatives(saved(text), cost=[])


def masses_under(header):
    columns = header.count(",") + 1
    return f"Quelle,{header} / s1,1{',0' * (columns - 1)} / s2{',0' * (columns - 1)},1"


@pytest.mark.parametrize(
    "header",
    [
        "A,B,AB",
        "T,F,TF",
        "A,B,ABC",
        "F1,F2,F3,F1F2",
        "Leck,Stau,Leck oder Stau",
        "chat,chien,chat-chien",
        "猫,狗,猫或狗",
        "gato,gato/perro",
        "A,B,Theta",
        "Leck,Stau,Unsicherheit",
        "猫,狗,不确定",
    ],
)
def test_a_heading_that_may_be_a_set_is_refused_until_it_is_declared(saved, header):
    path, names = saved(masses_under(header)), header.split(",")
    with pytest.raises(InputError, match=f"{names[-1]}.*--frame"):
        read_sources(path)
    assert read_sources(path, frame=header).evidence.frame == tuple(names)
    assert set(read_sources(path, keep=names[-1]).evidence.frame) == set(names)


@pytest.mark.parametrize(
    ("header", "frame"),
    [
        *((h, h) for h in ("A,B,AB,O", "I,II,III,IV", "cat,fish,catfish", "smoker,non-smoker")),
        *((h, h) for h in ("N,E,S,W,NE,SW", "Alpha,Delta,Theta", "AA,AB,BB", "type 1,type 2")),
        ("A,B,AB,A|AB", "A,B,AB"),
        ("A,B,unknown,Θ", "A,B,unknown"),
        ("A [%],B [%],A|B [%]", "A,B"),
        ("Masse A,Masse B,Masse A|B", "A,B"),
        ("P(A),P(B),P(Θ)", "A,B"),
        ("A (Anteil),B (Anteil),A|B (Anteil)", "A,B"),
    ],
)
def test_headings_that_are_read(saved, header, frame):
    assert set(read_sources(saved(masses_under(header))).evidence.frame) == set(frame.split(","))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("s,A (%),B (%) / x,30,70 / y,100,0", ["x", "y"]),
        ("s,A (%),B (%) / x,0.3,0.7 / y,1,0", ["x", "y"]),
        ("A,B / 0.3,0.7 / 1,0", ["row 2", "row 3"]),
        ("Nr,A,B / 17,0.3,0.7 / 4,1,0", ["17", "4"]),
        ("s,Ort,A,B / x,Dach,0.3,0.7 / y,Hof,1,0", ["x", "y"]),
    ],
)
def test_the_sums_show_which_columns_are_masses(saved, text, names):
    read = read_sources(saved(text))
    assert read.names == names and read.evidence.masses.tolist() == [[0.3, 0.7], [1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s,A,B,Summe / x,0.3,0.7,1 / y,0.6,0.4,1", "'Summe'.*--ignore"),
        ("s,A,B,C / x,.71,.2,.09 / y,.23,.6,.17 / z,.9,.05,.05 / Snitt,.613,.283,.103", "'Snitt'"),
        ("s,Güte,A,B / x,0.9,0.3,0.7 / y,0.6,0.6,0.4", "'Güte'.*'reliability'"),
        ("s,A,B,C / x,.5,.2,.3 / y,.1,.8,.1 / z,.55,.1,.35 / Ka,.383,.367,.25", "'Ka' sums up"),
    ],
)
def test_what_is_no_mass_or_no_source_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_sources(saved(text))


def test_a_source_may_lie_midway_between_two_others(saved):
    assert len(read_sources(saved("s,A,B / x,0.6,0.4 / y,0.4,0.6 / z,0.5,0.5")).names) == 3
