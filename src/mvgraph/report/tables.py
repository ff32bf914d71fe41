"""A table of text and numbers, and its forms as CSV, Markdown, LaTeX and terminal text."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mvgraph.io.files import escape_cell
from mvgraph.report.results import Result

ON, OFF, MISSING = "✓", "\N{MULTIPLICATION SIGN}", "\N{EN DASH}"
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as options of the line break before.
    | {character: f"{{{character}}}" for character in "[*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        ON: r"\checkmark{}",
        OFF: r"$\times$",
        MISSING: "--",
    }
)


@dataclass(frozen=True)
class Number:
    """A mean, with its deviation if known, and its place (1 or 2) if it leads its column."""

    mean: float = math.nan
    std: float = math.nan
    place: int = 0

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return MISSING
        return f"{self.mean:.2f}" + ("" if math.isnan(self.std) else f" ± {self.std:.2f}")


Cell = str | Number


def number(result: Result | None, name: str) -> Number:
    """Return the cell for a result's "seconds", or for one of its scores in percent."""
    if result is None:
        return Number()
    mean, std = result.spread(name)
    # Without float32's noise, equal scores print alike even where they end in a 5.
    return Number(mean) if name == "seconds" else Number(round(100 * mean, 4), 100 * std)


def with_places(column: Sequence[Number], lowest_wins: bool = False) -> list[Number]:
    """Mark the best and the second best. Means that print alike share a place."""
    means = [round(cell.mean, 2) for cell in column if not math.isnan(cell.mean)]
    leaders = sorted(set(means), reverse=not lowest_wins) if len(means) > 1 else []
    places = dict(zip(leaders, (1, 2), strict=False))
    return [replace(cell, place=places.get(round(cell.mean, 2), 0)) for cell in column]


@dataclass(frozen=True)
class Table:
    """Named columns of equal length, each holding either text or numbers."""

    title: str
    caption: str
    columns: Sequence[tuple[str, Sequence[Cell]]]
    italic_rows: Sequence[int] = ()

    @property
    def header(self) -> list[str]:
        return [name for name, _ in self.columns]

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(cells for _, cells in self.columns), strict=True))

    @property
    def numeric(self) -> list[bool]:
        return [isinstance(cells[0], Number) for _, cells in self.columns]

    def to_csv(self) -> str:
        """Means and deviations get a column each, so that they stay numbers."""
        columns = []
        for name, cells in self.columns:
            numbers = [cell for cell in cells if isinstance(cell, Number)]
            if not numbers:
                columns.append([name, *cells])
                continue
            columns.append([name, *(_decimal(cell.mean) for cell in numbers)])
            if not all(math.isnan(cell.std) for cell in numbers):
                columns.append([f"{name} std", *(_decimal(cell.std) for cell in numbers)])
        text = io.StringIO()
        csv.writer(text).writerows(map(escape_cell, row) for row in zip(*columns, strict=True))
        return text.getvalue()

    def to_markdown(self) -> str:
        header, *rows = self._marked_up(_markdown, "**{}**", "<ins>{}</ins>", "*{}*")
        rule = ["--:" if numeric else ":--" for numeric in self.numeric]
        lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
        return "\n".join([_markdown(f"{self.title}. {self.caption}"), "", *lines, ""])

    def to_latex(self) -> str:
        cells = self._marked_up(_latex, r"\textbf{{{}}}", r"\underline{{{}}}", r"\textit{{{}}}")
        header, *rows = (" & ".join(row) + r" \\" for row in cells)
        alignment = "".join("r" if numeric else "l" for numeric in self.numeric)
        lines = [
            r"% Needs \usepackage{amssymb,booktabs,graphicx}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(f'{self.title}. {self.caption}')}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join([*lines, ""])

    def to_text(self) -> str:
        rows = self._marked_up(one_line, "{}", "{}", "{}")
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _marked_up(
        self, escape: Callable[[str], str], best: str, second: str, italic: str
    ) -> list[list[str]]:
        def marked_up(cell: Cell, row: int) -> str:
            place = cell.place if isinstance(cell, Number) else 0
            plain = italic if row in self.italic_rows else "{}"
            return (plain, best, second)[place].format(escape(str(cell)))

        rows = enumerate([self.header, *self.rows], start=-1)
        return [[marked_up(cell, row) for cell in cells] for row, cells in rows]


def one_line(text: str) -> str:
    """Replace line breaks and other control characters, which would break a row or a label."""
    return "".join(character if character.isprintable() else " " for character in text)


def _decimal(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.4f}"


def _latex(text: str) -> str:
    return one_line(text).translate(LATEX_ESCAPES)


def _markdown(text: str) -> str:
    # Entities, since not every dialect lets a backslash disarm a tag.
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", text)
