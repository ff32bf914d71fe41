"""`mvgraph-train` and train.py: Hydra composes the config, and `experiment` runs it.

torch is imported inside the job, so that --help and a mistyped key are answered at once.
"""

import contextlib
import os
import shlex
import sys
from pathlib import Path
from typing import Any, ClassVar

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from mvgraph.cli.configuration import (
    CONFIG_DIRECTORY,
    check_preset,
    get_override_keys,
    refuse_ignored_overrides,
    resolve_config,
)
from mvgraph.cli.hydra_errors import describe_hydra_error
from mvgraph.cli.messages import exit_on_sigterm, report_errors, report_warnings
from mvgraph.errors import SettingError, UserError
from mvgraph.experiment.sweep import Sweep

MAX_REQUEUES = 3  # of a submitit job that times out. Its own default, 0, never requeues.


class SweepWatcher(Callback):
    """Tells `main` of a sweep as it starts. Hydra has no hook for the end of one that failed."""

    started: ClassVar[list[tuple[Sweep, DictConfig]]] = []

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        overrides = [*config.hydra.overrides.hydra, *config.hydra.overrides.task]
        with report_errors():  # Hydra would turn an exception into a warning, and continue
            refuse_ignored_overrides(config, overrides, is_sweep=True)
        is_default = "hydra.launcher.max_num_timeout" not in get_override_keys(overrides)
        if is_default and config.hydra.launcher.get("max_num_timeout") == 0:
            config.hydra.launcher.max_num_timeout = MAX_REQUEUES
        sweep = Sweep(Path(config.hydra.sweep.dir))
        sweep.start()
        self.started.append((sweep, config))


def main() -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors, for us to reword
    if {"--help", "-h"} & set(sys.argv):
        sys.argv.append("--resolve")  # show the variant's values, not their interpolations
    SweepWatcher.started.clear()
    with report_errors(), exit_on_sigterm():
        launcher_error = None
        try:
            hydra.main(str(CONFIG_DIRECTORY), "config", version_base="1.3")(_run_job)()
        except (HydraException, OmegaConfBaseException) as error:
            raise SettingError(describe_hydra_error(error)) from error
        except Exception as error:
            if str(error).startswith("Only one of --run"):  # a plain ValueError of Hydra's
                raise SettingError(f"{error}. Leave out -m to see a config.") from error
            if str(error).startswith("Config group override must be"):
                raise SettingError(
                    "A group cannot be null. Name an option, such as none."
                ) from error
            if not SweepWatcher.started:
                raise
            launcher_error = error  # jobs record their own errors, so a worker was lost
        for sweep, config in SweepWatcher.started:
            _close_sweep(sweep, config, launcher_error)


def _close_sweep(sweep: Sweep, config: DictConfig, launcher_error: Exception | None) -> None:
    groups = ["model", "data", "sweep", "logger"]
    sweep.close(
        {key: OmegaConf.to_container(config[key], resolve=True) for key in groups if key in config}
    )
    failures = sweep.get_failures()
    lines = [f"{len(failures)} job(s) failed:", *failures] if failures else []
    if launcher_error:
        reason = " ".join(str(launcher_error).split("\n\n")[0].split())
        lines.append(
            f"The sweep stopped, and any job not listed above did not run: {reason} To continue, "
            f"repeat the command with hydra.sweep.dir={shlex.quote(str(sweep.directory))}"
        )
    if lines:
        raise UserError("\n  ".join(lines))


def _run_job(config: DictConfig) -> float | None:
    context = HydraConfig.get()
    overrides, directory = list(context.overrides.task), Path(context.runtime.output_dir)
    sweep = Sweep(Path(context.sweep.dir)) if context.mode == RunMode.MULTIRUN else None
    # A single job exits from here, since Hydra would add a line of its own to the error.
    handle_failure = (
        sweep.record_failure(context.job.num, " ".join(overrides)) if sweep else report_errors()
    )
    try:
        with handle_failure, report_warnings():
            all_overrides = [*context.overrides.hydra, *overrides]
            refuse_ignored_overrides(config, all_overrides, sweep is not None)
            plain = resolve_config(config)
            for group in ("model", "data"):
                plain[group]["name"] = str(plain[group]["name"] or context.runtime.choices[group])
            _name_foreign_model(plain["model"], context.runtime.choices.get("model"))
            sources = [
                Path(one.path) for one in context.runtime.config_sources if one.schema == "file"
            ]
            check_preset(overrides, plain["model"]["name"], [CONFIG_DIRECTORY, *sources])
            from mvgraph.experiment.job import Job, Launch
            from mvgraph.experiment.run import run_job

            def run() -> float | None:
                launch = Launch(
                    directory, get_override_keys(overrides), sweep.directory if sweep else None
                )
                return run_job(Job.from_config(plain, launch))

            if sweep and plain["sweep"].get("skip_unavailable"):
                return sweep.run_if_available(plain["data"]["name"], run)
            return run()
    finally:
        with contextlib.suppress(OSError):
            directory.rmdir()  # succeeds only if the job was refused before it wrote anything
    return None  # the sweep has recorded the failure


def _name_foreign_model(model: dict[str, Any], choice: str | None) -> None:
    """A user's class must not be credited under the name of the shipped config that it extends."""

    def is_shipped(name: str | None) -> bool:
        return (CONFIG_DIRECTORY / f"model/{name}.yaml").exists()

    target = str(model.get("_target_") or "mvgraph.")
    if is_shipped(model["name"]) and not target.startswith("mvgraph."):
        model["name"] = choice if choice and not is_shipped(choice) else target.rpartition(".")[2]
