"""One seed's fit of a method with no gradients."""

from typing import Any

from mvgraph.data.container import MultiViewData
from mvgraph.estimators.fitted_model import FittedModel
from mvgraph.estimators.model_files import write_model
from mvgraph.estimators.validation import check_memory, get_device_type, validate_fit
from mvgraph.experiment.job import Job
from mvgraph.experiment.manifest import register_output


class EstimatorRun:
    def __init__(self, job: Job, seed: int) -> None:
        self.job, self.seed, self.estimator = job, seed, job.method.build_estimator()
        self.history: list[dict[str, float]] = []

    def validate(self) -> None:
        job, estimator, data = self.job, self.estimator, self.job.get_training_data(self.seed)
        get_device_type(job.trainer.accelerator)
        validate_fit(data, job.method.task, self.seed, job.folds)
        estimator.validate_against(data)
        check_memory(
            data, estimator.scaling, estimator.estimate_peak_memory(data), job.trainer.memory_gb
        )

    def fit(self, wandb_run: Any = None) -> FittedModel:
        return self.fit_fold(self.job.get_training_data(self.seed))

    def fit_fold(self, data: MultiViewData) -> FittedModel:
        return self.estimator.fit_data(data, self.seed, self.job.cache)

    def get_figure_arrays(self) -> dict[str, Any]:
        return {}

    def save(self, model: FittedModel) -> None:
        write_model(model, register_output(self.job.get_run_directory(self.seed) / "model.npz"))
