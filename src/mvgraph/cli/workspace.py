"""`mvgraph-workspace`: create a ready W&B workspace."""

import argparse
from collections.abc import Sequence

from mvgraph.cli.messages import report_errors


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="mvgraph-workspace",
        description="Create a W&B workspace for mvgraph's runs.",
    )
    parser.add_argument("entity", help="your W&B user or team")
    parser.add_argument("--project", default="mvgraph", help="default: %(default)s")
    options = parser.parse_args(arguments)
    with report_errors():
        from mvgraph.experiment.workspace import create_workspace  # late, so that --help is quick

        print(create_workspace(options.entity, options.project))
