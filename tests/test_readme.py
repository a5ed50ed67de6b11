"""The README's figures are those in results/."""

from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text("utf-8").split())
SETS = ["Iris", "Wine", "Seeds", "Glass"]
CLASSICAL = ["Dempster", "Murphy", "Deng", "BJS", "RB"]


def result(name, keys=1):
    return pd.read_csv(ROOT / f"results/{name}.csv", index_col=list(range(keys))).sort_index()


def row(title, cells):
    return f"| {title} | {' | '.join(cells)} |"


def on_the_papers_sets():
    runs, fair = result("fusion-protocols", 2), result("fusion-leak-free", 2)
    for column in "printed", "as published":
        cells = [f"{runs[column][name, 'Proposed']:.3f}" for name in SETS]
        yield row("The cluster rule, as printed and as we recover it", cells)
    accuracy = fair.accuracy.unstack().loc[SETS]
    yield row("The cluster rule, leak-free", accuracy.Proposed.map("{:.3f}".format))
    best = [f"{rules.max():.3f} ({rules.idxmax()})" for _, rules in accuracy[CLASSICAL].iterrows()]
    yield row("The best of the five classical rules, leak-free", best)
    pairs = fair.query("method in @CLASSICAL")
    yield f"wins {(pairs.difference < 0).sum()} of its {len(pairs)} pairings"
    yield f"and {(pairs.p < 0.05).sum() or 'none'} of the {len(pairs)} differences are significant"


def on_more_sets():
    curve = result("ours-robustness").reset_index().query("rule == 'Cluster tuned'")
    ahead = (curve.reading == "ahead").groupby(curve.against).sum()
    yield f"[{curve['data sets'].max()} more data sets]"
    yield f"in {(curve.against == 'RB').sum()} ways"
    yield f"plain average in {ahead.Dempster + ahead.Murphy or 'none'} of the ways"
    yield f"RB in {ahead.RB}, Deng in {ahead.Deng} and BJS in {ahead.BJS}"
    overall = curve.query("seed == 'mean' and sets == 'all' and against == 'Dempster'")
    for lead in overall.itertuples():
        masses = "the paper's" if lead.masses == "Box-Cox" else "simpler"
        yield f"{lead.lead:+.1f} points ({lead.low:+.1f} to {lead.high:+.1f}) with {masses}"
    leads = result("ours-controls").query("conflict != 'none'").groupby(["method", "against"]).lead
    for words, pair in {
        "averaging gains": ("Murphy", "Dempster"),
        "the clustering": ("Untuned", "Murphy"),
        "the tuning": ("Tuned", "Untuned"),
    }.items():
        yield f"{words} {leads.min()[pair]:+.1f} to {leads.max()[pair]:+.1f}"


def on_the_ranking_paper():
    masses = result("ours-ranking-stages").loc["Table 5 from Table 4"]
    yield f"Only {masses['allowing for rounding']:.0f} of the {masses['values']:.0f} masses"
    yield f"Supplier {result('claims').ours['ranking-section5.1/winner']} wins"
    asked = result("ranking-judgements").loc["arrival_delay"]
    yield f"for {1 - asked.Proposed / asked['Classical AHP']:.0%} fewer judgements"
    yield "for {:.0%}, {:.0%} and {:.0%} fewer".format(
        *1 - asked.Proposed / asked[["DS-AHP", "Ma et al.", "DS/AHP"]]
    )
    luck = result("ours-ranking-readings")["all four"]["a fresh first medoid for each k"]
    yield f"({luck:.1%} of runs)"
    work = result("ours-ranking-efficiency", 2)["each pair read once"]["no clustering"]
    yield f"takes {work['k from 2 to 10']:.1f} times the operations"
    yield f"with k fixed, {work['k fixed, no silhouette']:.2f} times"
    reversal = result("ours-ranking-properties").loc["Dominated rows change the winner"]
    yield f"winner in {reversal.iloc[0]:.0f}% of random tables"
    yield f"min-max scoring: {reversal['min-max']:.0f}%; TOPSIS: {reversal.TOPSIS:.0f}%"


def on_our_tools():
    rules = result("ours-default-rule", 2).accuracy
    new, old = rules["new faults"], rules["the same faults, fresh seeds"]
    sound = rules["honest sensors, fresh seeds"]
    yield f"| {new.discounted:.1f}% | {new.drop('discounted').max():.1f}% (the BJS"
    yield f"| {old.discounted:.1f}% | {old.max():.1f}% (Xiao's"
    yield f"{sound.discounted - sound.xiao:.1f} points behind on sound"
    votes = pd.read_csv(ROOT / "data/measured-votes.csv").query("role == 'blind'")
    mean = votes.mean(numeric_only=True)
    yield f"{len(votes)} public sets of votes | {mean.learned:.1%}, and {mean.sure:.1%} sure"
    yield f"{mean.dawid_skene:.1%} (Dawid-Skene; a majority vote has {mean.vote:.1%})"
    blind = result("ours-classifier", 3).loc["blind"].xs("screening forest", level="rival")
    clean, faulty = blind.loc["clean accuracy, %"], blind.loc["faulty accuracy, %"]
    yield f"right on {clean['data sets']:.0f} data sets"
    yield f"{clean.ours:.1f}% and {faulty.ours:.1f}% | {clean.theirs:.1f}% and {faulty.theirs:.1f}%"
    elsewhere = result("ours-ranking-properties")["our default"]["The winner is beaten"]
    yield f"the winner of `rank` loses in {elsewhere:.1f}%"
    mixed = result("ours-ranking-mixed")
    faults = mixed.loc[["The winner is beaten", "A bargain changes the best of the others"]]
    yield "{:.1f}% and {:.1f}% of tables".format(*faults["our default"])
    yield "{:.1f}% and {:.1f}% (the ratio".format(*faults["ratio to the best"])


PHRASES = [*on_the_papers_sets(), *on_more_sets(), *on_the_ranking_paper(), *on_our_tools()]


@pytest.mark.parametrize("phrase", PHRASES)
def test_the_readme_says_what_the_results_do(phrase):
    assert phrase in README
