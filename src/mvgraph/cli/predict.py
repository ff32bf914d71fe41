"""`mvgraph-predict`: apply a finished run's model to new samples."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mvgraph.cli.messages import report_errors
from mvgraph.errors import SettingError


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="mvgraph-predict", description="Apply a finished run's model to new samples."
    )
    parser.add_argument(
        "run", metavar="RUN_DIR", type=Path, help="a run's directory, or a saved model"
    )
    parser.add_argument(
        "new_data",
        metavar="NEW_DATA",
        type=Path,
        help="a file or directory, laid out as the training data was",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default="predictions.csv",
        help="the CSV file to write (default: %(default)s)",
    )
    parser.add_argument(
        "--views",
        metavar="NAME",
        nargs="+",
        action="extend",
        help="the tables to predict from, each as NAME or as TRAINING_VIEW=TABLE (default: all)",
    )
    parser.add_argument(
        "--schema", type=Path, help="a YAML file that overrides the inferred schema of NEW_DATA"
    )
    parser.add_argument(
        "--trust",
        metavar="CLASS",
        action="append",
        default=[],
        help="the import path of a class outside mvgraph that the model may load; repeatable",
    )
    options = parser.parse_args(arguments)
    with report_errors():
        if options.out.suffix.lower() not in ("", ".csv", ".txt"):
            raise SettingError(
                f"Predictions are written as CSV. Use --out {options.out.with_suffix('.csv')}."
            )
        _check_output_path(options.out, options.new_data)
        from mvgraph.experiment.predictions import predict_file  # late, so that --help is quick

        # 'a,b' and Hydra's '[a,b]' are lists too.
        views = options.views and ",".join(options.views).strip("[]").split(",")
        lines = predict_file(
            options.run, options.new_data, options.out, options.trust, views, options.schema
        )
        print("\n".join(lines))


def _check_output_path(output_path: Path, input_path: Path) -> None:
    """Allow replacing only an empty file or earlier output of this command."""
    if not output_path.exists():
        return
    with output_path.open("rb") as file:
        first_line = file.readline()
    is_replaceable = not first_line or first_line.startswith(b"id,prediction,confidence,labelled")
    is_input = input_path.exists() and output_path.samefile(input_path)
    is_run_output = (
        output_path.name == "predictions.csv" and output_path.with_name("run.json").exists()
    )
    if not is_replaceable or is_input or is_run_output:
        raise SettingError(
            f"--out {output_path} would overwrite a file that mvgraph-predict did not write. "
            "Choose another path."
        )
