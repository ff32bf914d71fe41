"""The parts of which a report is made, besides tables."""

from collections.abc import Mapping
from dataclasses import dataclass

from matplotlib.figure import Figure

from mvgraph.report.tables import Table


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Downloads:
    """The parts of a combined table or figure, by link text. The page only links to their files."""

    parts: Mapping[str, Plot | Table]


Block = Downloads | Heading | Plot | Table | str  # A string is a paragraph.
