"""W&B, offline and against a mock of its server on loopback."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import wandb
import yaml
from click.testing import CliRunner
from pytorch_lightning import Callback
from wandb.cli import cli as wandb_cli

from mvgraph.cli import workspace
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.experiment import run_names, wandb_runs, wandb_session, wandb_settings
from mvgraph.experiment.workspace import FINAL_SCORES, LOSS_TERMS, SWEPT_KEYS
from tests.experiment.wandb_server import MockServer, RequestHandler

SPLIT = ["data.label_ratio=0.2", "data.folds=0"]
MODULE = ["logger=wandb", "model.epochs=2", *SPLIT]
ESTIMATOR = ["logger=wandb", "model=kmeans"]
ONLINE = "logger.mode=online"


class SendSignal(Callback):
    def __init__(self, name):
        self.number = signal.Signals[name]

    def on_train_epoch_start(self, trainer, pl_module):
        signal.raise_signal(self.number)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with MockServer() as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
        monkeypatch.setenv("WANDB_SILENT", "true")
        monkeypatch.setattr(wandb_session, "_has_server_failed", False)
        wandb.teardown()  # it keeps the environment that it first read
        yield server
        wandb.teardown()


@pytest.fixture
def no_figures(monkeypatch):
    """Figures take most of a short run's time."""
    monkeypatch.setattr(wandb_runs.WandbRun, "log_figures", lambda *arguments: None)


def get_values(server, key):
    return [run.get(key) for run in server.runs.values()]


def get_history(run, key):
    return [row[key] for row in run["history"] if key in row]


def get_config(run):
    return {key: entry["value"] for key, entry in json.loads(run["config"]).items()}


def list_offline_runs(directory):
    return sorted(Path(directory).rglob("offline-run-*"))


@pytest.mark.usefixtures("no_figures")
def test_each_job_and_seed_has_its_own_run(train, study, server):
    sweep = train("-m", *study, *MODULE, ONLINE, "model.lr=0.01,0.1", "repeats=2")
    runs = list(server.runs.values())
    settings = [(config["model"]["lr"], config["seed"]) for config in map(get_config, runs)]
    assert settings == [(0.01, 0), (0.01, 1), (0.1, 0), (0.1, 1)]
    expected = [run["acc"] for job in range(2) for run in (sweep / job).metrics["runs"]]
    assert [run["summary"]["acc"] for run in runs] == expected
    assert [get_history(run, "test/acc")[-1] for run in runs] == expected
    assert [len(get_history(run, "train/selfcon")) for run in runs] == [2] * 4
    assert len(set(get_values(server, "displayName"))) == 4
    assert len(set(get_values(server, "groupName"))) == 1
    assert get_values(server, "project") == ["mvgraph"] * 4


def test_only_settings_scores_and_figures_are_sent(train, study, server, monkeypatch):
    monkeypatch.setenv("WANDB_CONSOLE", "wrap")
    monkeypatch.setenv("WANDB_HOST", "private-host")
    train(*study, *MODULE, ONLINE)
    assert {re.sub(r"_\d+_\w+", "", name) for name in server.uploads} == {
        *("config.yaml", "wandb-summary.json"),
        *("media/images/confusion_matrix.png", "media/images/embedding.png"),
    }
    for text in ("ckpt", "output.log", "private-host", sys.prefix, "pytest/__main__"):
        assert text not in "".join(server.bodies)


@pytest.mark.usefixtures("no_figures")
def test_workspace_panels_name_logged_keys(train, study, server):
    train(*study, *MODULE, ONLINE, "data.val_ratio=0.2", "model.entropy_weight=0.1")
    gmvc = ["model=gmvc", "model.pretrain_epochs=1", "model.epochs=1"]
    train(*study, "logger=wandb", ONLINE, *gmvc)
    runs = list(server.runs.values())
    plotted = {key for run in runs for row in run["history"] if "epoch" in row for key in row}
    assert {*(f"train/{term}" for term in (*LOSS_TERMS, "acc")), "val/acc", "test/acc"} <= plotted
    assert set(FINAL_SCORES) <= {key for run in runs for key in run["summary"]}
    for run, keys in zip(runs, SWEPT_KEYS.values(), strict=True):
        assert all(name in get_config(run)[group] for group, name in (k.split(".") for k in keys))
        assert get_history(run, "test/acc")[-1] == run["summary"]["acc"]


@pytest.mark.usefixtures("no_figures")
def test_resumed_run_includes_earlier_epochs(train, study, server):
    earlier = train(*study, *MODULE[1:])
    train(*study, *MODULE, ONLINE, "model.epochs=3", f"resume={earlier.folder}")
    (run,) = server.runs.values()
    assert [row["epoch"] for row in run["history"] if "train/loss" in row] == [0, 1, 2]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("has_keys", [False, True])
def test_logger_keys_override_wandb_variables(
    train, study, server, monkeypatch, tmp_path, has_keys
):
    for name in ("PROJECT", "ENTITY", "RUN_GROUP", "TAGS", "NAME", "NOTES"):
        monkeypatch.setenv(f"WANDB_{name}", "variable")
    monkeypatch.setenv("WANDB_DIR", str(tmp_path / "logs"))
    monkeypatch.setenv("WANDB_MODE", "offline")
    keys = [f"logger.{key}=key" for key in ("project", "entity", "group", "name")]
    keys += ["+logger.notes=key", "logger.tags=[key]"]
    job = train(*study, *ESTIMATOR, ONLINE, *(keys if has_keys else []))
    (run,) = server.runs.values()
    expected = "key" if has_keys else "variable"
    fields = ("project", "entity", "groupName", "displayName", "notes")
    assert {run[field] for field in fields} == {expected}
    assert run["tags"] == ["kmeans", "custom", expected]
    assert get_history(run, "test/acc") == [job.metrics["mean"]["acc"]]
    assert [path.parent.name for path in tmp_path.glob("*/wandb")] == ["logs"]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("mode", ["offline", "disabled"])
@pytest.mark.parametrize("source", ["WANDB_MODE={}", "`wandb {}`", "logger.mode={}"])
def test_mode_is_obeyed_and_reported(
    train, study, server, monkeypatch, capsys, tmp_path, mode, source
):
    if source.startswith("WANDB"):
        monkeypatch.setenv("WANDB_MODE", mode)
    elif source.startswith("`"):
        assert CliRunner().invoke(getattr(wandb_cli, mode)).exit_code == 0
        wandb.teardown()
    train(*study, *ESTIMATOR, *[source.format(mode)] * source.startswith("logger"))
    assert f"W&B is {mode}, as set by {source.format(mode)}." in capsys.readouterr().out
    assert len(list_offline_runs(tmp_path)) == (mode == "offline")
    assert server.bodies == []


@pytest.mark.usefixtures("no_figures")
def test_only_benchmarks_are_online_by_default(train, study, server, monkeypatch, capsys):
    monkeypatch.setenv("WANDB_MODE", "online")
    train(*study, *ESTIMATOR)
    train(*ESTIMATOR, "+data._target_=mvgraph.data.digits.digits")
    assert capsys.readouterr().out.count("W&B is offline, as this is your own data") == 2
    assert server.bodies == []
    train(*ESTIMATOR)
    assert get_values(server, "exit_code") == [0]


@pytest.mark.usefixtures("no_figures")
def test_online_mode_without_a_key_is_offline(train, study, server, monkeypatch, capsys):
    monkeypatch.delenv("WANDB_API_KEY")
    train(*study, *ESTIMATOR, ONLINE)
    assert "W&B is offline, as there is no API key" in capsys.readouterr().out
    assert server.bodies == []


@pytest.mark.usefixtures("no_figures")
def test_rejected_file_upload_is_reported(train, study, monkeypatch, capsys):
    monkeypatch.setattr(RequestHandler, "do_PUT", lambda handler: handler.send_error(403))
    train(*study, *ESTIMATOR, ONLINE)
    assert "the upload was rejected" in capsys.readouterr().out


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("fails_after_init", [False, True])
@pytest.mark.parametrize("failure", [403, 503, "timeout"])
def test_failing_server_loses_no_run(
    train, study, server, monkeypatch, capsys, failure, fails_after_init
):
    server.failure, server.fails_after_init = failure, fails_after_init
    if failure != 403:
        name = "FINISH_TIMEOUT" if fails_after_init else "INIT_TIMEOUT"
        monkeypatch.setattr(wandb_settings, name, 1.0)
    job = train(*study, *ESTIMATOR, ONLINE, "repeats=2")
    output = capsys.readouterr().out
    assert output.count("W&B is offline from now on") == 1
    assert not any("seed=1" in body for body in server.bodies)

    server.failure = None
    for directory in re.findall(r"wandb sync (.+)", output):
        assert CliRunner().invoke(wandb_cli.sync, shlex.split(directory)).exit_code == 0
    expected = [run["acc"] for run in job.metrics["runs"]]
    assert [summary["acc"] for summary in get_values(server, "summary")] == expected


@pytest.mark.usefixtures("no_figures")
def test_refused_connection_keeps_a_fixed_run_id(train, study, monkeypatch, capsys):
    monkeypatch.setattr(wandb_settings, "INIT_TIMEOUT", 0.5)
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{closed_port.getsockname()[1]}")
        job = train(*study, *MODULE, ONLINE, "+logger.id=fixed", "repeats=2")
    (directory,) = list_offline_runs(job.folder)
    assert directory.name.endswith("-fixed")
    assert f"wandb sync {directory}" in capsys.readouterr().out


@pytest.mark.parametrize(("cause", "status"), [("error", 1), ("SIGINT", 130), ("SIGTERM", 143)])
def test_failure_closes_the_run_and_keeps_its_status(train, study, server, capsys, cause, status):
    overrides = [f"+callbacks.signal={{_target_:{__name__}.SendSignal,name:{cause}}}"]
    if cause == "error":
        overrides = ["model.epochs=5", "model.lr=1e38"]
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(SystemExit) as exit:
        train(*study, *MODULE, ONLINE, *overrides)
    signal.signal(signal.SIGINT, handler)
    assert exit.value.code == status
    assert get_values(server, "exit_code") == [1]
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.usefixtures("no_figures")
def test_ablation_rows_and_group_choices_have_distinct_names(train, study, server):
    overrides = ["sweep=ablation", "sweep.row=none,full", "optimizer=adam,sgd", "model.epochs=1"]
    train(*study, *MODULE, ONLINE, *overrides, "logger.name=x", folder="d" * 200)
    names = get_values(server, "displayName")
    assert len(set(names)) == len(names) == 5
    assert all(name.startswith("x ") for name in names)
    assert all(len(text) <= 128 for text in names + get_values(server, "groupName"))


def test_variant_is_in_the_name_and_tags():
    config = {"model": {"name": "gmvc"}, "data": {"name": "acm"}, "sweep": {"name": None}}
    assert run_names.build_tags(config | {"variant": None}) == ["gmvc", "acm"]
    assert run_names.build_tags(config | {"variant": "paper"}) == ["gmvc", "acm", "paper"]
    assert run_names.describe_job(config | {"variant": "paper"}).startswith("gmvc paper acm")


@pytest.mark.usefixtures("no_figures")
def test_sweep_table_has_mixed_types_and_is_logged_once(train, study, server):
    def run_sweep(values):
        sweep = train("-m", *study, "logger=wandb", *model, "sweep.name=k", values, folder="sweep")
        paths = sweep.folder.glob("wandb/offline-run-*/files/media/table/summary*.json")
        tables = [json.loads(path.read_text()) for path in paths]
        assert len(list(sweep.folder.rglob("artifacts/staging"))) == len(tables)
        return [{row[t["columns"].index("model.n_clusters")] for row in t["data"]} for t in tables]

    model = ["model=consensus_clustering", "model.max_clusters=3"]
    values = "model.n_clusters=3,auto"
    assert run_sweep(values) == run_sweep(values) == [{3, "auto"}]
    assert len(run_sweep(f"{values},2")) == 2
    assert server.bodies == []


@pytest.mark.usefixtures("no_figures")
def test_sweep_table_of_swept_own_data_stays_offline(train, study, server, tmp_path):
    (tmp_path / "conf/data").mkdir(parents=True)
    for name in ("first", "second"):
        config = {"defaults": ["custom"], "path": study[1].removeprefix("data.path=")}
        (tmp_path / f"conf/data/{name}.yaml").write_text(yaml.safe_dump(config))
    sweep = train("-m", "--config-dir=conf", *ESTIMATOR, "data=first,second", "sweep.name=own")
    assert len(list_offline_runs(sweep.folder)) == 3
    assert server.bodies == []


@pytest.mark.usefixtures("no_figures")
def test_rejected_sweep_table_is_kept_offline(train, study, server, tmp_path):
    overrides = ["-m", *study, *ESTIMATOR, "sweep.name=k", "model.n_clusters=2,3"]
    train(*overrides, "logger.mode=disabled", folder="sweep")
    server.failure, server.fails_after_init = 403, True
    train(*overrides, ONLINE, folder="sweep")
    assert len(list(tmp_path.glob("sweep/wandb/offline-run-*/files/media/table/*.json"))) == 1
    assert not (tmp_path / "sweep/.logged").exists()


def test_agent_runs_the_shipped_sweep(study, server, monkeypatch, tmp_path):
    sweep = yaml.safe_load((CONFIG_DIRECTORY / "wandb_sweep.yaml").read_text())
    sweep["command"] += [*study, *MODULE, ONLINE, "repeats=2", "hydra.run.dir=trial"]
    values = {name: {"value": bounds["min"]} for name, bounds in sweep["parameters"].items()}
    server.sweep_config = yaml.safe_dump(sweep)
    server.agent_commands = [
        {"type": "run", "run_id": "trial", "program": sweep["program"], "args": values}
    ]
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    script = (
        "import wandb.wandb_agent, wandb.cli.cli;"
        "wandb.wandb_agent.Agent.POLL_INTERVAL = 0.2; wandb.cli.cli.cli()"
    )
    command = [sys.executable, "-c", script, "agent", "--count=1", "lab/mvgraph/search"]
    subprocess.run(command, cwd=tmp_path, timeout=180, check=True)

    metrics = json.loads((tmp_path / "trial/metrics.json").read_text())
    assert {name: {"value": metrics["settings"][name]} for name in values} == values
    assert list(server.runs) == ["trial"]
    run = server.runs["trial"]
    assert (run["sweep"], run["exit_code"]) == ("search", 0)
    assert run["summary"][sweep["metric"]["name"]] == metrics["mean"]["val_acc"]
    assert get_history(run, "test/acc") == [run["summary"]["acc"]]
    assert [len(get_history(run, f"seed_{seed}-train/loss")) for seed in (100, 101)] == [2, 2]


def test_workspace_is_saved_with_its_sections(server, capsys):
    workspace.main(["lab"])
    (saved,) = [json.loads(body)["variables"] for body in server.bodies if "upsertView" in body]
    sections = json.loads(saved["spec"])["section"]["panelBankConfig"]["sections"]
    assert {"Loss terms", "Metrics by parameter", "Model comparison"} < {
        section["name"] for section in sections
    }
    assert "/lab/mvgraph?nw=" in capsys.readouterr().out


def test_workspace_needs_a_key(monkeypatch, capsys):
    monkeypatch.delenv("WANDB_API_KEY")
    with pytest.raises(SystemExit, match="1"):
        workspace.main(["lab"])
    assert "wandb login" in capsys.readouterr().err
