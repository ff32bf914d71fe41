import subprocess
import sys

import pytest

from mvgraph.report.summary import format_summary, sweep_summary


def test_seeds_pool_and_a_repeated_seed_counts_once(job, runs):
    fixed = {"model.hidden_sizes": [8, 4], "data.split": None}
    job(settings=fixed | {"graph.k": 10}, acc=[0.5])
    job(settings=fixed | {"graph.k": 5}, acc=[0.6, 0.7])
    job(settings=fixed | {"graph.k": 5}, acc=[0.7, 0.8], first_seed=1)
    (runs / "unfinished").mkdir()

    summary = sweep_summary(runs)

    assert list(summary) == [
        *("model", "data", "variant", "graph.k"),
        *("runs", "acc_mean", "acc_std", "seconds"),
    ]
    assert summary["graph.k"].tolist() == [5, 10]
    assert summary["runs"].tolist() == [3, 1]
    assert summary["acc_mean"].tolist() == pytest.approx([0.7, 0.5])
    assert summary["acc_std"][0] == pytest.approx((0.02 / 3) ** 0.5)
    assert summary["seconds"].tolist() == [2, 2]


def test_different_files_of_one_name_do_not_pool(job, runs):
    job(data="custom", data_hash="aaaa", acc=[0.2])
    job(data="custom", data_hash="bbbb", acc=[0.9], first_seed=1)
    assert sweep_summary(runs)["data"].tolist() == ["custom #aaaa", "custom #bbbb"]


def test_no_setting_is_best_by_test_score(job, runs):
    job(settings={"graph.k": 5}, acc=[0.6, 0.8])
    job(settings={"graph.k": 10}, acc=[0.9])
    assert format_summary(runs).splitlines() == [
        "variant   graph.k  Runs  ACC (%)        Seconds",
        "enhanced  5        2     70.00 ± 10.00  2.00",
        "enhanced  10       1     90.00          2.00",
    ]


@pytest.mark.parametrize(
    ("task", "score"), [("classification", "val_acc"), ("clustering", "silhouette")]
)
def test_best_setting_is_chosen_without_test_labels(job, runs, task, score):
    job(settings={"graph.k": 5}, task=task, acc=[0.6], **{score: [0.8]})
    job(settings={"graph.k": 10}, task=task, acc=[0.9], **{score: [0.7]})
    assert format_summary(runs).endswith(
        f"Best by {score} for MV-SupGCN (enhanced) on toy: graph.k=5."
    )


def test_variants_are_neither_pooled_nor_rivals(job, runs):
    job(variant="enhanced", settings={"model.bias": True}, val_acc=[0.9])
    job(variant="paper", settings={"model.bias": False}, val_acc=[0.6])
    summary = sweep_summary(runs)
    assert summary["variant"].tolist() == ["paper", "enhanced"]
    assert "model.bias" not in summary
    assert "Best" not in format_summary(runs)


def test_a_model_without_variants_has_no_variant_column(job, runs):
    job("dsrl", acc=[0.5])
    assert "variant" not in sweep_summary(runs)


def test_having_more_labels_is_not_a_best_setting(job, runs):
    job(settings={"data.label_ratio": 0.05}, val_acc=[0.6])
    job(settings={"data.label_ratio": 0.5}, val_acc=[0.9])
    assert "Best" not in format_summary(runs)


def test_sweep_with_no_finished_job(runs):
    assert sweep_summary(runs).empty
    assert format_summary(runs).startswith("No finished jobs")


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("mvgraph.cli.report", {"pandas", "matplotlib"}),
        ("mvgraph.report.summary", {"matplotlib"}),
        ("mvgraph.report.page", {"torch", "hydra", "wandb"}),
    ],
)
def test_imports_stay_light(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert unwanted.isdisjoint(imported)


def test_a_tie_names_no_best(job, runs):
    for k, val_acc in {5: 0.62893081, 10: 0.62893084, 15: 0.5}.items():
        job(settings={"graph.k": k}, val_acc=[val_acc])
    assert format_summary(runs).endswith(
        "by val_acc for MV-SupGCN (enhanced) on toy: 2 settings tie."
    )


def test_a_sweep_and_a_plain_job_have_a_row_each(job, runs):
    job(sweep="k", acc=[0.2])
    job(acc=[0.9], first_seed=1)
    assert sweep_summary(runs).set_index("sweep")["acc_mean"]["k"] == 0.2


def test_runs_of_different_source_versions_are_not_pooled(job, runs):
    job(acc=[0.5, 0.5], source_hash=["aaa", "aaa"])
    job(acc=[0.9], source_hash=["bbb"], first_seed=2)
    table = sweep_summary(runs)
    assert table[["source", "runs", "acc_mean"]].to_numpy().tolist() == [
        ["aaa", 2, 0.5],
        ["bbb", 1, 0.9],
    ]
    assert "runs from 2 versions of mvgraph's source (aaa, bbb)" in format_summary(runs)
