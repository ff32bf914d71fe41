import numpy as np
import pytest
from sklearn.manifold import TSNE


def test_first_seed_of_a_repeated_job_is_drawn(job, details, report):
    details(job(acc=[0.9, 1.0], first_seed=3) / "seed_3")

    training, confusion, tsne = report(inspect=1).figures.values()

    assert {"Total", "GGC", "Test loss", "Test ACC", "Epoch"} <= set(training)
    assert {"Test F1", "End of pre-training"}.isdisjoint(training)
    assert "7 0 0 0 7 0 0 0 7" in " ".join(confusion)  # Only the 21 scored samples count.
    assert {"Input features", "Learnt embedding", "a", "b", "c"} <= set(tsne)


def test_gmvc_shows_both_phases(job, details, report):
    directory = job("gmvc", task="clustering", variant="paper", acc=[0.9])
    details(directory, pretrain_epochs=1, pretrained_embedding=np.zeros((30, 4)))

    figures = report(inspect=1).figures

    phases = {"Pre-training", "Contrastive training", "End of pre-training", "ACC"}
    assert phases <= set(figures["gmvc-on-toy-training"])
    panels = {"Before contrastive training", "After contrastive training"}
    assert panels <= set(figures["gmvc-on-toy-t-sne"])
    assert all("GMVC (paper) on toy" in texts for texts in figures.values())


def test_mvsupgcn_projects_its_output_z(job, details, report, monkeypatch):
    projected = []
    monkeypatch.setattr(TSNE, "fit_transform", lambda _, x: projected.append(x) or x[:, :2])
    details(job(variant="paper", acc=[0.9]), probabilities=np.eye(5)[np.arange(30) % 5])

    texts = report(inspect=1).figures["mv-supgcn-on-toy-t-sne"]

    assert {"Input features X", "Output Z"} <= set(texts)
    assert [points.shape for points in projected] == [(30, 3), (30, 5)]


def test_clustering_without_labels(job, details, report):
    folder = job("gmvc", task="clustering", silhouette=[0.4], cluster_sizes=[[10, 10, 10]])
    details(folder, classes=[], labels=np.full(30, -1))
    (folder / "history.csv").write_text("\n")

    page = report(inspect=1)

    assert list(page.figures) == ["gmvc-on-toy-t-sne", "gmvc-on-toy-similarity-graph"]
    assert "Cluster 2" in page.figures["gmvc-on-toy-similarity-graph"]
    assert page.rows("clustering-silhouette-100")[1] == ["GMVC (enhanced)", "40.0000"]


def test_estimate_of_accuracy_or_why_there_is_none(job, report):
    job("a", estimate=[{"acc": 0.8, "low": 0.7, "high": 0.88, "n": 40, "method": "leave-one-out"}])
    job("b", estimate=[{"method": "too few labels"}])
    html = report(inspect=2).html
    assert "80.0% (interval 70.0% to 88.0%), from 40 labels. Method: leave-one-out." in html
    assert "There is no estimate of accuracy: too few labels." in html


def test_number_of_runs_drawn_is_bounded(job, report):
    for model in ("a", "b", "mvsupgcn"):
        job(model, acc=[0.5])
    html = report(inspect=1).html
    assert html.count("The run with") == 1
    assert "<h3>MV-SupGCN (enhanced) on toy</h3>" in html


@pytest.mark.parametrize("name", ["history.csv", "embedding.npy", "analysis.npz"])
def test_damaged_file_is_named_and_the_scores_stay(job, details, report, capsys, name):
    folder = job(acc=[0.9])
    details(folder)
    (folder / name).write_bytes((folder / name).read_bytes()[:3])

    page = report(inspect=1)

    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith(f"warning: {folder / name} ")
    assert page.rows("classification-acc")[1] == ["MV-SupGCN (enhanced)", "90.0000"]
