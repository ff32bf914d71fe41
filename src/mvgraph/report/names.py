"""How the papers spell methods, data sets, scores and settings. Other names stay as they are."""

from collections.abc import Mapping

METHODS = {
    "mvsupgcn": "MV-SupGCN",
    "gmvc": "GMVC",
    "consensus": "Consensus",
    "consensus_clustering": "Consensus clustering",
    "gcn_fusion": "GCN-fusion",
    "ssgc_fusion": "SSGC-fusion",
    "cogcn": "Co-GCN",
    "imvgcn": "IMvGCN",
    "mvcgl": "MVCGL",
    "dsrl": "DSRL",
    "ecmgd": "ECMGD",
    "gegcn": "GEGCN",
    "dgmvl": "DG-MVL",
    "mvtrigcn": "MV-TriGCN",
    "kmeans": "K-Means",
    "vgae": "VGAE",
    "mflvc": "MFLVC",
    "scm": "SCM",
    "cvcl": "CVCL",
    "cpspan": "CPSPAN",
    "dsimvc": "DSIMVC",
    "mvagc": "MvAGC",
    "o2mac": "O2MAC",
    "mvgc": "MVGC",
    "btgf": "BTGF",
    "dualgr": "DuaLGR",
}
DATA_SETS = {
    "citeseer": "Citeseer",
    "ngs": "NGs",
    "3sources": "3Sources",
    "mnist": "MNIST",
    "outscene": "Out-Scene",
    "graz02": "GRAZ02",
    "noisymnist": "NoisyMNIST",
    "webkb": "WebKB",
    "acm": "ACM",
    "imdb": "IMDB",
    "texas": "Texas",
    "chameleon": "Chameleon",
    "dha": "DHA",
    "caltech": "Caltech",
    "bbcsport": "BBCSport",
    "cora": "Cora",
    "digits": "Digits",
    "handwritten": "Handwritten",
    "leaves100": "100Leaves",
    "msrc": "MSRC",
    "scene15": "Scene-15",
}
# Every score that a report shows, in the order of its columns.
SCORES = {
    "acc": "ACC",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "nmi": "NMI",
    "ari": "ARI",
    "val_acc": "Validation ACC",
    "estimated_acc": "Estimated ACC",
    "silhouette": "Silhouette",
    "view_agreement": "View agreement",
}
PARTS = {"train": "Training", "val": "Validation", "test": "Test"}
LOSSES = {
    "loss": "Total",
    "cross_entropy": "Cross-entropy",
    "supcon": "SupCon",
    "selfcon": "SelfCon",
    "pseudo_cross_entropy": "Pseudo-label cross-entropy",
    "pseudo_supcon": "Pseudo-label SupCon",
    "ggc": "GGC",
    "cgc": "CGC",
}
# A setting's description, and its symbol in the papers.
PARAMETERS = {
    "model.lambda1": ("Weight", "λ₁"),
    "model.lambda2": ("Weight", "λ₂"),
    "model.tau": ("Temperature", "τ"),
    "model.cluster_tau": ("Cluster temperature", ""),
    "model.pseudo_ratio": ("Pseudo-label ratio", ""),
    "model.gamma": ("Weight", "\N{GREEK SMALL LETTER GAMMA}"),
    "model.n_neighbors": ("Number of neighbors", "n"),
    "model.lr": ("Learning rate", ""),
    "model.pretrain_epochs": ("Pre-training epochs", ""),
    "graph.k": ("Number of neighbors", "K"),
    "graph.order": ("Convolution order", "K"),
    "graph.beta": ("Filter weight", "β"),
    "graph.eta": ("Label weight", "η"),
}
# The switches of the papers' ablation tables, in the papers' order.
COMPONENTS = {
    "model.two_graphs": "2 graphs/view",
    "model.supcon": "SupCon",
    "model.selfcon": "SelfCon",
    "model.pseudo_labels": "Pseudo-labels",
    "model.agc": "AGC",
    "model.ggc": "GGC",
    "model.cgc": "CGC",
    "model.n_neighbors": "Neighbors",
    "model.sharpen": "Sharpening",
}


def method_name(model: str, variant: str | None = None) -> str:
    return METHODS.get(model, model) + (f" ({variant})" if variant else "")


def data_name(data: str) -> str:
    return DATA_SETS.get(data, data)


def format_axis_label(key: str) -> str:
    """Name the setting `key` by its description and symbol, as in "Temperature τ"."""
    if key in PARAMETERS:
        return " ".join(PARAMETERS[key]).strip()
    return COMPONENTS.get(key) or _format_identifier(key.rpartition(".")[2])


def format_legend_label(settings: Mapping[str, object]) -> str:
    """List `settings` by their symbols, as in "K = 5, τ = 0.5"."""
    symbols = {key: symbol for key, (_, symbol) in PARAMETERS.items()}
    return ", ".join(
        f"{symbols.get(key) or format_axis_label(key)} = {value_text(value)}"
        for key, value in settings.items()
    )


def score_name(score: str) -> str:
    """Name a score that is shown a hundredfold."""
    unit = "\N{MULTIPLICATION SIGN}100" if score == "silhouette" else "%"
    return f"{SCORES[score]} ({unit})"


def curve_name(column: str, task: str) -> str:
    """Name a column of history.csv, such as `train/supcon` or `test/acc`, for a legend."""
    part, _, name = column.rpartition("/")
    if name in SCORES and task == "clustering" and part == "test":  # There is no other part.
        return SCORES[name]
    if name in SCORES:
        return f"{PARTS.get(part, part)} {SCORES[name]}"
    if part in ("val", "test"):
        return f"{PARTS[part]} {name}"
    return LOSSES.get(name) or _format_identifier(name)


def value_text(value: object) -> str:
    """Spell a setting's value as the command line does."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def overrides(values: Mapping[str, object]) -> str:
    return " ".join(f"{key}={value_text(value)}" for key, value in values.items())


def qualified(name: str, values: Mapping[str, object]) -> str:
    """Follow a name with the settings, if any, that set it apart from its namesakes."""
    return f"{name} ({overrides(values)})" if values else name


def _format_identifier(identifier: str) -> str:
    return identifier.replace("_", " ").capitalize()
