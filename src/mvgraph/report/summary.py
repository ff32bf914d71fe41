"""A row for each setting of a sweep. Imports no plotting library."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from mvgraph.report.names import overrides, score_name, value_text
from mvgraph.report.reading import read_results
from mvgraph.report.results import (
    SELECTION_SCORES,
    Result,
    best_without_test_labels,
    grouped,
    in_order,
    scores_of,
    seeds_caption,
    varied_keys,
)
from mvgraph.report.tables import MISSING, Cell, Table, number


def sweep_summary(folder: str | Path) -> pd.DataFrame:
    """Summarise the finished jobs below `folder`, a row a setting.

    The columns are `model`, `data`, `variant` if a model has one, `sweep` if there are several,
    `sweep.row` in an ablation, each swept key, `runs`, `<score>_mean` and `<score>_std` as
    fractions, and the mean `seconds` of a run.
    """
    results = in_order(read_results([Path(folder)])[0])
    columns: dict[str, list] = {
        "model": [result.model for result in results],
        "data": [result.data for result in results],
        **build_label_columns(results),
        **{key: [result.settings.get(key) for result in results] for key in _swept_keys(results)},
        "runs": [len(result.runs) for result in results],
    }
    for score in scores_of(results):
        columns[f"{score}_mean"] = [result.spread(score).mean for result in results]
        columns[f"{score}_std"] = [result.spread(score).std for result in results]
    columns["seconds"] = [result.spread("seconds").mean for result in results]
    return pd.DataFrame(columns)


def format_summary(folder: Path) -> str:
    """Return the summary for a terminal, with the best setting where one may be named."""
    results, problems = read_results([folder])
    table = summary_table("", results).to_text() if results else f"No finished jobs in {folder}."
    return "\n".join([table, *_verdicts(results), *problems])


def summary_table(title: str, results: Sequence[Result]) -> Table:
    results = in_order(results)
    columns: list[tuple[str, Sequence[Cell]]] = []
    if len({(result.model, result.data) for result in results}) > 1:
        columns.append(("model", [result.model for result in results]))
        columns.append(("data", [result.data for result in results]))
    columns += build_label_columns(results).items()
    for key in _swept_keys(results):
        values = [value_text(r.settings[key]) if key in r.settings else MISSING for r in results]
        columns.append((key, values))
    columns.append(("Runs", [str(len(result.runs)) for result in results]))
    for score in scores_of(results):
        columns.append((score_name(score), [number(result, score) for result in results]))
    columns.append(("Seconds", [number(result, "seconds") for result in results]))
    caption = " ".join([seeds_caption(results), *_verdicts(results)])
    return Table(title, caption, columns)


def build_label_columns(results: Sequence[Result]) -> dict[str, list[str]]:
    """Return the columns `variant`, `sweep` and `sweep.row`, omitting any that says nothing."""
    columns = {
        "variant": [result.variant for result in results],
        "sweep": [result.sweep for result in results],
        "sweep.row": [result.row for result in results],
    }
    if len(set(columns["sweep"])) == 1:
        del columns["sweep"]
    return {
        name: [label or MISSING for label in labels]
        for name, labels in columns.items()
        if any(labels)
    }


def _swept_keys(results: Sequence[Result]) -> list[str]:
    sweeps = grouped(results, lambda result: result.subject).values()
    return list(dict.fromkeys(key for sweep in sweeps for key in varied_keys(sweep)))


def _verdicts(results: Sequence[Result]) -> Iterator[str]:
    for sweep in grouped(results, lambda result: (result.subject, result.sweep)).values():
        if len(sweep) > 1 and (best := best_without_test_labels(sweep)):
            by = f"by {SELECTION_SCORES[best[0].task]} for {best[0].title}"
            if len(best) > 1:
                yield f"No single best {by}: {len(best)} settings tie."
            else:
                keys = [key for key in varied_keys(sweep) if key in best[0].settings]
                yield f"Best {by}: {overrides(best[0].pick(keys)) or 'the defaults'}."
