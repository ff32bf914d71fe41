"""What every baseline must do."""

import shutil

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback, Trainer, seed_everything

import mvgraph
from mvgraph.cli.configuration import CONFIG_DIRECTORY
from mvgraph.errors import SettingError
from mvgraph.evaluation.metrics import compute_clustering_scores
from mvgraph.experiment.seed import create_run
from tests.jobs import MODELS, build_job, get_method, select_overrides
from tests.samples import blobs, class_graph, word_counts

pytestmark = pytest.mark.filterwarnings(
    "ignore::mvgraph.errors.ResultWarning", "ignore:::pytorch_lightning"
)

BASELINES = [name for name in MODELS if "baselines" in get_method(name).model_class.__module__]
MODULES = [name for name in MODELS if get_method(name).has_gradients]
PRESETS = sorted(
    path.stem
    for path in CONFIG_DIRECTORY.glob("preset/*")
    if path.stem.rpartition("_")[0] in BASELINES
)
BRIEF = {"epochs": 2, "pretrain_epochs": 2, "tuning_epochs": 2, "hidden_sizes": [8, 4]}
BRIEF |= {"hidden_size": 8, "head_size": 8}
SMALL_NETWORK = {"hidden_sizes": [32, 16], "pretrain_epochs": 30, "epochs": 60, "lr": 0.003}
ENOUGH_TO_LEARN = dict.fromkeys(["mflvc", "cvcl", "cpspan", "dsimvc", "gmvc"], SMALL_NETWORK) | {
    "scm": SMALL_NETWORK | {"mask_ratio": 1, "noise_ratio": 1, "noise": 1, "tau": 1},
    "gegcn": {"pretrain_epochs": 100, "epochs": 100},
    "dualgr": {"pretrain_epochs": 100, "epochs": 10},
    "o2mac": {"pretrain_epochs": 40, "epochs": 5, "lr": 0.01},
    "dgmvl": {"epochs": 80, "scaling": "none"},
    "mvgc": {"hidden_size": 256, "head_size": 16, "epochs": 10},
    "btgf": {"epochs": 30},
    "vgae": {"epochs": 60},
    "ecmgd": {"epochs": 30},
}
QUIET = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}

VIEWS, LABELS = blobs([15, 15, 15], spread=1.0)
# Most columns are noise, to leave a network something to learn.
NOISY_VIEWS = [
    np.hstack(pair)
    for pair in zip(VIEWS, np.random.default_rng(0).normal(size=(2, 45, 12)), strict=True)
]
GRAPHS = [class_graph(LABELS, seed=seed) for seed in range(2)]
KERNEL = np.exp(-np.square(VIEWS[0][:, None] - VIEWS[0]).sum(axis=2) / 50)
MIXES = {
    "one sparse view": ([word_counts(LABELS)], []),
    "one view and a graph": (VIEWS[:1], GRAPHS[:1]),
    "dense, sparse, a graph and a kernel": ([VIEWS[0], word_counts(LABELS)], [GRAPHS[0], KERNEL]),
    "graphs alone": ([], GRAPHS),
    "no edges and equal rows": ([np.ones((45, 1))], [GRAPHS[0] * 0]),
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_run(
    name, *overrides, parameters=BRIEF, views=VIEWS, graphs=(), labels=LABELS, parts=None
):
    data = mvgraph.MultiViewData(list(views), list(graphs), labels, np.unique(labels))
    defaults = ["data.label_ratio=0.2", "trainer.precision=float32"]
    job = build_job(name, data, parameters, *defaults, *overrides)
    job.split_rule.parts = parts
    run = create_run(job, seed=0)
    run.validate()
    return run


def compute_accuracy(run, probabilities):
    predicted = np.asarray(probabilities).argmax(axis=1)
    if run.job.method.task == "clustering":
        return compute_clustering_scores(predicted, LABELS)["acc"]
    return (predicted == LABELS)[run.job.draw_split(0).test].mean()


@pytest.mark.parametrize("name", sorted({*BASELINES, *MODULES}))
def test_accuracy_exceeds_chance_in_a_job_and_under_a_plain_trainer(name):
    options = {"parameters": ENOUGH_TO_LEARN.get(name, {}), "views": NOISY_VIEWS}
    run = build_run(name, **options)
    accuracy = compute_accuracy(run, run.fit().output.probabilities)
    assert accuracy > 0.9
    if name not in MODULES:
        return
    plain = build_run(name, **options)
    seed_everything(0, verbose=False)
    trainer = Trainer(max_epochs=len(run.history), **QUIET)
    trainer.fit(plain.module, datamodule=plain.datamodule)
    (scores,) = trainer.test(plain.module, datamodule=plain.datamodule, verbose=False)
    assert scores["test/acc"] == pytest.approx(accuracy, abs=0.1)
    loaded = type(plain.module).load_from_checkpoint(trainer.checkpoint_callback.best_model_path)
    (probabilities,) = Trainer(**QUIET).predict(loaded, datamodule=plain.datamodule)
    assert compute_accuracy(run, probabilities) == pytest.approx(scores["test/acc"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"fast_dev_run": True},
        {"precision": "bf16-mixed", "gradient_clip_val": 0.5},
        {"precision": "64-true"},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", MODULES)
def test_trainer_arguments_work(name, arguments):
    run = build_run(name, views=[VIEWS[0], word_counts(LABELS)], graphs=GRAPHS[:1])
    if not run.module.automatic_optimization:
        arguments = arguments | {"gradient_clip_val": None}
    trainer = Trainer(max_epochs=-1, enable_checkpointing=False, **QUIET, **arguments)
    trainer.fit(run.module, datamodule=run.datamodule)
    (probabilities,) = trainer.predict(run.module, datamodule=run.datamodule)
    assert probabilities.sum(dim=1).tolist() == pytest.approx([1] * 45, abs=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_command_line_run_predicts_new_samples(train, study, name):
    job = [*study, f"model={name}", *select_overrides(name, BRIEF), "trainer.score_every=1"]
    if get_method(name).task == "classification":
        job += ["data.label_ratio=0.2", "data.folds=0"]
    run = train(*job)
    assert 0 < run.metrics["mean"]["acc"] <= 1
    assert (run.folder / ("model.ckpt" if name in MODULES else "model.npz")).exists()
    if name in MODULES:
        assert run.history["test/acc"].iloc[-1] == pytest.approx(run.metrics["mean"]["acc"])
    probabilities = mvgraph.load_model(run.folder).predict_proba([view[:4] for view in VIEWS])
    assert probabilities.sum(axis=1) == pytest.approx(np.ones(4))


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_run(preset):
    model = build_run(preset.rpartition("_")[0], f"preset={preset}").fit()
    assert model.output.probabilities.shape == (45, 3)


@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("name", BASELINES)
def test_any_mix_of_views_and_graphs(name, mix):
    views, graphs = MIXES[mix]
    model = build_run(name, views=views, graphs=graphs).fit()
    new = model.predict([view[:2] for view in views], [graph[:2] for graph in graphs])
    for (probabilities, embedding), n_samples in [(model.output, 45), (new, 2)]:
        assert probabilities.shape == (n_samples, 3) == (len(embedding), 3)
        assert probabilities.sum(axis=1) == pytest.approx(np.ones(n_samples), abs=1e-5)


@pytest.mark.parametrize("name", BASELINES)
def test_three_samples_are_enough(name):
    run = build_run(name, views=[view[:3] for view in VIEWS], labels=np.array([0, 1, 1]))
    assert run.fit().output.probabilities.shape == (3, 2)


@pytest.mark.parametrize("name", BASELINES)
def test_hidden_labels_change_nothing(name):
    parts = np.array(["train"] * 9 + ["val"] * 9 + ["test"] * 27)
    shuffled = np.r_[LABELS[:9], np.random.default_rng(0).permutation(LABELS[9:])]
    first, second = (
        build_run(name, labels=labels, parts=parts).fit().output for labels in (LABELS, shuffled)
    )
    assert all(map(np.array_equal, first, second))


class CopyCheckpoints(Callback):
    def on_train_epoch_start(self, trainer, module):
        if trainer.current_epoch:
            shutil.copy("resume.ckpt", f"epoch_{trainer.current_epoch}.ckpt")


@pytest.mark.parametrize("name", MODULES)
def test_resuming_from_any_epoch_gives_the_same_result(name, tmp_path, monkeypatch):
    options = {"parameters": BRIEF | {"batch_size": 16}}
    run = build_run(name, "trainer.checkpoint_seconds=0", **options)
    monkeypatch.setattr(run, "_build_callbacks", lambda: [CopyCheckpoints()])
    expected, checkpoints = run.fit().output, sorted(tmp_path.glob("epoch_*.ckpt"))
    assert len(checkpoints) == len(run.history) - 1
    for checkpoint in checkpoints:
        checkpoint.replace("resume.ckpt")
        resumed = build_run(name, **options)
        assert all(map(np.array_equal, resumed.fit().output, expected))
        assert resumed.history == run.history


@pytest.mark.parametrize(
    ("name", "growth"),
    [
        ("vgae", "square"),
        ("o2mac", "square"),
        ("mvcgl", "cube"),
        ("dualgr", "cube"),
        ("mvgc", "cube"),
    ],
)
def test_a_costly_method_refuses_too_many_samples(name, growth):
    views, labels = blobs([20_000, 20_000], widths=(2, 2))
    with pytest.raises(SettingError, match=f"{growth} of the number of samples, and 40000 is over"):
        build_run(name, views=views, labels=labels)
    if growth == "cube":
        with pytest.raises(SettingError, match="GB of memory"):
            build_run(
                name,
                "model.max_samples=1000000",
                "trainer.memory_gb=16",
                views=views,
                labels=labels,
            )


def test_graph_methods_can_use_gmvcs_graphs():
    first, second = (
        build_run("mvagc", f"graph.builder={builder}").fit().output.embedding
        for builder in ("knn", "self_expression")
    )
    assert not np.allclose(first, second)


def test_o2mac_refuses_a_graph_index_out_of_range():
    with pytest.raises(SettingError, match=r"graph.encoded=2, but there are 2 graph"):
        build_run("o2mac", "graph.encoded=2").fit()


def test_mflvc_runs_its_phases_in_order(train, study):
    overrides = select_overrides("mflvc", BRIEF | {"batch_size": 16})
    history = train(*study, "model=mflvc", *overrides).history
    terms = history[["train/reconstruction", "train/feature_contrast", "train/cross_entropy"]]
    assert terms.notna().astype(int).to_numpy()[::2].tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 1]]


def test_o2mac_encodes_the_graph_that_has_communities():
    graphs = [class_graph(LABELS, within=0.1, between=0.1), GRAPHS[0]]
    run = build_run("o2mac", parameters=ENOUGH_TO_LEARN["o2mac"], views=VIEWS[:1], graphs=graphs)
    run.fit()
    assert run.module.encoded == 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
@pytest.mark.parametrize("name", MODULES)
def test_a_seed_repeats_on_cuda(name):
    first, second = (build_run(name, "trainer.accelerator=gpu", graphs=GRAPHS).fit() for _ in "12")
    assert all(map(np.array_equal, first.output, second.output))
    probabilities, _ = first.predict(*first.validate_new_samples(VIEWS, []))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-4)
