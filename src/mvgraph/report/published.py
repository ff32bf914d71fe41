"""Table 3 of the MV-SupGCN paper: eleven classifiers on seven data sets, with 5% of labels."""

from functools import cache
from pathlib import Path

import pandas as pd

from mvgraph.report.results import MODELS_WITH_VARIANTS, Method, Result
from mvgraph.report.tables import Number

CREDIT = (
    "Rows marked published are quoted from Table 3 of the MV-SupGCN paper (5% of labels, on its "
    "own splits); they take no part in the ranking."
)


@cache
def published_scores() -> pd.DataFrame:
    """Return the table in percent, indexed by model and data, with `<score>` and `<score>_std`."""
    return pd.read_csv(Path(__file__).with_name("mvsupgcn_table3.csv"), index_col=["model", "data"])


def published_beside(result: Result, score: str) -> dict[Method, Number]:
    """Return each method's published score, if `result` follows the paper's protocol."""
    table = published_scores()
    follows_paper = (
        result.task == "classification"
        and result.settings.get("data.label_ratio") == 0.05
        and result.settings.get("data.stratify", True)
        and not result.settings.get("data.split")
    )
    if not follows_paper or score not in table:
        return {}
    return {
        Method(model, "paper" if model in MODELS_WITH_VARIANTS else None): Number(
            row[score], row[f"{score}_std"]
        )
        for (model, data), row in table.iterrows()
        if data == result.data
    }
