"""The papers' modules under a plain Trainer."""

from functools import partial

import pytest
import torch
from pytorch_lightning import Trainer

from mvgraph import DataError, MultiViewData, ResultWarning, SettingError, load_model
from mvgraph.datamodules import GMVCDataModule, MVSupGCNDataModule
from mvgraph.modules import GMVCModule, MVSupGCNModule
from tests.samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore:::pytorch_lightning")

VIEWS, LABELS = blobs([20, 20, 20], spread=2)
DATA = MultiViewData(VIEWS, labels=LABELS)


def build_trainer(max_epochs):
    return Trainer(
        max_epochs=max_epochs,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def test_pseudo_labels_are_used_from_the_second_epoch():
    losses = []
    for max_epochs in (1, 2):
        trainer = build_trainer(max_epochs)
        trainer.fit(MVSupGCNModule(pseudo_min_fit=0), MVSupGCNDataModule(DATA, label_ratio=0.2))
        losses.append(trainer.callback_metrics["train/pseudo_cross_entropy"])
    assert losses[0] == 0 < losses[1]


def test_validation_scores_come_from_evaluation_mode_and_do_not_prevent_training():
    module = MVSupGCNModule(dropout=0.9)
    datamodule = MVSupGCNDataModule(DATA, label_ratio=0.2, val_ratio=0.3)
    build_trainer(1).validate(module, datamodule, verbose=False)
    trainer = build_trainer(3)
    trainer.fit(module, datamodule)
    logged = trainer.callback_metrics["val/loss"].item()
    assert trainer.validate(module, datamodule, verbose=False)[0]["val/loss"] == logged


def test_a_run_that_ends_in_pretraining_warns():
    with pytest.warns(ResultWarning, match="all of them pre-training"):
        build_trainer(3).fit(GMVCModule(n_clusters=3, hidden_sizes=[8]), GMVCDataModule(DATA))


def test_optimizer_and_scheduler_factories_are_used():
    module = MVSupGCNModule(
        optimizer=partial(torch.optim.RMSprop, alpha=0.5),
        scheduler=torch.optim.lr_scheduler.CosineAnnealingLR,
    )
    trainer = build_trainer(4)
    trainer.fit(module, MVSupGCNDataModule(DATA))
    (group,) = trainer.optimizers[0].param_groups
    assert (group["alpha"], group["initial_lr"], group["lr"]) == (0.5, 0.01, pytest.approx(0))


def test_misuse_is_refused_by_name():
    with pytest.raises(DataError, match="needs training labels"):
        build_trainer(1).fit(MVSupGCNModule(), MVSupGCNDataModule(MultiViewData(VIEWS)))
    with pytest.raises(SettingError, match=r"Pass datamodule=MVSupGCNDataModule\(data\)"):
        build_trainer(1).fit(MVSupGCNModule(), torch.utils.data.DataLoader([0]))
    with pytest.raises(DataError, match="must be a MultiViewData"):
        MVSupGCNDataModule(VIEWS)


def test_a_checkpoint_restores_the_split_and_records_a_changed_learning_rate(tmp_path):
    module, trainer = MVSupGCNModule(), build_trainer(1)
    datamodule = MVSupGCNDataModule(DATA, label_ratio=0.2, k=4, seed=7)
    module.hparams.lr = 0.5  # as Lightning's Tuner does
    trainer.fit(module, datamodule)
    assert trainer.optimizers[0].param_groups[0]["lr"] == 0.5
    trainer.save_checkpoint(path := tmp_path / "last.ckpt")
    restored = MVSupGCNDataModule.load_from_checkpoint(path, data=DATA)
    assert (restored.k, restored.split.train.tolist()) == (4, datamodule.split.train.tolist())
    with pytest.raises(DataError, match="plain Lightning checkpoint"):
        load_model(path)
    with pytest.raises(SettingError, match="built for inputs of widths"):
        trainer.predict(module, MVSupGCNDataModule(MultiViewData(VIEWS[:1], labels=LABELS)))
    with pytest.raises(SettingError, match="needs a MVSupGCNDataModule"):
        trainer.predict(module, GMVCDataModule(DATA))
