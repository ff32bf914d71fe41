"""The report's section on sweeps: a heading for each sweep of a method, over all its data sets."""

from collections.abc import Iterator, Sequence

from mvgraph.report.ablation import build_ablation_table
from mvgraph.report.blocks import Block, Heading
from mvgraph.report.results import Result, grouped
from mvgraph.report.summary import summary_table
from mvgraph.report.sweep_plots import build_sweep_plots
from mvgraph.report.sweep_results import find_sweeps, format_shared_title


def sweep_blocks(results: Sequence[Result]) -> Iterator[Block]:
    groups = grouped(
        find_sweeps(results), lambda s: (s.results[0].task, s.method, s.name, frozenset(s.switches))
    )
    for sweeps in sorted(groups.values(), key=lambda sweeps: not sweeps[0].switches):
        if sweeps[0].switches:
            table = build_ablation_table(sweeps)
            yield from (Heading(table.title), table)
        else:
            yield Heading(format_shared_title(sweeps))
            yield from build_sweep_plots(sweeps)
            yield from (summary_table(sweep.title, sweep.results) for sweep in sweeps)
