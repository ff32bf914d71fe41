"""The whole report: one self-contained page, with each figure and table also as files."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mvgraph.errors import DataError
from mvgraph.report.blocks import Block
from mvgraph.report.comparison import comparison_blocks
from mvgraph.report.export import Exporter, encode_text
from mvgraph.report.inspection import inspection_blocks
from mvgraph.report.output import replace_report
from mvgraph.report.reading import read_results
from mvgraph.report.results import Result, count_settings, grouped, in_order
from mvgraph.report.sweeps import sweep_blocks
from mvgraph.report.tables import MISSING, Table


def write_report(
    folders: Sequence[Path], out: Path, inspect: int, all_published: bool = False
) -> list[str]:
    """Report on the jobs below `folders`, drawing up to `inspect` single runs in detail.

    `all_published` also quotes the published scores of methods that did not run.
    Returns a message for each damaged file that was left out.
    """
    results, problems = read_results(folders)
    if not results:
        reason = problems[0] if problems else "A job is finished once it has a metrics.json."
        raise DataError(f"No usable runs in {', '.join(map(str, folders))}. {reason}")
    sections: dict[str, list[Block]] = {
        "Comparison": list(comparison_blocks(results, all_published)),
        "Sweeps": list(sweep_blocks(results)),
        "Single runs": inspection_blocks(results, inspect, problems),
        "Inventory": [_inventory(results)],
    }
    exporter = Exporter({result.method for result in results})
    environment = Environment(
        loader=PackageLoader("mvgraph.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html.jinja").render(
        n_runs=sum(len(result.runs) for result in results),
        problems=problems,
        sections={
            title: [exporter.export_block(block) for block in blocks]
            for title, blocks in sections.items()
            if blocks
        },
    )
    replace_report(out, exporter.files | {"index.html": encode_text(page)})
    return problems


def _inventory(results: Sequence[Result]) -> Table:
    groups = grouped(in_order(results), lambda result: result.subject).values()
    return Table(
        "Runs in this report",
        "Jobs that differ only in their seeds are pooled if they ran the same source code, and "
        "a repeated seed counts once. "
        "A named sweep keeps to its own jobs.",
        [
            ("model", [group[0].model for group in groups]),
            ("data", [group[0].data for group in groups]),
            ("variant", [group[0].variant or MISSING for group in groups]),
            ("Data hash", [group[0].data_hash[:12] for group in groups]),
            ("Settings", [str(count_settings(group)) for group in groups]),
            ("Runs", [str(sum(len(result.runs) for result in group)) for group in groups]),
        ],
    )
