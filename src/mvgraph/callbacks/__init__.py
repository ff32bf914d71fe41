"""Lightning callbacks. A module trains correctly without any of them."""

from mvgraph.callbacks.checkpoints import ChecksumCheckpointIO, ResumeCheckpoint
from mvgraph.callbacks.history import HistoryRecorder, PeriodicScoring
from mvgraph.callbacks.pretraining import PretrainedEmbedding, PretrainingCheckpoint
from mvgraph.callbacks.progress import EpochProgress
from mvgraph.callbacks.seeding import EpochSeeding
from mvgraph.callbacks.signals import PreserveSigtermHandler

__all__ = [
    "ChecksumCheckpointIO",
    "EpochProgress",
    "EpochSeeding",
    "HistoryRecorder",
    "PeriodicScoring",
    "PreserveSigtermHandler",
    "PretrainedEmbedding",
    "PretrainingCheckpoint",
    "ResumeCheckpoint",
]
