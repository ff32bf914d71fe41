"""Readers for the user's own data: `inference/` completes a schema, and the rest follows it."""

from mvgraph.io.readers.alignment import align_views
from mvgraph.io.readers.cohort import NewSamples, load_new
from mvgraph.io.readers.loading import infer_schema, load
from mvgraph.io.readers.messages import Caution
from mvgraph.io.readers.signature import InputSignature
from mvgraph.io.readers.splits import read_parts

__all__ = [
    "Caution",
    "InputSignature",
    "NewSamples",
    "align_views",
    "infer_schema",
    "load",
    "load_new",
    "read_parts",
]
