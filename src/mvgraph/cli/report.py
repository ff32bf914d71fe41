"""`mvgraph-report`: tables, statistics and figures from finished runs."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mvgraph.cli.messages import print_error, report_errors


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="mvgraph-report",
        description="Write one page of tables, statistics and figures from finished runs.",
    )
    parser.add_argument(
        "folders", metavar="DIR", type=Path, nargs="+", help="a folder with runs anywhere below it"
    )
    parser.add_argument(
        "--out", type=Path, default="report", help="where to write (default: %(default)s)"
    )
    parser.add_argument(
        "--inspect",
        metavar="N",
        type=int,
        default=4,
        help="how many single runs to draw in detail, t-SNE included (default: %(default)s)",
    )
    parser.add_argument(
        "--all-published",
        action="store_true",
        help="also quote the published scores of methods that were not run",
    )
    options = parser.parse_args(arguments)
    if options.inspect < 0:
        parser.error("--inspect must be 0 or more")

    from mvgraph.report.page import write_report  # late, so that --help is quick

    with report_errors():
        problems = write_report(
            options.folders, options.out, options.inspect, options.all_published
        )
    for problem in problems:
        print_error(f"warning: {problem}")
    print(f"Wrote {options.out / 'index.html'}")
