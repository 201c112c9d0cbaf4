"""The report's tables as CSV, with numbers in full, and as LaTeX, with numbers as the page shows them."""

import math
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from baselines.zoo.report.section import Section
from baselines.zoo.report.statistics import Estimate, short

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after a row's end, these would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "÷": r"$\div$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "→": r"$\rightarrow$",
    "\n": " ",
}
_GREEK = {
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
    **{"λ": "lambda", "Λ": "Lambda"},  # which Unicode spells without the b
}
_ESCAPES = str.maketrans(_LATEX | {letter: f"$\\{name}$" for letter, name in _GREEK.items()})
_LONGEST_LINE = 40  # characters. A column with longer text wraps


class Table(NamedTuple):
    """A cell is text, a number, an `Estimate` or None."""

    header: list[str]
    rows: list[list[Any]]

    def _has(self, column: int, kind: type) -> bool:
        return any(isinstance(row[column], kind) for row in self.rows)

    def for_csv(self) -> tuple[list[str], list[list[Any]]]:
        """An estimate takes three columns. What is not known is left empty."""
        header: list[str] = []
        rows: list[list[Any]] = [[] for _ in self.rows]
        for column, name in enumerate(self.header):
            has_intervals = self._has(column, Estimate)
            header += [name, f"{name} low", f"{name} high"] if has_intervals else [name]
            for row, cells in zip(rows, self.rows, strict=True):
                parts = (cells[column] or [None] * 3) if has_intervals else [cells[column]]
                row += [None if isinstance(part, float) and math.isnan(part) else part for part in parts]
        return header, rows

    def as_latex(self) -> str:
        """Return a `tabular` for the package booktabs."""
        rows = [list(map(_shown, row)) for row in self.rows]
        kinds = ""
        for column in range(len(self.header)):
            is_long = any(len(row[column]) > _LONGEST_LINE for row in rows)
            kinds += "r" if not self._has(column, str) else r"p{0.25\linewidth}" if is_long else "l"
        header, *body = (" & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\" for row in [self.header, *rows])
        lines = [rf"\begin{{tabular}}{{{kinds}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
        return "\n".join([r"% Needs \usepackage{booktabs}.", *lines, r"\end{tabular}", ""])


def _shown(cell: object) -> str:
    return "" if cell is None else short(cell) if isinstance(cell, float) else str(cell)


def tables_of(section: Section) -> Iterator[tuple[str, Table]]:
    """Yield each table that the page has for one experiment, under a name for its files."""
    rows: list[list[object]]
    if section.ranking:
        rows = [[rank.arm, rank.regret, rank.worst, rank.seconds, rank.last] for rank in section.ranking]
        yield "ranking", Table(section.ranking_header, rows)
    if section.verdicts:
        rows = [
            [claim.heading, verdict, *finding, claim.origin]
            for group in section.groups.values()
            for claim, findings, verdict in group
            for finding in findings
        ]
        yield "verdicts", Table(["Claim", "Verdict", "Check", "Published", "Ours", "Needs", "Result", "Source"], rows)
    header = ["Arm", "Seeds", *section.meanings]
    yield "means", Table(header, [[arm, section.seeds[arm], *cells] for arm, cells in section.means.items()])
    yield "medians", Table(header, [[arm, section.seeds[arm], *cells] for arm, cells in section.medians.items()])
