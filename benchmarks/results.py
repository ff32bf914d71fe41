"""Update the tables of docs/results.md from finished runs: `python -m benchmarks.results outputs/`.

A cell for which there is no run keeps the value that the page has.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.report.names import data_name
from mvgraph.report.published import published_scores
from mvgraph.report.ranks import rank_blocks
from mvgraph.report.reading import read_results
from mvgraph.report.results import MODELS_WITH_VARIANTS, Method, Result, grouped, paper_first
from mvgraph.report.tables import Table, number

PAGE = Path(__file__).resolve().parents[1] / "docs" / "results.md"
BLOCK = re.compile(r"<!-- (.+?) -->\n((?s:.*?))<!-- end -->")
FULL_SEEDS = 10
NOT_RUN = "not run"
CLASSIFIED = ("citeseer", "ngs", "3sources", "mnist")
CLUSTERED = ("ngs", "webkb", "acm", "texas")
LARGE_GRAPHS = ("imdb", "chameleon")
CLUSTERING_SCORES = ("acc", "nmi", "ari")
OWN_CLASSIFIERS = (Method("mvsupgcn", "enhanced"), Method("consensus"))
OWN_CLUSTERERS = (Method("gmvc", "enhanced"), Method("consensus_clustering"))


class Page:
    """The page's tables, each between `<!-- name -->` and `<!-- end -->`."""

    def __init__(self, text: str, results: Sequence[Result]) -> None:
        self.text, self.results = text, results
        self.tables = {name: _parse_table(body) for name, body in BLOCK.findall(text)}
        contenders = [result for result in results if result.is_contender]
        by_cell = grouped(contenders, lambda result: (result.method, result.data))
        self.contenders = {cell: _get_only(paper_first(rivals)) for cell, rivals in by_cell.items()}

    def render(self) -> str:
        classifiers, clusterers = _list_methods("mvsupgcn_paper"), _list_methods("gmvc_paper")
        blocks = {}
        for task, methods, own_methods, data_sets, scores in [
            ("classification", classifiers, OWN_CLASSIFIERS, CLASSIFIED, ("acc", "f1")),
            ("clustering", clusterers, OWN_CLUSTERERS, CLUSTERED, CLUSTERING_SCORES),
        ]:
            for score in (*scores, "seconds"):
                columns = {data_name(data): (data, score) for data in data_sets}
                table = self._compare(f"{task} {score}", [*methods, *own_methods], columns)
                if score == "acc":
                    blocks[f"{task} ranks"] = _format_ranks(table.iloc[: len(methods)])
                if task == "classification" and score != "seconds":
                    _add_published(table, methods, data_sets, score)
                blocks[f"{task} {score}"] = _format_table(table)
        methods = [Method("kmeans"), Method("gmvc", "paper"), *OWN_CLUSTERERS]
        columns = _name_columns(LARGE_GRAPHS, CLUSTERING_SCORES)
        blocks["large graphs"] = _format_table(self._compare("large graphs", methods, columns))
        blocks["ablation"] = self._ablate("ablation", ("citeseer", "mnist"), ("acc",))
        blocks["gmvc_ablation"] = self._ablate("gmvc_ablation", ("ngs", "texas"), CLUSTERING_SCORES)
        return BLOCK.sub(lambda m: f"<!-- {m[1]} -->\n\n{blocks[m[1]]}\n\n<!-- end -->", self.text)

    def _compare(self, block: str, methods: Sequence[Method], columns: dict) -> pd.DataFrame:
        rows = {method.name: method for method in methods}
        return self._fill(block, self.contenders, rows, columns).rename_axis("Method")

    def _ablate(self, sweep: str, data_sets: Sequence[str], scores: Sequence[str]) -> str:
        results = [one for one in self.results if (one.sweep, one.variant) == (sweep, "paper")]
        by_cell = grouped(results, lambda result: (result.row, result.data))
        cells = {cell: _get_only(rivals) for cell, rivals in by_cell.items()}
        rows = {f"`{row}`": row for row in _read_sweep(sweep).sweep.rows}
        table = self._fill(sweep, cells, rows, _name_columns(data_sets, scores))
        return _format_table(table.rename_axis("`sweep.row`"))

    def _fill(self, block: str, results: dict, rows: dict, columns: dict) -> pd.DataFrame:
        table = pd.DataFrame(index=list(rows), columns=list(columns), dtype=object)
        for row, key in rows.items():
            for column, (data, score) in columns.items():
                if result := results.get((key, data)):
                    table.loc[row, column] = _format_score(result, score)
                else:
                    previous = self.tables[block].get((row, column), NOT_RUN)
                    table.loc[row, column] = previous.partition(" / ")[0]
        return table


def _list_methods(sweep: str) -> list[Method]:
    models = _read_sweep(sweep).hydra.sweeper.params.model.split(",")
    return [Method(model, "paper" if model in MODELS_WITH_VARIANTS else None) for model in models]


def _name_columns(data_sets: Sequence[str], scores: Sequence[str]) -> dict[str, tuple[str, str]]:
    return {f"{data_name(d)} {score.upper()}": (d, score) for d in data_sets for score in scores}


def _add_published(
    table: pd.DataFrame, methods: Sequence[Method], data_sets: Sequence[str], score: str
) -> None:
    published = published_scores()[score]
    for method in methods:
        for data in data_sets:
            table.loc[method.name, data_name(data)] += f" / *{published[method.model, data]:.2f}*"


def _format_ranks(table: pd.DataFrame) -> str:
    """The Friedman test on the largest part of the table that has no gaps."""
    accuracies = table.T.map(lambda cell: pd.to_numeric(cell.split()[0], errors="coerce"))
    parts = []
    for block in rank_blocks("", accuracies):
        if isinstance(block, Table):
            rows = pd.DataFrame([[*map(str, row)] for row in block.rows], columns=block.header)
            parts += [block.caption, _format_table(rows.set_index(block.header[0]))]
        elif isinstance(block, str):
            parts.append(block)
    return "\n\n".join(parts) or "Too few results to rank."


def _format_score(result: Result, score: str) -> str:
    if score == "seconds":
        return f"{result.spread(score).mean:.1f}"
    seeds = "" if len(result.runs) == FULL_SEEDS else f" ({len(result.runs)})"
    return f"{number(result, score)}{seeds}"


def _format_table(table: pd.DataFrame) -> str:
    header, rule = [table.index.name, *table.columns], [":--", *["--:"] * table.shape[1]]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *table.itertuples()])


def _parse_table(body: str) -> dict[tuple[str, str], str]:
    lines = [line[2:-2].split(" | ") for line in body.splitlines() if line.startswith("|")]
    return {
        (row[0], column): cell
        for row in lines[2:]
        for column, cell in zip(lines[0][1:], row[1:], strict=True)
    }


def _get_only(rivals: Sequence[Result]) -> Result:
    if len(rivals) > 1:
        directories = ", ".join(str(rival.runs[min(rival.runs)].folder) for rival in rivals)
        raise SystemExit(f"{rivals[0].title} ran with several settings. Give one of: {directories}")
    return rivals[0]


def _read_sweep(name: str) -> Any:
    return OmegaConf.load(CONFIG_DIRECTORY / f"sweep/{name}.yaml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path, help="with finished runs below them")
    results, problems = read_results(parser.parse_args().directories)
    if problems:
        raise SystemExit("\n".join(problems))
    PAGE.write_text(Page(PAGE.read_text(encoding="utf-8"), results).render(), encoding="utf-8")
