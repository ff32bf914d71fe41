"""Fingerprints, by which a job recognizes its own stored runs."""

import hashlib
import json
from functools import cached_property
from typing import Any

import numpy as np

from mvgraph.data.container import MultiViewData
from mvgraph.io.migration import compute_format1_data_hash, to_format1_settings


class JobIdentity:
    """Stored runs are recognized by these hashes, so the hashed text must never change."""

    def __init__(
        self,
        name: str,
        settings: dict[str, Any],
        data: MultiViewData,
        parts: np.ndarray | None,
        seeds: range,
    ) -> None:
        self.name, self.settings, self.seeds = name, settings, seeds
        self._parts = None if parts is None else parts.tolist()
        # Of the values alone, so that a report compares runs of every format on the same data.
        self.data_hash = compute_format1_data_hash(data)
        names: list[Any] = [self.data_hash, data.view_names, data.graph_names, data.columns]
        samples = {"groups": data.groups, "batch": data.batch}
        names += [{key: values.tolist()} for key, values in samples.items() if values is not None]
        self.named_data_hash = hashlib.sha256(json.dumps(names, default=str).encode()).hexdigest()

    @property
    def fingerprint(self) -> str:
        """Equal for two jobs only if they give the same results."""
        return self.fingerprints[-1][0]

    @cached_property
    def fingerprints(self) -> list[tuple[str, ...]]:
        """For 1, 2, ... up to all of the repeats: the fingerprint in each format, newest first."""
        return self._compute_fingerprints(self.settings)

    @cached_property
    def fingerprints_without_epochs(self) -> list[tuple[str, ...]]:
        """Shared with the jobs that `resume=` may continue."""
        # A scheduler's earlier learning rates may depend on the length of the run.
        has_scheduler = "scheduler._target_" in self.settings
        excluded = () if has_scheduler else ("model.epochs", "trainer.max_epochs")
        return self._compute_fingerprints(
            {key: value for key, value in self.settings.items() if key not in excluded}
        )

    def includes(self, fingerprint: str | None) -> bool:
        """Whether the runs of a stored job are runs of this job too."""
        return any(fingerprint in formats for formats in self.fingerprints)

    def can_continue(self, fingerprint_without_epochs: str | None) -> bool:
        return any(fingerprint_without_epochs in one for one in self.fingerprints_without_epochs)

    def _compute_fingerprints(self, settings: dict[str, Any]) -> list[tuple[str, ...]]:
        current = self._hash_seed_prefixes(settings, self.named_data_hash)
        format1 = self._hash_seed_prefixes(to_format1_settings(settings), self.data_hash)
        return list(zip(current, format1, strict=True))

    def _hash_seed_prefixes(self, settings: dict[str, Any], data_hash: str) -> list[str]:
        """Hash the JSON of [model, settings, data, parts, seeds], adding one seed at a time."""
        identity = [self.name, settings, data_hash, self._parts, [self.seeds[0]]]
        prefix = hashlib.sha256(json.dumps(identity, sort_keys=True).removesuffix("]]").encode())
        fingerprints = []
        for seed in self.seeds:
            complete = prefix.copy()
            complete.update(b"]]")
            fingerprints.append(complete.hexdigest())
            prefix.update(f", {seed + 1}".encode())
        return fingerprints
