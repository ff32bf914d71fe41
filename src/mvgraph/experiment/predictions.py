"""predictions.csv, for training samples and for new ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from mvgraph.data.container import UNLABELLED
from mvgraph.data.labels import get_category_key, normalize_label
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.model_files import read_model
from mvgraph.evaluation.metrics import compute_classification_scores, compute_clustering_scores
from mvgraph.io.files import escape_cell, write_atomically
from mvgraph.io.readers import NewSamples, load_new
from mvgraph.io.readers.messages import format_count, format_names


def write_predictions(
    path: Path,
    ids: np.ndarray,
    classes: np.ndarray,
    probabilities: np.ndarray,
    labelled: np.ndarray,
    in_training: np.ndarray | None = None,
) -> None:
    """Write a row for each sample. One whose probabilities are NaN is left blank."""
    confidence = probabilities.max(axis=1)
    names = np.array([escape_cell(name) for name in classes], dtype=object)
    table = {
        "id": [escape_cell(name) for name in ids],
        "prediction": np.where(np.isnan(confidence), "", names[probabilities.argmax(axis=1)]),
        "confidence": confidence.round(4),
        "labelled": np.where(labelled, "true", "false"),
    }
    if in_training is not None:
        table["in_training"] = np.where(in_training, "true", "false")
    with write_atomically(path) as temporary_path:
        pd.DataFrame(table).to_csv(temporary_path, index=False)


def predict_file(
    run: Path,
    new_data: Path,
    out: Path,
    trusted_classes: list[str],
    views: list[str] | None = None,
    schema: Path | None = None,
) -> list[str]:
    """Apply a run's model to new samples, and return what the user should be told."""
    model = read_model(run, trusted_classes)
    new = load_new(new_data, model.schema, views, schema)
    probabilities, _ = model.predict(*model.validate_new_samples(new.views, new.links))
    model.schema.note_units(new.views, new.notes)
    if (is_empty := ~new.has_data()).any():
        probabilities[is_empty] = np.nan
        names = format_names(new.ids[is_empty])
        new.notes.append(f"Left {names} blank, with no data to predict from.")
    training_rows = model.schema.find_training_rows(new.ids.tolist(), new.views)
    if (in_training := training_rows >= 0).any():
        new.notes.append(
            f"The training data had {format_count(in_training.sum(), 'sample')} of these "
            f"({format_names(new.ids[in_training])}), marked in the column in_training."
        )
    labelled = in_training & (model.known_labels[training_rows] != UNLABELLED)
    write_predictions(out, new.ids, model.classes, probabilities, labelled, in_training)
    scores = _format_scores(model, new, probabilities, in_training)
    return [
        *(f"note: {note}" for note in new.notes),
        *scores,
        f"Wrote {(~is_empty).sum():,} predictions to {out}",
    ]


def _format_scores(
    model: FittedModel, new: NewSamples, probabilities: np.ndarray, in_training: np.ndarray
) -> list[str]:
    """Score the cohort's labelled samples: those that training did not see, if there are any."""
    if new.labels is None or new.classes is None:
        return []
    is_scored = (new.labels != UNLABELLED) & ~np.isnan(probabilities[:, 0])
    remark = ", all of which were in the training data, so this overstates new samples' scores"
    if (is_scored & ~in_training).any():
        is_scored, remark = is_scored & ~in_training, " that were not in the training data"
    if not is_scored.any():
        return []
    predicted, labels = probabilities[is_scored].argmax(axis=1), new.labels[is_scored]
    if model.task == "clustering":
        scores = compute_clustering_scores(predicted, labels)
    else:
        # A class that training lacked gets a code of its own, so its samples count as errors.
        known = [normalize_label(name) for name in model.classes]
        codes = {get_category_key(name): code for code, name in enumerate(known)}
        mapped = np.array(
            [
                known.index(name)
                if name in known
                else codes.get(get_category_key(name), len(known) + index)
                for index, name in enumerate(map(normalize_label, new.classes))
            ]
        )
        if len(unseen := new.classes[mapped >= len(known)]):
            new.notes.append(
                f"The model has no class {format_names(unseen)}, which the labels have."
            )
        if len(unseen) == len(mapped):
            return []
        scores = compute_classification_scores(predicted, mapped[labels])
    values = ", ".join(f"{name} {value:.1%}" for name, value in scores.items())
    return [f"{values} on {format_count(len(labels), 'labelled sample')}{remark}"]
