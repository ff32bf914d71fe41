"""The layouts of a task's comparison: a table per metric, or one table with a column per metric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mvgraph.report.blocks import Block, Downloads
from mvgraph.report.names import SCORES, score_name
from mvgraph.report.published import CREDIT, published_beside
from mvgraph.report.results import Method, Result, scores_of, seeds_caption
from mvgraph.report.tables import Cell, Number, Table, number, with_places

MEASURED, PUBLISHED = "measured", "published"
RANKS_CAPTION = "The best is bold and the second underlined."
SECONDS_CAPTION = "Seconds are the mean wall time from loaded data to predictions."


@dataclass(eq=False)
class Column:
    """The result that stands for each method on one split of one data set."""

    name: str
    entries: dict[Method, Result] = field(default_factory=dict)

    @property
    def example(self) -> Result:
        return next(iter(self.entries.values()))


class Row(NamedTuple):
    method: Method
    source: str


@dataclass
class Comparison:
    """One task's cells, indexed by column, metric and row. A metric is a score, or "seconds"."""

    task: str
    columns: list[Column]
    all_published: bool

    def __post_init__(self) -> None:
        self.methods = {method for column in self.columns for method in column.entries}
        self.metrics = [*scores_of(_list_results(self.columns)), "seconds"]
        self.cells = {
            (column, metric): self._compute_cells(column, metric)
            for column in self.columns
            for metric in self.metrics
        }

    def list_rows(self, columns: Sequence[Column], metrics: Sequence[str]) -> list[Row]:
        """Each published row follows its measured row. Methods that did not run come last."""
        rows = {row for c in columns for metric in metrics for row in self.cells[c, metric]}
        return sorted(
            rows, key=lambda row: (row.method not in self.methods, row.method.sort_key, row.source)
        )

    def get_cell(self, column: Column, metric: str, row: Row) -> Number:
        return self.cells[column, metric].get(row, Number())

    def _compute_cells(self, column: Column, metric: str) -> dict[Row, Number]:
        if not any(result.has(metric) for result in column.entries.values()):
            return {}
        measured = [number(column.entries.get(method), metric) for method in self.methods]
        ranked = with_places(measured, lowest_wins=metric == "seconds")
        cells = {Row(m, MEASURED): cell for m, cell in zip(self.methods, ranked, strict=True)}
        for method, cell in published_beside(column.example, metric).items():
            if self.all_published or method in self.methods:
                cells[Row(method, PUBLISHED)] = cell
        return cells


def build_comparison_tables(
    task: str, columns: list[Column], all_published: bool
) -> Iterator[Block]:
    comparison = Comparison(task, columns, all_published)
    tables = {
        SCORES.get(metric, "Seconds"): _build_metric_table(comparison, metric)
        for metric in comparison.metrics
        if comparison.list_rows(columns, [metric])
    }
    methods = {row.method for row in comparison.list_rows(columns, comparison.metrics)}
    if tables and (len(columns) == 1 or len(methods) == 1):
        yield from (_build_combined_table(comparison), Downloads(tables))
    else:
        yield from tables.values()


def _build_metric_table(comparison: Comparison, metric: str) -> Table:
    """A row for each method, and a column for each data set."""
    columns = [column for column in comparison.columns if comparison.cells[column, metric]]
    rows = comparison.list_rows(columns, [metric])
    is_time = metric == "seconds"
    return _assemble_table(
        f"{comparison.task.capitalize()}: {'seconds per run' if is_time else score_name(metric)}",
        SECONDS_CAPTION if is_time else seeds_caption(_list_results(columns)),
        rows,
        [],
        [(c.name, [comparison.get_cell(c, metric, row) for row in rows]) for c in columns],
    )


def _build_combined_table(comparison: Comparison) -> Table:
    """A row for each method or data set, and a column for each metric."""
    columns, metrics = comparison.columns, comparison.metrics
    pairs = [(column, row) for column in columns for row in comparison.list_rows([column], metrics)]
    rows = [row for _, row in pairs]
    has_one_data_set = len(columns) == 1
    subject = f"on {columns[0].name}" if has_one_data_set else f"by {rows[0].method.name}"
    return _assemble_table(
        f"{comparison.task.capitalize()} {subject}",
        f"{seeds_caption(_list_results(columns))} {SECONDS_CAPTION}",
        rows,
        [] if has_one_data_set else [("Data set", [column.name for column, _ in pairs])],
        [
            (
                "Seconds" if metric == "seconds" else score_name(metric),
                [comparison.get_cell(column, metric, row) for column, row in pairs],
            )
            for metric in metrics
        ],
    )


def _assemble_table(
    title: str,
    caption: str,
    rows: Sequence[Row],
    labels: Sequence[tuple[str, Sequence[Cell]]],
    numbers: Sequence[tuple[str, Sequence[Number]]],
) -> Table:
    """Add the columns `Method` and `Source`, and the captions that the cells need."""
    columns = [("Method", [row.method.name for row in rows]), *labels]
    if any(cell.place for _, cells in numbers for cell in cells):
        caption += f" {RANKS_CAPTION}"
    if published_indices := [index for index, row in enumerate(rows) if row.source == PUBLISHED]:
        columns.append(("Source", [row.source for row in rows]))
        caption += f" {CREDIT}"
    return Table(title, caption, [*columns, *numbers], published_indices)


def _list_results(columns: Sequence[Column]) -> list[Result]:
    return [result for column in columns for result in column.entries.values()]
