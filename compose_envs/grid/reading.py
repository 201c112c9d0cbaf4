"""From a user's file, string or rows to a `Layout`."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from compose_envs import _checks
from compose_envs.grid.builtin import LANDMARKS, LAYOUTS
from compose_envs.grid.generators import GENERATORS
from compose_envs.grid.layout import MAX_CELLS, Layout
from compose_envs.mdp.table import freeze

MAX_BYTES = 8 * MAX_CELLS
_MEANINGS = {"wall": "#", "floor": ".", "start": "S", "goal": "G", "hazard": "!"}
_MOVING_AI = {**dict.fromkeys(".GSgs", "."), **dict.fromkeys("@OTWotw", "#")}
_SEPARATORS = " \t,;"
_GENERATED = re.compile(r"(\w+):(\d+)x(\d+)(?::(\d+))?")

Row = bytes | Iterable[str | bytes]
Map = Layout | str | os.PathLike | Iterable[Row]  # what `load_layout` reads


class _Text(NamedTuple):
    """The map's own lines, and what separates cells in them."""

    lines: list[str]
    first_line: int
    separators: str

    def rows(self) -> list[str]:
        dropped = dict.fromkeys(map(ord, self.separators))
        return [line.translate(dropped) for line in self.lines]

    def locate(self, row: int, column: int) -> str:
        places = [place for place, symbol in enumerate(self.lines[row]) if symbol not in self.separators]
        place = places[column] if column < len(places) else len(self.lines[row].rstrip())
        return f"line {self.first_line + row}, column {place + 1}"


def load_layout(layout: Map, legend: Mapping[str, str] | None = None) -> Layout:
    """Read a built-in name, a generator's name such as "maze:31x31:0", a path, a string or a list of rows.

    `legend` maps symbols to "wall", "floor", "start", "goal" or "hazard".
    """
    if isinstance(layout, Layout):
        return layout if legend is None else _parse(str(layout), legend)
    if isinstance(layout, str) and layout in LAYOUTS:
        return Layout(_parse(LAYOUTS[layout], legend).symbols, None, LANDMARKS.get(layout, ()))
    if isinstance(layout, str) and (match := _GENERATED.fullmatch(layout)):
        generate = GENERATORS[_checks.choice("generator", match[1], GENERATORS)]
        layout = generate(int(match[2]), int(match[3]), seed=int(match[4] or 0))
    return _parse(text_of(layout), legend)


def names_map(layout: object) -> bool:
    """Tell whether it is the name of a built-in or a generated map."""
    return isinstance(layout, str) and (layout in LAYOUTS or _GENERATED.fullmatch(layout) is not None)


def names_file(layout: object) -> bool:
    if isinstance(layout, str):
        return layout not in LAYOUTS and os.path.isfile(os.path.expanduser(layout.replace("\0", "")))
    return isinstance(layout, os.PathLike)


def text_of(layout: Any) -> str:
    if names_file(layout):
        return _checks.file_text("a map", layout, MAX_BYTES)
    if isinstance(layout, str):
        if "\n" in layout or "\r" in layout or re.fullmatch(r"[#.!A-Z ]*[#.!][#.!A-Z ]*", layout):
            return layout
        names = [*LAYOUTS, *(f"{name}:HEIGHTxWIDTH:SEED" for name in GENERATORS)]
        raise ValueError(f"There is no such file. {_checks.unknown('layout', layout[:200], names)}")
    try:
        return "\n".join(_row_text(row).rstrip("\r\n") for row in layout)
    except TypeError:
        raise ValueError("A layout is a name, a path, a multi-line string or a list of rows of symbols.") from None


def _row_text(row: Row) -> str:
    """FrozenLake's `desc` holds bytes."""
    symbols = [row] if isinstance(row, str | bytes) else row
    return "".join(symbol.decode() if isinstance(symbol, bytes) else symbol for symbol in symbols)


def _read_legend(legend: Mapping[str, str] | None) -> dict[str, str]:
    if legend is None:
        return {}
    if not isinstance(legend, Mapping) or any(not isinstance(key, str) or len(key) != 1 for key in legend):
        raise ValueError(f"A legend maps single characters to one of: {', '.join(_MEANINGS)}. Got {legend!r}.")
    return {key: _MEANINGS[_checks.choice("meaning", str(value).lower(), _MEANINGS)] for key, value in legend.items()}


def _parse(source: str, legend: Mapping[str, str] | None) -> Layout:
    _checks.within_limit("characters in a map", len(source), MAX_BYTES)
    meanings = _read_legend(legend)
    lines = re.split(r"\r\n|\r|\n", source.removeprefix("\ufeff"))
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        raise ValueError("The map is empty.")
    first, lines = filled[0], lines[filled[0] : filled[-1] + 1]
    declared = None
    if re.match(r"\s*type\s+\w", lines[0], re.IGNORECASE) and len(lines[0].split()) == 2:
        declared, first, lines = _moving_ai_size(lines[:4], first), first + 4, lines[4:]
        meanings = _MOVING_AI | meanings
    text = _Text(lines, first + 1, _separators(lines, first + 1, meanings))
    symbols = _rectangle(text)
    if declared not in (None, symbols.shape):
        raise ValueError(f"The header gives the height and width {declared}, but the map's are {symbols.shape}.")
    translated = symbols.copy()
    for symbol in map(str, np.unique(symbols)):
        if symbol in meanings:
            translated[symbols == symbol] = meanings[symbol]
        elif declared or not (symbol in ("#", ".", "!") or (symbol.isalpha() and symbol.isidentifier())):
            raise ValueError(
                f"Unknown symbol {symbol!r} at {text.locate(*np.argwhere(symbols == symbol)[0])}. Use # . S ! or a "
                f"letter, or give its meaning, as in legend={{{symbol!r}: 'wall'}}."
            )
    if (translated == "#").all():
        raise ValueError("The map has only walls.")
    return Layout(freeze(translated), text.locate)


def _moving_ai_size(header: list[str], first: int) -> tuple[int, int]:
    match = re.fullmatch(r"type \w+ height (\d{1,9}) width (\d{1,9}) map", " ".join(" ".join(header).lower().split()))
    if not match:
        raise ValueError(f"Lines {first + 1} to {first + 4} must be a Moving AI header: type, height N, width N, map.")
    _checks.within_limit("cells in a map", int(match[1]) * int(match[2]), MAX_CELLS)
    return int(match[1]), int(match[2])


def _separators(lines: list[str], first_line: int, meanings: Iterable[str]) -> str:
    """Return the characters that are no cells. A gap in a map whose cells touch could be floor, so it is refused."""
    separators = "".join(symbol for symbol in _SEPARATORS if symbol not in meanings)
    blanks = "".join(filter(str.isspace, separators))
    pairs = ((number, re.search(f"[^{separators}]{{2}}", line)) for number, line in enumerate(lines, first_line))
    touching = separators and next((f"{pair[0]!r} touch on line {number}" for number, pair in pairs if pair), "")
    if not touching:
        return separators
    for number, line in enumerate(lines):
        if gap := re.search(f"[{separators}]", line.strip(blanks)):
            column = len(line) - len(line.lstrip(blanks)) + gap.start() + 1
            raise ValueError(
                f"Unknown symbol {gap[0]!r} at line {first_line + number}, column {column}. If it separates cells, "
                f"each must be one character, but {touching}. If it is a cell, give its meaning, as in "
                f"legend={{{gap[0]!r}: 'floor'}}."
            )
    return separators


def _rectangle(text: _Text) -> np.ndarray:
    rows = text.rows()
    if not rows:
        raise ValueError("The map is empty.")
    _checks.within_limit("cells in a map", sum(map(len, rows)), MAX_CELLS)
    lengths, counts = np.unique([len(row) for row in rows if row] or [1], return_counts=True)
    common = lengths[counts == counts.max()]
    width = len(rows[0]) if len(rows[0]) in common else int(common[-1])
    for number, row in enumerate(rows):
        if not row:
            raise ValueError(f"The map has a blank row at line {text.first_line + number}, column 1.")
        if len(row) != width:
            raise ValueError(
                f"Ragged row at {text.locate(number, min(len(row), width))}: it has {len(row)} cells, not {width}."
            )
    return np.array(rows, f"U{width}").view("U1").reshape(len(rows), width)
