"""Opening what format 1 stored: models, unfinished runs, and the identity of finished runs.

A format-1 file is rewritten in memory as the tree that format 2 would hold.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from mvgraph.data.container import MultiViewData
from mvgraph.io.archives import read_archive, report_damage
from mvgraph.io.serialization import TAG, encode

MODEL_KEY = "fitted_model"
CLASSIFIERS = (
    *("mvsupgcn", "consensus", "gcn_fusion", "ssgc_fusion", "cogcn"),
    *("imvgcn", "mvcgl", "dsrl", "gegcn", "ecmgd"),
)
# The settings that format 1 lacked, with the values that give its behavior.
ADDED_SETTINGS = {
    "variant": "enhanced",
    "graph.filter_semi": True,
    "graph.normalization": "random_walk",
    "model.bias": True,
    "model.loss_reduction": "mean",
}
DROPPED_WEIGHTS = ("labelled", "unlabelled", "labels")
RENAMED_WEIGHTS = {
    r"^previous$": "previous_probabilities",
    r"^guide$": "initial_labels",
    r"^log_spread\.": "log_std.",
    r"centres$": "centers",
}


def read_and_migrate(path: Path) -> dict[str, Any]:
    """Read a model file or a checkpoint of any released format."""
    tree = read_archive(path)
    if tree["format_version"] > 1:
        return tree
    with report_damage(path):
        stored = _unpack(tree)
        if "snapshot" in stored:  # resume.ckpt
            return {"fingerprint": stored["fingerprint"]} | _migrate_snapshot(stored["snapshot"])
        checkpoint = _migrate_snapshot(stored["training"]["snapshot"])
        return checkpoint | {
            "fingerprint_without_epochs": stored["training"]["fingerprint"],
            MODEL_KEY: encode(_migrate_model(stored, checkpoint.get("state_dict", {}))),
        }


def compute_format1_data_hash(data: MultiViewData) -> str:
    """It does not cover the names of views and columns."""
    labels = None if data.labels is None else data.labels.tolist()
    identity = [data.content_hash, labels, data.classes.tolist(), data.ids.tolist()]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


def to_format1_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """A setting that format 1 cannot express is kept, so that no stored run matches."""
    return {
        key: value for key, value in settings.items() if (key, value) not in ADDED_SETTINGS.items()
    }


def is_format1_directory(directory: Path) -> bool:
    """Whether a job of format 1, which kept no manifest of its files, has run in `directory`."""
    config = directory / "config.yaml"
    markers = (".lock", "run.json", "resume.ckpt", "seed_*")
    has_marker = any(next(directory.glob(marker), None) for marker in markers)
    if not (has_marker and config.is_file()):
        return False
    text = config.read_text(encoding="utf-8", errors="replace")
    return "\nsave_model: " in text and "_target_" not in text


def _unpack(value: Any) -> Any:
    match value:
        case {"__kind__": "csr", "parts": parts, "shape": shape}:
            return sp.csr_array(tuple(_unpack(parts)), shape=tuple(shape))
        case {"__kind__": "text", "values": values}:
            return np.array(values, dtype=str)
        case {"__kind__": "array", "values": values}:
            return values.numpy()
        case dict():
            return {key: _unpack(item) for key, item in value.items()}
        case list():
            return [_unpack(item) for item in value]
    return value


def _migrate_snapshot(snapshot: dict[str, Any] | None) -> dict[str, Any]:
    """Return a Lightning checkpoint, or nothing if the run has to start again."""
    if snapshot is None or "knots" in snapshot["weights"]:  # DSRL stored no scheduler state
        return {}
    history, moments = snapshot["history"], snapshot["moments"]
    return {
        "pytorch-lightning_version": "2.6.0",
        "epoch": len(history),
        "state_dict": _migrate_weights(snapshot["weights"], history),
        "optimizer_states": [{"state": moments}],
        "lr_schedulers": [],
        "callbacks": {"HistoryRecorder": {"rows": history}},
    }


def _migrate_weights(stored: dict[str, Any], history: list[dict[str, float]]) -> dict[str, Any]:
    weights = {}
    for name in stored.keys() - DROPPED_WEIGHTS:
        renamed = name
        for pattern, replacement in RENAMED_WEIGHTS.items():
            renamed = re.sub(pattern, replacement, renamed)
        weights[renamed] = stored[name]
    if (shares := weights.pop("shares", None)) is None:
        return weights
    if "network.view_weights" not in weights:
        return weights | {"graph_weights" if "clusters" in weights else "mixture_weights": shares}
    losses = [[row["train/reconstruction"], row.get("train/guide", 0)] for row in history]
    gmvc = {
        "cluster_fractions": shares,
        "pretraining_losses": shares.new_tensor(losses),
        "initial_labels": shares.new_empty(0).long(),
        "centers": shares.new_empty(0),
    }
    return gmvc | weights


def _migrate_model(stored: dict[str, Any], weights: dict[str, Any]) -> dict[str, Any]:
    name, solution = stored["method"]["name"], stored["solution"]
    parameters = {
        key.partition(".")[2]: value for key, value in stored["method"]["settings"].items()
    }
    scalers = solution["features"]["scalers"]
    features = solution["features"] | {"scalers": [_migrate_scaler(one) for one in scalers]}
    predictor = None
    if name in ("mvsupgcn", "gmvc"):
        predictor = _migrate_module(stored, parameters, weights)
    elif name in ("consensus", "consensus_clustering"):
        predictor = _migrate_consensus(solution["state"])
    return _build_node(
        "estimators.fitted_model.FittedModel",
        task="classification" if name in CLASSIFIERS else "clustering",
        features=_build_node("graphs.features.Features", **features),
        schema=_build_node("io.readers.signature.InputSignature", **stored["schema"]),
        output=_name_fields("data.output.Output", "probabilities embedding", solution["output"]),
        predictor=predictor,
        diagnostics=solution["diagnostics"],
        name=name,
        parameters=parameters,
        **{key: stored[key] for key in ("classes", "known_labels", "temperature", "estimate")},
    )


def _migrate_scaler(scaler: dict[str, Any]) -> dict[str, Any]:
    fitted = {f"{name}_": value for name, value in scaler.items()} | {"winsorizer_": None}
    return _build_node("data.scaling.ViewScaler", method=scaler["method"], **fitted)


def _migrate_module(
    stored: dict[str, Any], parameters: dict[str, Any], weights: dict[str, Any]
) -> dict[str, Any]:
    state, n_samples = stored["solution"]["state"], len(stored["known_labels"])
    info: dict[str, Any] = {
        "n_samples": n_samples,
        "n_classes": len(stored["classes"]),
        "batch_size": n_samples,
        "seed": 0,
    }
    if stored["method"]["name"] == "mvsupgcn":
        module, data_keys = "mvsupgcn.MVSupGCNModule", ("k", "beta", "eta", "two_graphs")
        info["widths"] = [widths[0] for widths in state["widths"]]
        info["branch_kinds"] = [branch[0] for branch in state["branches"]]
        info["is_centered"] = "network.biases.0" in weights
        transform = _build_node(
            "datamodules.mvsupgcn.BranchTransform",
            branches=[
                _name_fields("graphs.branches.Branch", "kind source graph", one)
                for one in state["branches"]
            ],
            k=state["k"],
            beta=parameters["beta"],
            filter_semi=True,
        )
    else:
        module, data_keys = "gmvc.GMVCModule", ("batch_size", "max_width", "agc", "order")
        info["widths"] = state["shape"]["widths"]
        if state["centres"] is not None:
            weights = weights | {"centers": weights["centers"].new_tensor(state["centres"])}
        transform = _build_node(
            "datamodules.gmvc.ChannelTransform",
            channels=[
                _name_fields("graphs.channels.Channel", "views source graph is_centered", one)
                for one in state["channels"]
            ],
            bases=state["bases"],
            order=parameters["order"] * parameters["agc"],
            is_symmetric=False,
        )
    return _build_node(
        "estimators.module_predictor.ModulePredictor",
        module_class={TAG: "class", "path": f"mvgraph.modules.{module}"},
        hyper_parameters={
            key: parameters[key] for key in parameters.keys() - {"scaling", *data_keys}
        },
        data_info=info,
        state_dict=weights,
        transform=transform,
    )


def _migrate_consensus(state: dict[str, Any]) -> dict[str, Any]:
    """A format-1 classifier is a self-trained model with no other member."""

    def migrate_projection(values: list[Any] | None) -> dict[str, Any] | None:
        if not values:
            return None
        return _name_fields("data.projection.Projection", "basis center std", values)

    def migrate_ridge(values: list[Any]) -> dict[str, Any]:
        centers, coefficients, sharpness = values
        return _build_node(
            f"{package}.ridge.KernelRidge",
            centers=[centers],
            coefficients=coefficients,
            gamma=sharpness / 2,
        )

    package = "estimators.consensus"
    projections, weights, joint, adjacency_views, trust, smoothed = state["consensus"]
    embedding = _build_node(
        f"{package}.embedding.Embedding",
        projections=[*map(migrate_projection, projections)],
        weights=weights,
        joint_projection=migrate_projection(joint),
        adjacency_views=adjacency_views,
        smoothed=smoothed,
        # Format 1 had these as constants.
        graph_weights=4 * trust**2,
        n_neighbors=20,
        damping_factors=[0.5, 0.85, 0.0],
    )
    if "is_used" in state:
        return _build_node(
            f"{package}.clustering.ClusteringPredictor",
            embedding=embedding,
            projection=migrate_projection(state["lens"]),
            ridge=migrate_ridge(state["readout"]),
            is_used=state["is_used"],
        )
    teachers, teacher_weights, student_projection, student, *rest = state["readout"]
    teachers = [
        _name_fields(
            f"{package}.self_training.Teacher",
            "depth projection ridge std",
            [depth, migrate_projection(projection), migrate_ridge(ridge), std],
        )
        for depth, projection, ridge, std in teachers
    ]
    student = _name_fields(f"{package}.ridge.LinearModel", "coefficients", student)
    self_trained = _name_fields(
        f"{package}.self_training.SelfTrainedModel",
        "teachers teacher_weights student_projection student student_weight offsets temperature",
        [teachers, teacher_weights, migrate_projection(student_projection), student, *rest],
    )
    return _build_node(
        f"{package}.classifier.ClassifierPredictor",
        embedding=embedding,
        self_trained=self_trained,
        labeled_classes=state["seen"],
        n_classes=state["n_classes"],
    )


def _name_fields(path: str, names: str, values: list[Any]) -> dict[str, Any]:
    """Format 1 stored named tuples by position."""
    return _build_node(path, **dict(zip(names.split(), values, strict=True)))


def _build_node(path: str, /, **fields: Any) -> dict[str, Any]:
    return {TAG: "object", "path": f"mvgraph.{path}", "fields": fields}
