"""The files of a report's figures and tables: their names, formats and contents."""

import base64
import io
import re
import warnings
from collections.abc import Collection
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from mvgraph.report.blocks import Block, Downloads, Heading, Plot
from mvgraph.report.names import method_name
from mvgraph.report.results import Method, grouped
from mvgraph.report.tables import Table

FORMAT_LABELS = {"pdf": "PDF", "csv": "CSV", "md": "Markdown", "tex": "LaTeX"}
MAX_STEM_LENGTH = 100


class Exporter:
    """Collects in `files` the content of each file, by its path relative to the page."""

    def __init__(self, methods: Collection[Method]) -> None:
        self.files: dict[str, bytes] = {}
        # Users' documents include these files by name, so a name has the variant only if the
        # report has both.
        self._short_names = {
            variants[0].name: method_name(model)
            for model, variants in grouped(methods, lambda method: method.model).items()
            if len(variants) == 1
        }

    def export_block(self, block: Block) -> dict[str, Any]:
        """Add the files of `block`, and return what the template needs to show it."""
        if isinstance(block, str):
            return {"paragraph": block}
        if isinstance(block, Heading):
            return {"heading": block.text}
        if isinstance(block, Downloads):
            parts = block.parts.items()
            return {"downloads": {name: {"links": self._add_files(part)} for name, part in parts}}
        links = self._add_files(block)
        if isinstance(block, Table):
            return {"table": block, "links": links}
        svg = base64.b64encode(_render_figure(block.figure, "svg")).decode()
        return {"plot": block, "links": links, "svg": svg}

    def _add_files(self, block: Plot | Table) -> dict[str, str]:
        """Return the path of each added file, by the label of its format."""
        if isinstance(block, Plot):
            directory, contents = "figures", {"pdf": _render_figure(block.figure, "pdf")}
        else:
            texts = {"csv": block.to_csv(), "md": block.to_markdown(), "tex": block.to_latex()}
            directory, contents = "tables", {key: encode_text(text) for key, text in texts.items()}
        stem = self._find_unused_stem(directory, block.title)
        self.files |= {f"{stem}.{suffix}": content for suffix, content in contents.items()}
        return {FORMAT_LABELS[suffix]: f"{stem}.{suffix}" for suffix in contents}

    def _find_unused_stem(self, directory: str, title: str) -> str:
        """Make a file name that is valid on any system, whatever characters `title` has."""
        for name, short_name in self._short_names.items():
            title = title.replace(name, short_name)
        words = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:MAX_STEM_LENGTH]
        existing_stems = {path.rpartition(".")[0] for path in self.files}
        stem, index = f"{directory}/{words}", 1
        while stem in existing_stems:
            index += 1
            stem = f"{directory}/{words}-{index}"
        return stem


def encode_text(text: str) -> bytes:
    # A path that is not valid UTF-8 reaches Python with lone surrogates.
    return text.encode(errors="replace")


def _render_figure(figure: Figure, file_format: str) -> bytes:
    content = io.BytesIO()
    # Text stays text, so a browser can draw any alphabet; and publishers refuse Type 3 fonts.
    with rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # One for each character.
        # The layout can change the ticks, and so push an axis's label past the edge.
        figure.savefig(content, format=file_format, dpi=200, bbox_inches="tight", pad_inches=0.04)
    figure.set_layout_engine("none")  # The layout is slow, and the next format can reuse it.
    return content.getvalue()
