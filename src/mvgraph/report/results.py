"""Finished runs pooled over seeds, and the ways to group, order and choose among them."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mvgraph.report.names import SCORES, data_name, method_name

# The scores that may choose a setting, because they use no hidden label.
SELECTION_SCORES = {"classification": "val_acc", "clustering": "silhouette"}
# Classifiers are comparable only where these settings agree.
SPLIT_KEYS = ("data.label_ratio", "data.val_ratio", "data.stratify", "data.split")
MODELS_WITH_VARIANTS = ("gmvc", "mvsupgcn")
# Scores are computed in float32, so two that are closer than this are the same score.
TIE = 5e-7

Value = str | float | bool | None
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Spread(NamedTuple):
    """A mean over seeds, and its standard deviation: NaN for a single run."""

    mean: float
    std: float


class Method(NamedTuple):
    """A model and its variant. Two variants of one model are different methods."""

    model: str
    variant: str | None = None

    @property
    def name(self) -> str:
        return method_name(self.model, self.variant)

    @property
    def sort_key(self) -> tuple[str, bool, str]:
        return self.model, self.variant != "paper", self.variant or ""


@dataclass(frozen=True)
class Run:
    """One seed of one job. `numbers` holds its scores, as fractions, and its seconds."""

    seed: int
    folder: Path
    numbers: dict[str, float]
    source_hash: str
    estimate: dict[str, Any]
    views: list[dict[str, Any]]  # this and the next are a consensus model's diagnostics
    n_clusters_evidence: list[dict[str, Any]]


@dataclass(eq=False)
class Result:
    """The runs of one model with one choice of settings on one data set, in one sweep or none."""

    task: str
    model: str
    data: str
    data_hash: str
    settings: dict[str, Value]
    sweep: str | None = None
    runs: dict[int, Run] = field(default_factory=dict)
    variant: str | None = None
    row: str | None = None  # `sweep.row`, in an ablation

    @property
    def method(self) -> Method:
        return Method(self.model, self.variant)

    @property
    def title(self) -> str:
        return f"{self.method.name} on {data_name(self.data)}"

    @property
    def subject(self) -> tuple[str, Method, str]:
        """What the results of one sweep have in common."""
        return self.task, self.method, self.data

    @property
    def split(self) -> tuple[Value, ...]:
        """The settings that decide which samples are labelled and which are scored."""
        keys = SPLIT_KEYS if self.task == "classification" else ()
        return tuple(self.pick(keys).values())

    @property
    def is_contender(self) -> bool:
        """Whether it may stand for its method. Named sweeps, but for a paper's, probe settings."""
        return self.sweep is None or self.sweep.endswith("_paper")

    def pick(self, keys: Iterable[str]) -> dict[str, Value]:
        return {key: self.settings.get(key) for key in keys}

    def has(self, name: str) -> bool:
        return any(name in run.numbers for run in self.runs.values())

    def spread(self, name: str) -> Spread:
        """Summarise a score, or "seconds", over the runs that have it."""
        values = [run.numbers[name] for run in self.runs.values() if name in run.numbers]
        return Spread(
            float(np.mean(values)) if values else math.nan,
            float(np.std(values)) if len(values) > 1 else math.nan,
        )


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def paper_first(contenders: Sequence[Result]) -> list[Result]:
    """Of one method's contenders, keep those from a paper's sweep if there are any."""
    return [result for result in contenders if result.sweep] or list(contenders)


def seeds_caption(results: Sequence[Result], spread: str = " ± standard deviation") -> str:
    """Say what the figures for `results` average over, and if that differs among them."""
    seeds = {frozenset(result.runs) for result in results}
    fewest, most = min(map(len, seeds)), max(map(len, seeds))
    count = f"{fewest} to {most}" if fewest < most else most
    caption = f"Mean{spread} over {count} seeds." if most > 1 else "One seed each."
    if len(seeds) > 1:
        caption += " Not all have the same seeds, which may account for a difference."
    return caption


def count_settings(results: Iterable[Result]) -> int:
    return len({frozenset(result.settings.items()) for result in results})


def varied_keys(results: Sequence[Result]) -> list[str]:
    """Return the settings that differ among `results`."""
    keys = dict.fromkeys(key for result in results for key in result.settings)
    return [key for key in keys if len({result.settings.get(key) for result in results}) > 1]


def in_order(results: Sequence[Result]) -> list[Result]:
    """Sort by method, data set and then settings, whatever the order in which the jobs ran."""
    keys = varied_keys(results)
    return sorted(
        results,
        key=lambda r: (
            r.task,
            r.method.sort_key,
            r.data,
            [*map(value_order, r.pick(keys).values())],
        ),
    )


def value_order(value: Value) -> tuple[bool, float | str]:
    """A sort key that puts numbers in order, before any other values."""
    return (False, value) if isinstance(value, int | float) else (True, str(value))


def scores_of(results: Sequence[Result]) -> list[str]:
    return [score for score in SCORES if any(result.has(score) for result in results)]


def headline_scores(results: Sequence[Result]) -> list[str]:
    """Return the scores to plot. A clustering's ACC misleads without its NMI and ARI."""
    scores = scores_of(results)
    return scores[:1] + [score for score in scores[1:] if score in ("nmi", "ari")]


def best_without_test_labels(rivals: Sequence[Result]) -> list[Result]:
    """Return those that lead by validation accuracy or silhouette, if all have it on one split."""
    score = SELECTION_SCORES[rivals[0].task]
    if len({rival.split for rival in rivals}) > 1 or not all(rival.has(score) for rival in rivals):
        return []
    best = max(rival.spread(score).mean for rival in rivals)
    return [rival for rival in rivals if rival.spread(score).mean >= best - TIE]
