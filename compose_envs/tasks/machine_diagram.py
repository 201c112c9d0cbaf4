"""A reward machine as a picture. The states stand in columns, so that most arrows point to the right."""

import math
from collections.abc import Collection

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from compose_envs import _checks
from compose_envs.tasks.automaton import Edge, State

MAX_STATES = 50
_LONGEST_LABEL = 40
_ZOOM = 2  # it is drawn larger and then shrunk, since Pillow does not smooth lines
_RADIUS, _ROW_HEIGHT, _GAP, _FONT_SIZE = (size * _ZOOM for size in (24, 180, 14, 13))
_INK, _PAYS, _PLAIN, _SUCCESS, _FAILURE = "#3a404e", "#1e8449", "#f4f2ec", "#b8e6c6", "#f5c4bf"


def _label(edge: Edge) -> str:
    formula = edge.formula if len(edge.formula) <= _LONGEST_LABEL else edge.formula[: _LONGEST_LABEL - 3] + "..."
    return f"{formula} / {edge.reward:g}"


def _columns(states: list[State], edges: list[Edge], terminal: Collection[State]) -> list[list[State]]:
    """A state's column is the length of the longest path to it, without loops. The terminal states come last."""
    left: list[State] = []  # in the order in which a depth-first search leaves them
    entered = set(terminal)
    targets = {state: [edge.target for edge in edges if edge.source == state] for state in states}

    def search(state: State) -> None:
        if state not in entered:
            entered.add(state)
            for target in targets[state]:
                search(target)
            left.append(state)

    for state in states:
        search(state)
    depth = dict.fromkeys(left, 0)
    for state in reversed(left):
        for target in targets[state]:
            if target in left[: left.index(state)]:
                depth[target] = max(depth[target], depth[state] + 1)
    depth |= dict.fromkeys(terminal, len(left))
    columns = [[state for state in states if depth[state] == k] for k in range(len(left) + 1)]
    return [column for column in columns if column]


def _curve(start: np.ndarray, control: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the points of a Bézier curve between two states' centres that lie outside their circles."""
    t = np.linspace(0, 1, 200)[:, None]
    points = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
    is_outside = [np.linalg.norm(points - centre, axis=1) > _RADIUS for centre in (start, end)]
    return points[is_outside[0] & is_outside[1]]


class Diagram:
    """The first of `states` is the initial one. `endings` says of each terminal state whether it can be a success."""

    def __init__(self, name: str, states: list[State], edges: list[Edge], endings: dict[State, bool]) -> None:
        _checks.within_limit("states in a diagram", len(states), MAX_STATES)
        self.name, self.initial, self.endings = name, states[0], endings
        self.font = ImageFont.load_default(_FONT_SIZE)
        self.arrows: dict[tuple[State, State], list[Edge]] = {}
        for edge in edges:
            self.arrows.setdefault((edge.source, edge.target), []).append(edge)
        columns = _columns(states, edges, endings)
        self.column_width = max(self.font.getlength(_label(edge)) for edge in edges) + 5 * _RADIUS
        self.centres = {
            state: np.array([number * self.column_width, (row - (len(column) - 1) / 2) * _ROW_HEIGHT])
            for number, column in enumerate(columns)
            for row, state in enumerate(column)
        }
        self.paths = {pair: self._path(*pair) for pair in self.arrows}
        self.label_boxes: list[np.ndarray] = []

    def _loop_side(self, state: State) -> int:
        """Loops point away from the middle row: -1 is above a state, and 1 below it."""
        return 1 if self.centres[state][1] > 0 else -1

    def _path(self, source: State, target: State) -> np.ndarray:
        start, end = self.centres[source], self.centres[target]
        if source == target:
            angles = np.linspace(0.72 * math.pi, 2.28 * math.pi, 60)
            loop = [0, -1.4] + 0.65 * np.column_stack([np.cos(angles), np.sin(angles)])
            return start + _RADIUS * loop * [1, -self._loop_side(source)]
        across, down = end - start
        downward = np.array([-down, across]) * (1 if across >= 0 else -1)  # the middle row has its loops above
        others = np.array([centre for state, centre in self.centres.items() if state not in (source, target)])
        least_bend = 0.3 if across < 0 else 0.0
        for bend in least_bend + np.arange(20) / 20 * (-1) ** np.arange(1, 21):  # until it passes no other state
            path = _curve(start, (start + end) / 2 + bend * downward, end)
            if not len(others) or np.linalg.norm(path[:, None] - others, axis=2).min() > 2.6 * _RADIUS:
                break
        return path

    def _label_position(self, pair: tuple[State, State], size: np.ndarray) -> np.ndarray:
        """Put a label beyond a loop, or else on the arrow, where it covers the fewest labels and other arrows."""
        path = self.paths[pair]
        if pair[0] == pair[1]:
            places = [self.centres[pair[0]] + np.array([0, self._loop_side(pair[0]) * (2.2 * _RADIUS + size[1] / 2)])]
        else:
            places = [path[int(share * len(path))] for share in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)]

        def clutter(place: np.ndarray) -> tuple[int, int]:
            labels = sum((np.abs(place - other) < (size + extent) / 2).all() for other, extent in self.label_boxes)
            arrows = sum((np.abs(place - other) < size / 2).all(axis=1).any() for other in self.paths.values())
            return labels, arrows

        place = min(places, key=clutter)
        self.label_boxes.append(np.array([place, size]))
        return place

    def image(self) -> Image.Image:
        points = np.concatenate([*self.paths.values(), list(self.centres.values())])
        margin = np.array([self.column_width / 2, 3 * _RADIUS])
        origin = points.min(axis=0) - margin
        width, height = (points.max(axis=0) + margin - origin).astype(int)
        image = Image.new("RGB", (width, height), "white")
        draw = ImageDraw.Draw(image)
        draw.text((_GAP, _GAP), self.name[: 2 * _LONGEST_LABEL], _INK, self.font)
        entry = self.centres[self.initial] - [[2.2 * _RADIUS, 0], [_RADIUS, 0]]
        self._draw_arrow(draw, entry - origin, _INK)
        for pair, path in self.paths.items():
            self._draw_arrow(draw, path - origin, self._colour(pair))
        for pair in sorted(self.arrows, key=lambda pair: pair[0] != pair[1]):
            self._draw_label(draw, pair, origin)
        for state, centre in self.centres.items():
            self._draw_state(draw, state, centre - origin)
        return image.reduce(_ZOOM)

    def _colour(self, pair: tuple[State, State]) -> str:
        return _PAYS if any(edge.reward > 0 for edge in self.arrows[pair]) else _INK

    def _draw_arrow(self, draw: ImageDraw.ImageDraw, path: np.ndarray, colour: str) -> None:
        draw.line(path.ravel().tolist(), colour, _ZOOM + 1, "curve")
        tip, behind = path[-1], path[max(len(path) - 6, 0)]
        back = (behind - tip) / np.linalg.norm(behind - tip) * 0.7 * _GAP
        sideways = 0.45 * np.array([-back[1], back[0]])
        draw.polygon(np.ravel([tip, tip + back + sideways, tip + back - sideways]).tolist(), colour)

    def _draw_label(self, draw: ImageDraw.ImageDraw, pair: tuple[State, State], origin: np.ndarray) -> None:
        text = "\n".join(map(_label, self.arrows[pair]))
        size = np.array(draw.multiline_textbbox((0, 0), text, self.font)[2:]) + _GAP / 2
        place = self._label_position(pair, size) - origin
        draw.rectangle([*(place - size / 2), *(place + size / 2)], "white")
        draw.multiline_text(tuple(place), text, self._colour(pair), self.font, "mm", align="center")

    def _draw_state(self, draw: ImageDraw.ImageDraw, state: State, centre: np.ndarray) -> None:
        fill, radii = _PLAIN, [float(_RADIUS)]
        if state in self.endings:
            fill, radii = _SUCCESS if self.endings[state] else _FAILURE, [_RADIUS, 0.85 * _RADIUS]
        for radius in radii:
            draw.ellipse([*(centre - radius), *(centre + radius)], fill, _INK, _ZOOM)
        draw.text(tuple(centre), str(state), _INK, self.font, "mm")
