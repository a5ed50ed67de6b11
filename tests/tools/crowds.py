"""Simulated votes, for the tests of `fuse_many`."""

import numpy as np
import pandas as pd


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


def crowd(seed, accuracies, k=3, problems=300, balance=None):
    rng = np.random.default_rng(seed)
    truth = (
        rng.integers(k, size=problems) if balance is None else rng.choice(k, problems, p=balance)
    )
    return rng, truth, say(rng, truth, accuracies, k)
