"""The consensus classifier: a self-trained model on the embedding, stacked with supervised ones.

It has no parameters to tune. Held-out scores of the given labels decide what adapts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from mvgraph.config.consensus import ConsensusConfig
from mvgraph.data.container import MultiViewData
from mvgraph.data.matrices import Matrix, row_blocks
from mvgraph.data.output import Output
from mvgraph.estimators.base import MultiViewClassifier
from mvgraph.estimators.consensus.columns import ColumnEncoder, MemberInputs
from mvgraph.estimators.consensus.embedding import Embedding, estimate_embedding_memory
from mvgraph.estimators.consensus.members import MEMBER_FITTERS, Member
from mvgraph.estimators.consensus.self_training import SelfTrainedModel
from mvgraph.estimators.consensus.source_weights import weigh_sources
from mvgraph.estimators.consensus.sources import Sources
from mvgraph.estimators.consensus.stacking import fit_stacking_weights
from mvgraph.estimators.consensus.training_set import TrainingSet, find_non_singletons
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.graphs.features import Features
from mvgraph.graphs.preparation import PreparedData
from mvgraph.progress import track_progress

MAX_MEMBER_ROWS = 5000


@dataclass(eq=False)
class ClassifierPredictor:
    embedding: Embedding
    self_trained: SelfTrainedModel
    labeled_classes: np.ndarray
    n_classes: int
    self_trained_weight: float = 1.0
    encoder: ColumnEncoder | None = None  # None if there is no supervised member
    members: list[Member] = field(default_factory=list)
    member_weights: list[float] = field(default_factory=list)

    def predict_new_samples(
        self, features: Features, views: list[Matrix], links: list[Matrix | None]
    ) -> Output:
        edges = features.get_edges(links, views[0].shape[0], self.embedding.n_neighbors)
        # In float32, rounding would vary with the number of samples sent together.
        views = [view.astype(float) for view in views]
        smoothed = self.embedding.embed_new_samples(views, edges)
        scores = self.self_trained_weight * self.self_trained.compute_scores(smoothed)
        if self.encoder:
            neighbor_means = self.encoder.compute_neighbor_means(edges)
            inputs = self.encoder.encode(features, views, neighbor_means, smoothed[0])
            scores += self.compute_member_scores(inputs)
        return Output(self.compute_probabilities(scores), smoothed[0].astype(np.float32))

    def compute_member_scores(self, inputs: MemberInputs) -> np.ndarray:
        pairs = zip(self.member_weights, self.members, strict=True)
        return np.sum([weight * member.compute_scores(inputs) for weight, member in pairs], axis=0)

    def compute_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """A class with no label is never predicted."""
        probabilities = np.zeros((len(scores), self.n_classes), dtype=np.float32)
        probabilities[:, self.labeled_classes] = softmax(scores, axis=1)
        return probabilities


@dataclass(kw_only=True, eq=False, repr=False)
class ConsensusClassifier(ConsensusConfig, MultiViewClassifier):
    """Classify multi-view samples from few or many labels, in seconds and with nothing to tune.

    It has the attributes of `MVSupGCN`. `diagnostics_["views"]` gives each view's weight and its
    leave-one-out accuracy alone, and `diagnostics_["members"]` each member's weight.
    """

    name = "consensus"

    def estimate_peak_memory(self, data: MultiViewData) -> float:
        # A graph has two hops in up to two forms, and each is held scaled and unscaled.
        neighbor_means = 32 * self.stacking_config.n_components * len(data.graphs) * len(data)
        embedding = estimate_embedding_memory(data, len(data.classes), self.embedding_config)
        return embedding + neighbor_means

    def fit_prepared(self, prepared: PreparedData, labels: np.ndarray, seed: int) -> FittedModel:
        sources = Sources.from_prepared(prepared, self.embedding_config)
        training = TrainingSet.sample(labels, seed)
        accuracies, source_weights = weigh_sources(sources, training)
        embedding = Embedding.fit(sources, source_weights)

        def get_smoothed(rows: np.ndarray) -> list[np.ndarray]:
            return [values[rows] for values in embedding.smoothed]

        self_trained, training_scores, teacher_scores = SelfTrainedModel.fit(
            get_smoothed(training.rows), training, self.self_training_config
        )
        scores = np.empty((sources.n_samples, training.n_classes), dtype=np.float32)
        scores[training.rows] = training_scores
        for rows in _iterate_other_rows(sources.n_samples, training.rows):
            scores[rows] = self_trained.compute_scores(get_smoothed(rows))

        n_classes, member_weights = len(prepared.data.classes), {"self_trained": 1.0}
        predictor = ClassifierPredictor(embedding, self_trained, training.classes, n_classes)
        # Members cannot be compared unless at least half of the classes can be held out.
        class_sizes = np.bincount(training.codes[training.get_labeled_indices(MAX_MEMBER_ROWS)])
        if self.stacking_config.members and np.mean(class_sizes > 1) >= 0.5:
            member_weights = self._stack(predictor, scores, teacher_scores, sources, training, seed)

        output = Output(predictor.compute_probabilities(scores), embedding.smoothed[0])
        views = embedding.describe_sources(sources, accuracies)
        diagnostics = {"views": views, "members": member_weights}
        return FittedModel.from_output(prepared, output, labels, predictor, diagnostics)

    def _stack(
        self,
        predictor: ClassifierPredictor,
        scores: np.ndarray,
        teacher_scores: np.ndarray,
        sources: Sources,
        training: TrainingSet,
        seed: int,
    ) -> dict[str, float]:
        """Add the supervised members to `predictor` and `scores`, and return all the weights."""
        config = self.stacking_config
        encoder, neighbor_means = sources.get_or_compute(
            lambda: ColumnEncoder.fit(sources, config), "columns", config
        )

        def encode_rows(rows: np.ndarray) -> MemberInputs:
            return encoder.encode(
                sources.prepared.features,
                [view[rows] for view in sources.views],
                [block[rows] for block in neighbor_means],
                predictor.embedding.smoothed[0][rows],
            )

        labeled = training.get_labeled_indices(MAX_MEMBER_ROWS)
        labeled_rows, codes = training.rows[labeled], training.codes[labeled]
        inputs, validation = encode_rows(labeled_rows), find_non_singletons(codes)
        fitted = [
            MEMBER_FITTERS[name](inputs, codes, config, seed)
            for name in track_progress(config.members, "fitting members")
        ]
        held_out = [teacher_scores[labeled], *(values for _, values in fitted)]
        weights, temperatures = fit_stacking_weights(
            [values[validation] for values in held_out], codes[validation], config
        )

        predictor.self_trained_weight = float(weights[0])  # its scores are calibrated already
        scores *= predictor.self_trained_weight
        for (member, values), weight in zip(fitted, (weights / temperatures)[1:], strict=True):
            if weight:
                predictor.members.append(member)
                predictor.member_weights.append(float(weight))
                scores[labeled_rows] += weight * values
        if predictor.members:
            predictor.encoder = encoder
            for rows in _iterate_other_rows(sources.n_samples, labeled_rows):
                scores[rows] += predictor.compute_member_scores(encode_rows(rows))
        fractions = (weights / weights.sum()).tolist()
        return dict(zip(["self_trained", *config.members], fractions, strict=True))


def _iterate_other_rows(n_samples: int, excluded: np.ndarray) -> Iterator[np.ndarray]:
    others = np.delete(np.arange(n_samples), excluded)
    return (others[block] for block in track_progress(row_blocks(len(others)), "predicting"))
