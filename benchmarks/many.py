"""`fuse_many` against crowd-kit's Dawid-Skene, its growth, and its accuracy on real votes.

The votes are in the folder that the argument or the variable VOTES names; docs/many.md has more.
"""

import os
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene
from timing import best_time, report

import evidential as ev
from evidential.tools.many.result import Fusions

COLUMNS = ["task", "worker", "label"]


def crowd(reports: int, each: int = 5, workers: int = 200, classes: int = 4) -> pd.DataFrame:
    """`each` votes a problem, from workers who are right 30 to 90% of the time."""
    rng, problems = np.random.default_rng(0), reports // each
    task = np.repeat(np.arange(problems), each)
    steps = rng.integers(1, workers // each + 1, (problems, each)).cumsum(axis=1)
    worker = (rng.integers(workers, size=(problems, 1)) + steps).ravel() % workers
    wrong = rng.random(reports) > rng.uniform(0.3, 0.9, workers)[worker]
    label = rng.integers(classes, size=problems)[task] + wrong * rng.integers(1, classes, reports)
    return pd.DataFrame(dict(zip(COLUMNS, (task, worker, label % classes), strict=True)))


def speed() -> None:
    """From the same DataFrame to the answers. crowd-kit's defaults stop it after a few rounds."""
    votes, peer = crowd(100_000), DawidSkene()
    ours, theirs = best_time(lambda: ev.fuse_many(votes)), best_time(lambda: peer.fit(votes))
    rounds = len(peer.loss_history_)
    report(f"100,000 votes against crowd-kit ({rounds} rounds)", theirs / ours, "20 or more")
    theirs = best_time(lambda: DawidSkene(tol=-np.inf).fit(votes))
    report("The same against its full 100 rounds", theirs / ours)
    votes = crowd(1_000_000)
    ours, theirs = best_time(lambda: ev.fuse_many(votes)), best_time(lambda: peer.fit(votes))
    report(f"A million votes against crowd-kit ({len(peer.loss_history_)} rounds)", theirs / ours)


def growth() -> None:
    """A million reports against a tenth as many, and the memory that Python and numpy take."""
    for name, shape in {
        "5 of 200 workers": {},
        "5 of 20,000 workers": {"workers": 20_000},
        "100 workers on every problem": {"each": 100, "workers": 100},
    }.items():
        few, many = (crowd(n, **shape) for n in (100_000, 1_000_000))
        small, large = (best_time(lambda v=v: ev.fuse_many(v)) for v in (few, many))
        tracemalloc.start()
        ev.fuse_many(many)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        report(f"A million votes, {name} ({large:.2f} s, {peak:.0f} MB)", large / small, "near 10")


def scored(result: Fusions, truth: pd.Series) -> list[float]:
    """Accuracy, mean probability, and the calibration error in ten bins."""
    right, sure = result.best[truth.index] == truth, result.probability.max(axis=1)[truth.index]
    gaps = (sure - right).groupby((10 * sure).astype(int).clip(upper=9)).sum()
    return [right.mean(), sure.mean(), gaps.abs().sum() / len(truth)]


def on_votes(folder: Path) -> dict[str, float]:
    """One set of votes. Each fifth of the answers is revealed in turn, and the rest scored."""
    votes = pd.read_csv(folder / "label.csv").set_axis(COLUMNS, axis=1)
    truth = pd.read_csv(folder / "truth.csv", index_col=0).iloc[:, 0]
    counts = pd.crosstab(votes.task, votes.label).loc[truth.index]
    top = counts.eq(counts.max(axis=1), axis=0)
    fifths = [truth.iloc[k::5] for k in range(5)]
    aided = [scored(ev.fuse_many(votes, truth=part), truth.drop(part.index)) for part in fifths]
    theirs = best_time(lambda: DawidSkene().fit(votes), 0.5)
    figures = [
        np.mean([top.at[task, answer] for task, answer in truth.items()] / top.sum(axis=1)),
        np.mean(DawidSkene().fit_predict(votes)[truth.index] == truth),
        *scored(ev.fuse_many(votes), truth),
        *np.mean(aided, axis=0),
        theirs / best_time(lambda: ev.fuse_many(votes), 0.5),
    ]
    names = "vote, crowd-kit, ours, sure, error, a fifth known, sure., error., times as fast"
    return dict(zip(names.split(", "), figures, strict=True))


if __name__ == "__main__":
    speed()
    growth()
    if place := (sys.argv[1:] or [os.environ.get("VOTES")])[0]:
        sets = [file.parent for file in sorted(Path(place).glob("*/label.csv"))]
        table = pd.DataFrame({folder.name: on_votes(folder) for folder in sets})
        print(table.assign(mean=table.mean(axis=1)).T.round(3).to_string())
    else:
        print("Set VOTES to a folder of crowd votes for the accuracies; see docs/many.md.")
