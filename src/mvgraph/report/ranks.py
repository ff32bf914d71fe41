"""The Friedman and Nemenyi tests of whether methods differ across data sets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from scipy import stats

from mvgraph.report import figures
from mvgraph.report.blocks import Block, Heading, Plot
from mvgraph.report.results import TIE
from mvgraph.report.tables import Number, Table, with_places

ALPHA = 0.05
MIN_METHODS, MIN_DATA_SETS = 3, 2


@dataclass(frozen=True)
class Ranking:
    """Methods in order of mean rank, where 1 is best, and the tests of their differences."""

    mean_ranks: pd.Series
    friedman_statistic: float
    friedman_p: float
    nemenyi_p: pd.DataFrame
    critical_difference: float


def rank_methods(scores: pd.DataFrame) -> Ranking:
    """Test a full table of data sets (rows) by methods (columns), in which higher is better."""
    from scikit_posthocs import posthoc_nemenyi_friedman  # Slow to import, and often not needed.

    n_data_sets, n_methods = scores.shape
    ranks = scores.apply(_ranks, axis="columns")
    mean_ranks = ranks.mean().sort_values(kind="stable")
    ranks = ranks[mean_ranks.index]
    all_tied = (ranks.nunique(axis="columns") == 1).all()
    statistic, p = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*ranks.to_numpy().T)
    q = stats.studentized_range.ppf(1 - ALPHA, n_methods, math.inf) / math.sqrt(2)
    difference = q * math.sqrt(n_methods * (n_methods + 1) / (6 * n_data_sets))
    return Ranking(mean_ranks, statistic, p, posthoc_nemenyi_friedman(ranks), difference)


def rank_blocks(task: str, accuracies: pd.DataFrame) -> Iterator[Block]:
    scores = _largest_full_table(accuracies)
    if scores.empty:
        return
    ranking = rank_methods(scores)
    verdict = "differ" if ranking.friedman_p < ALPHA else "are not shown to differ"
    title = task.capitalize()
    yield Heading(f"{title}: statistical tests")
    if left_out := [*accuracies.columns.drop(scores.columns), *accuracies.index.drop(scores.index)]:
        yield f"The tests need every method's ACC on every data set, so omit {', '.join(left_out)}."
    mean_ranks = with_places([Number(rank) for rank in ranking.mean_ranks], lowest_wins=True)
    yield Table(
        f"{title}: Friedman test",
        f"Ranks by ACC of {len(scores.columns)} methods on {len(scores)} data sets. The statistic "
        f"is {ranking.friedman_statistic:.2f} and p = {ranking.friedman_p:.2g}: at the {ALPHA} "
        f"level the methods {verdict}.",
        [("Method", list(ranking.mean_ranks.index)), ("Mean rank", mean_ranks)],
    )
    yield Plot(
        f"{title}: Nemenyi test",
        f"The p-value for each pair of methods; a star marks those below {ALPHA}.",
        figures.plot_p_values(ranking.nemenyi_p, ALPHA),
    )
    yield Plot(
        f"{title}: critical difference",
        f"A bar joins methods whose mean ranks are closer than the critical difference, "
        f"{ranking.critical_difference:.2f} at the {ALPHA} level.",
        figures.plot_critical_difference(
            ranking.mean_ranks, ranking.nemenyi_p, ranking.critical_difference
        ),
    )


def _ranks(scores: pd.Series) -> pd.Series:
    """Rank from the highest. Rounding would part some equal scores, so a gap decides a tie."""
    ordered = scores.sort_values(ascending=False)
    return (ordered.diff() < -TIE).cumsum().rank()[scores.index]


def _largest_full_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Drop the gaps, starting from each method's data sets and each data set's methods in turn."""
    known = scores.notna()
    tables = [scores.loc[known[method]].dropna(axis="columns") for method in scores]
    tables += [scores.loc[:, methods].dropna() for _, methods in known.iterrows()]
    usable = [t for t in tables if len(t) >= MIN_DATA_SETS and len(t.columns) >= MIN_METHODS]
    return max(usable, key=lambda table: table.size, default=pd.DataFrame())
