"""A ready W&B workspace for mvgraph's runs."""

from mvgraph.errors import UserError
from mvgraph.experiment.wandb_settings import has_api_key, import_wandb

LOSS_TERMS = (
    "loss", "cross_entropy", "pseudo_cross_entropy", "supcon", "pseudo_supcon", "selfcon",
    "entropy", "reconstruction", "guide", "ggc", "cgc",
)  # fmt: skip
SWEPT_KEYS = {
    "MV-SupGCN": ("model.lambda1", "model.lambda2", "model.tau", "model.pseudo_ratio", "graph.k"),
    "GMVC": ("model.gamma", "model.n_neighbors", "graph.order"),
}
FINAL_SCORES = ("acc", "f1", "nmi", "seconds")


def create_workspace(entity: str, project: str) -> str:
    """Save the workspace in a W&B project, and return its address."""
    import_wandb()  # before wandb_workspaces imports it
    try:
        import wandb_workspaces.reports.v2 as panels
        from wandb_workspaces.workspaces import Section, Workspace
    except ImportError as error:
        raise UserError("This needs wandb-workspaces. Run: pip install wandb-workspaces") from error
    if not has_api_key():
        raise UserError("There is no W&B API key. Run `wandb login` first.")

    def by_epoch(metric: str) -> panels.LinePlot:
        return panels.LinePlot(title=metric, x="epoch", y=[metric])

    def by_settings(title: str, keys: tuple[str, ...]) -> panels.ParallelCoordinatesPlot:
        axes: list = [*map(panels.Config, keys), panels.SummaryMetric("acc")]
        columns = [panels.ParallelCoordinatesPlotColumn(axis) for axis in axes]
        return panels.ParallelCoordinatesPlot(columns=columns, title=title)

    sections: dict[str, list] = {
        "Loss terms": [by_epoch(f"train/{term}") for term in LOSS_TERMS],
        "Scores by epoch": [by_epoch(f"{part}/acc") for part in ("train", "val", "test")],
        "Metrics by parameter": [by_settings(*entry) for entry in SWEPT_KEYS.items()],
        "Model comparison": [
            panels.BarPlot(title=score, metrics=[score], groupby=panels.Config("model.name"))
            for score in FINAL_SCORES
        ],
        "Figures": [
            panels.MediaBrowser(media_keys=[key]) for key in ("confusion_matrix", "embedding")
        ],
    }
    opened = [Section(name=name, panels=items, is_open=True) for name, items in sections.items()]
    try:
        return Workspace(entity=entity, project=project, name="mvgraph", sections=opened).save().url
    except Exception as error:  # the two libraries' errors share no narrower class
        raise UserError(f"W&B did not save the workspace in {entity}/{project}: {error}") from error
