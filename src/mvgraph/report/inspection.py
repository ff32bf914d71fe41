"""A close look at single runs: learning curves, confusion, and what the embedding has learnt."""

from collections.abc import Iterator, Sequence
from typing import Any

from mvgraph.errors import DataError
from mvgraph.report.blocks import Block, Heading
from mvgraph.report.names import overrides
from mvgraph.report.reading import reading
from mvgraph.report.results import Result, Run, grouped, in_order, varied_keys
from mvgraph.report.run_plots import build_history_plot, build_prediction_plots
from mvgraph.report.tables import Cell, Number, Table, with_places

OWN_MODELS = ("consensus", "consensus_clustering", "gmvc", "mvsupgcn")


def inspection_blocks(results: Sequence[Result], limit: int, problems: list[str]) -> list[Block]:
    """Draw one run of each method on each data set, adding unreadable files to `problems`."""
    subjects = _in_order_of_interest(results)
    blocks: list[Block] = []
    if 0 < limit < len(subjects):
        blocks.append(f"Showing {limit} of {len(subjects)}; raise --inspect to see more.")
    for related in subjects[:limit]:
        result = max(related, key=_typicality)
        run = result.runs[min(result.runs)]
        setting = overrides({"seed": run.seed} | result.pick(varied_keys(related)))
        blocks += [Heading(result.title), f"The run with {setting}."]
        for part in (_estimate, _diagnostics, build_history_plot, build_prediction_plots):
            try:
                blocks.extend(part(result, run))
            except DataError as error:
                problems.append(f"{error} What it would show is left out.")
    return blocks


def _in_order_of_interest(results: Sequence[Result]) -> list[list[Result]]:
    """Group by method and data set. Methods take turns, and our own precede baselines."""
    subjects = grouped(in_order(results), lambda result: result.subject).values()
    turns = {
        (method.model not in OWN_MODELS, turn, method.sort_key): related
        for method, of_method in grouped(subjects, lambda related: related[0].method).items()
        for turn, related in enumerate(of_method)
    }
    return [turns[key] for key in sorted(turns)]


def _typicality(result: Result) -> tuple[bool, int, int]:
    """Prefer a plain run with nothing switched off. Scores have no say, so none is flattered."""
    return result.is_contender, sum(map(bool, result.settings.values())), len(result.runs)


def _estimate(result: Result, run: Run) -> Iterator[Block]:
    if not run.estimate:
        return
    with reading(run.folder):
        if "estimated_acc" in run.numbers:
            text = (
                "Estimated accuracy on the unlabelled samples: {acc:.1%} (interval {low:.1%} to "
                "{high:.1%}), from {n} labels. Method: {method}"
            )
        else:
            text = "There is no estimate of accuracy: {method}"
        yield text.format_map(run.estimate).rstrip(".") + "."


def _diagnostics(result: Result, run: Run) -> Iterator[Block]:
    def percent(rows: list[dict[str, Any]], key: str) -> list[Cell]:
        return [Number() if row[key] is None else Number(100 * row[key]) for row in rows]

    with reading(run.folder):
        if views := run.views:
            is_clustering = result.task == "clustering"
            score = "NMI with the clusters" if is_clustering else "leave-one-out accuracy"
            yield Table(
                f"{result.title}: views",
                "Each view's and graph's weight in the embedding, its share of the links that "
                f"smooth it, and its {score} alone, in percent.",
                [
                    ("View", [str(view["name"]) for view in views]),
                    ("Weight", percent(views, "weight")),
                    ("Links", percent(views, "link_weight")),
                    ("Alone", percent(views, "score")),
                ],
            )
        if rows := run.n_clusters_evidence:
            yield Table(
                f"{result.title}: number of clusters",
                "The score is separation on the neighbour graph times the views' agreement (ARI), "
                "in percent. It gains 40 where no view and no neighbour disputes the clusters.",
                [
                    ("Clusters", [str(row["n_clusters"]) for row in rows]),
                    ("Separation", percent(rows, "separation")),
                    ("Agreement", percent(rows, "agreement")),
                    ("Score", [*with_places([Number(100 * row["score"]) for row in rows])]),
                ],
            )
