"""Methods by data sets: which result stands for each method, and how the methods rank."""

from collections.abc import Iterator, Sequence

import pandas as pd

from mvgraph.report.blocks import Block, Heading
from mvgraph.report.comparison_tables import Column, build_comparison_tables
from mvgraph.report.names import data_name, overrides, qualified
from mvgraph.report.ranks import rank_blocks
from mvgraph.report.results import (
    SELECTION_SCORES,
    SPLIT_KEYS,
    Result,
    best_without_test_labels,
    count_settings,
    grouped,
    in_order,
    paper_first,
    varied_keys,
)


def comparison_blocks(results: Sequence[Result], all_published: bool = False) -> Iterator[Block]:
    """Compare the methods of each task. `all_published` also quotes methods that did not run."""
    contenders = in_order([result for result in results if result.is_contender])
    for task, of_task in grouped(contenders, lambda result: result.task).items():
        columns, notes = _choose_entries(of_task)
        yield Heading(task.capitalize())
        yield from notes
        if columns:
            yield from build_comparison_tables(task, columns, all_published)
            yield from rank_blocks(task, _accuracies(columns))


def _choose_entries(results: Sequence[Result]) -> tuple[list[Column], list[str]]:
    """Return the columns, and a note on each method that ran with several settings."""
    columns, notes = [], []
    for data, on_data in grouped(results, lambda result: result.data).items():
        splits = grouped(on_data, lambda result: result.split).values()
        split_keys = [key for key in varied_keys([s[0] for s in splits]) if key in SPLIT_KEYS]
        for on_split in splits:
            column = Column(qualified(data_name(data), on_split[0].pick(split_keys)))
            for method, rivals in grouped(on_split, lambda result: result.method).items():
                entry, reason = _choose(rivals)
                if entry:
                    column.entries[method] = entry
                if (count := count_settings(rivals)) > 1:
                    ran = f"{method.name} ran with {count} settings on {column.name}"
                    notes.append(ran + reason)
            if column.entries:
                columns.append(column)
    return columns, notes


def _choose(contenders: Sequence[Result]) -> tuple[Result | None, str]:
    """Return the result that stands for a method, and the end of a sentence that says why."""
    rivals, score = paper_first(contenders), SELECTION_SCORES[contenders[0].task]
    if len(rivals) == 1:  # The reason is only given where a paper's sweep has displaced others.
        return rivals[0], f"; the tables show that of sweep {rivals[0].sweep}."
    if not (best := best_without_test_labels(rivals)):
        return None, (
            f" and is not compared there: with no {score} to choose by, a choice would rest on "
            "test scores. Its results are under Sweeps."
        )
    which = "the best" if len(best) == 1 else f"the first of {len(best)} that tie"
    choice = overrides(best[0].pick(varied_keys(rivals)))
    return best[0], f"; the tables show {which} by {score}: {choice}."


def _accuracies(columns: list[Column]) -> pd.DataFrame:
    """Data sets by methods. Splits of one data set are not independent, so only one counts."""
    fullest = [
        max(splits, key=lambda column: len(column.entries))
        for splits in grouped(columns, lambda column: column.example.data).values()
    ]
    return pd.DataFrame(
        [{m.name: r.spread("acc").mean for m, r in c.entries.items()} for c in fullest],
        index=[column.name for column in fullest],
    )
