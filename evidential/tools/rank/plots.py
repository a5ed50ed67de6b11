"""The figures of a ranking and of its stability."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from evidential.compendium.style import PALETTE
from evidential.tools.show.figures import figure, grid, labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# More of either would not be legible.
MAX_CRITERIA = 12
MAX_ROWS = 20


def plot_order(
    leaders: pd.DataFrame, tiers: pd.DataFrame, weights: pd.Series, method: str
) -> Figure:
    """The leaders' scores, beside their tiers on the weightiest criteria."""
    shown = weights[weights.rank(method="first", ascending=False) <= MAX_CRITERIA]
    widths = [4, 0.8 + 0.6 * len(shown)]
    with figure(sum(widths), 1.7 + 0.24 * len(leaders)) as picture:
        left, right = picture.subplots(1, 2, width_ratios=widths)
        left.plot(leaders.score.to_numpy(), range(len(leaders)), "o", color=PALETTE[0])
        places = map("{}. {}".format, leaders["rank"], labels(leaders.index))
        left.set_yticks(range(len(leaders)), list(places))
        left.set(xlabel="score", ylim=(len(leaders) - 0.5, -0.5))
        left.set_title(f"Order by the method {method}")
        left.grid(axis="y", color="0.9")
        left.locator_params(axis="x", nbins=4)

        leading = tiers[shown.index].head(len(leaders))
        worst = tiers[shown.index].max()
        grid(right, ((worst - leading) / (worst - 1)).fillna(0), leading.map("{:,}".format))
        names = list(map("{} ({:.0%})".format, labels(shown.index, 20), shown))
        right.set_xticks(range(len(shown)), names, rotation=30, ha="right")
        right.set(yticks=[], title="Tier (1 is best)")
    return picture


def plot_stability(chances: pd.DataFrame, criteria: pd.DataFrame) -> Figure:
    """Each leader's chance of each rank, beside each criterion's weights and influence."""
    chances = chances.head(MAX_ROWS)
    criteria = criteria.nlargest(MAX_CRITERIA, "weight")
    with figure(8.8, 1.7 + 0.24 * max(len(chances), len(criteria))) as picture:
        left, right = picture.subplots(1, 2, width_ratios=[5, 3.8])
        grid(left, chances, chances.map(lambda p: f"{100 * p:.0f}" if p > 0.005 else ""))
        left.set_xticks(range(chances.shape[1]), labels(chances.columns))
        left.set_yticks(range(len(chances)), labels(chances.index))
        left.set(xlabel="rank", title="Chance of each rank, %")

        criteria.set_axis(labels(criteria.index)).plot.barh(ax=right, width=0.8, legend=False)
        right.set(xlabel="share", title="Weight and real influence")
        right.invert_yaxis()
        picture.legend(loc="outside lower right", ncols=3)
    return picture
