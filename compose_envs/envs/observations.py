"""What an agent sees of a grid's state, `context * n_cells + cell`. A plain grid has the one context 0."""

from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from compose_envs import _checks
from compose_envs.grid import drawing
from compose_envs.grid.layout import Layout
from compose_envs.tasks.product import Stages
from compose_envs.tasks.task_set import TaskSet

MAX_PIXELS = 4096 * 4096
TASK_KEYS = ("progress", "task", "awaited", "avoided")  # the keys of a `Dict` that are about the task, not the world


class Observer(Protocol):
    """It always returns new arrays."""

    @property
    def space(self) -> spaces.Space: ...

    def one(self, state: int, /) -> object: ...

    def many(self, states: np.ndarray, /) -> object: ...


def task_spaces(tasks: TaskSet, obs_type: str) -> dict[str, Any]:
    """Return the parts of a `Dict` that tell an agent its task."""
    if obs_type == "awaited":
        return {key: spaces.MultiBinary(len(tasks.goals)) for key in ("awaited", "avoided")}
    return {"progress": spaces.MultiBinary(len(tasks.bit_names)), "task": spaces.Discrete(len(tasks))}


class Augmented:
    """Singh's augmented state."""

    def __init__(self, stages: Stages) -> None:
        self.first_alike = np.arange(len(stages.contexts))  # the first context that looks the same as each
        self.n_cells, self.bits, self.task = stages.n_world_states, stages.bits, stages.task
        self._contexts = list(zip(stages.bits, stages.task.tolist(), strict=True))
        self.space = spaces.Dict(observation=spaces.Discrete(self.n_cells), **task_spaces(stages.task_set, "augmented"))

    def one(self, state: int) -> dict[str, Any]:
        bits, task = self._contexts[state // self.n_cells]
        return {"observation": state % self.n_cells, "progress": bits.copy(), "task": task}

    def many(self, states: np.ndarray) -> dict[str, np.ndarray]:
        context, cell = np.divmod(states, self.n_cells)
        return {"observation": cell, "progress": self.bits[context], "task": self.task[context]}


class Awaited:
    """The cell, the goals that the task is waiting for, and those that it must avoid."""

    def __init__(self, stages: Stages) -> None:
        tasks, self.n_cells = stages.task_set, stages.n_world_states
        self.awaited, self.avoided = stages.awaited().values()
        self._contexts = list(zip(self.awaited, self.avoided, strict=True))
        _, first, look = np.unique(np.hstack([self.awaited, self.avoided]), True, True, axis=0)
        self.first_alike = first[look.ravel()]
        self.space = spaces.Dict(observation=spaces.Discrete(self.n_cells), **task_spaces(tasks, "awaited"))

    def one(self, state: int) -> dict[str, Any]:
        awaited, avoided = self._contexts[state // self.n_cells]
        return {"observation": state % self.n_cells, "awaited": awaited.copy(), "avoided": avoided.copy()}

    def many(self, states: np.ndarray) -> dict[str, np.ndarray]:
        context, cell = np.divmod(states, self.n_cells)
        return {"observation": cell, "awaited": self.awaited[context], "avoided": self.avoided[context]}


BY_CONTEXT = (Augmented, Awaited)  # these show the cell's number beside something that depends on the context alone


class Factored:
    """(row, column), then on a composite env the task and the progress bits."""

    def __init__(self, layout: Layout, stages: Stages | None = None) -> None:
        self.cells, self.context_start = layout.cells, len(layout.shape)
        self.contexts = np.column_stack([stages.task, stages.bits]) if stages else np.zeros((1, 0), np.int64)
        self.space = spaces.MultiDiscrete(
            [*layout.shape, *([stages.n_tasks] + [2] * stages.bits.shape[1] if stages else [])]
        )

    def many(self, states: int | np.ndarray) -> np.ndarray:
        if not self.contexts.size:
            return self.cells.take(states, axis=0)
        context, cell = divmod(states, len(self.cells))
        return np.concatenate([self.cells.take(cell, axis=0), self.contexts.take(context, axis=0)], axis=-1)

    def one(self, state: int) -> np.ndarray:
        return self.many(state) if self.contexts.size else self.cells[state].copy()


class CellGoal:
    """HER's dict on a plain grid: goals are cells. `goals` has that of each context."""

    def __init__(self, layout: Layout, goals: np.ndarray) -> None:
        self.cells, self.goals = layout.cells, layout.cells[goals]
        keys = ("observation", "achieved_goal", "desired_goal")
        self.space = spaces.Dict({key: spaces.MultiDiscrete(list(layout.shape)) for key in keys})

    def many(self, states: int | np.ndarray) -> dict[str, np.ndarray]:
        context, cell = divmod(states, len(self.cells))
        place = self.cells.take(cell, axis=0)
        return {"observation": place, "achieved_goal": place.copy(), "desired_goal": self.goals.take(context, axis=0)}

    def one(self, state: int) -> dict[str, np.ndarray]:
        context, cell = divmod(state, len(self.cells))
        place = self.cells[cell]
        return {"observation": place.copy(), "achieved_goal": place.copy(), "desired_goal": self.goals[context].copy()}


class CellAndGoal:
    """(row, column) of the agent, and then of its context's goal."""

    def __init__(self, layout: Layout, goals: np.ndarray) -> None:
        self.cells, self.goals = layout.cells, layout.cells[goals]
        self.space = spaces.MultiDiscrete(list(2 * layout.shape))

    def many(self, states: int | np.ndarray) -> np.ndarray:
        context, cell = divmod(states, len(self.cells))
        return np.concatenate([self.cells.take(cell, axis=0), self.goals.take(context, axis=0)], axis=-1)

    one = many


class StageGoal:
    """HER's dict on a composite env: goals are stages, as (task, finished, failed, progress bits until then)."""

    def __init__(self, layout: Layout, stages: Stages) -> None:
        self.factored, self.hazard = Factored(layout, stages), layout.kinds == "!"
        bits = stages.bits * ~stages.finished[:, None]
        self.achieved = np.column_stack([stages.task, stages.finished, stages.failed, bits])
        self.desired = np.column_stack([stages.task, 0 * stages.task + 1, 0 * stages.task, 0 * bits])
        sizes = [stages.n_tasks] + [2] * (2 + bits.shape[1])
        self.space = spaces.Dict(
            observation=self.factored.space,
            achieved_goal=spaces.MultiDiscrete(sizes),
            desired_goal=spaces.MultiDiscrete(sizes),
        )

    def many(self, states: int | np.ndarray) -> dict[str, np.ndarray]:
        context, cell = divmod(states, len(self.hazard))
        achieved, desired = self.achieved.take(context, axis=0), self.desired.take(context, axis=0)
        achieved[..., 2] |= self.hazard[cell]
        return {"observation": self.factored.many(states), "achieved_goal": achieved, "desired_goal": desired}

    one = many


def least_scale(n_cells: int) -> int:
    """Return the pixels for each of so many cells across. SB3's default CNN needs 36 each way."""
    return -(-36 // n_cells)


class Pixels:
    """The map with the agent on it. On a composite env, rows below spell the task's number and progress in bits."""

    def __init__(
        self, layout: Layout, goals: list[np.ndarray], cell_pixels: int | None, stages: Stages | None = None
    ) -> None:
        height, width = layout.shape
        flags = np.zeros((1, 0), bool)
        if stages:
            task_bits = stages.task[:, None] >> np.arange((stages.n_tasks - 1).bit_length()) & 1
            flags = np.column_stack([task_bits, stages.bits]).astype(bool)
        strip_height = -(-flags.shape[1] // width)
        scale = least_scale(min(layout.shape)) if cell_pixels is None else _checks.count("cell_pixels", cell_pixels)
        shape = ((height + strip_height) * scale, width * scale, 3)
        _checks.within_limit("pixels in an observation", shape[0] * shape[1], MAX_PIXELS)
        self.space = spaces.Box(0, 255, shape, np.uint8)
        self.context_start = height * scale

        colours = np.concatenate([drawing.cell_colours(layout), np.zeros((strip_height, width, 3), np.uint8)])
        for number, states in enumerate(goals):
            colours[tuple(layout.cells[states].T)] = np.add(drawing.GOAL, np.multiply(number, (83, 47, 0))) % 256
        # Images are drawn in the shape (row, pixel row in the cell, column, bytes of the cell in that pixel row).
        self._background = drawing.enlarge(colours, scale).reshape(len(colours), scale, width, 3 * scale)
        self._agent = np.tile(np.array(drawing.AGENT, np.uint8), (scale, scale))
        self._rows, self._columns = layout.cells.T
        self._flags, self._height, self._width, self._shape = flags, height, width, shape

    def one(self, state: int) -> np.ndarray:
        context, cell = divmod(state, len(self._rows))
        image = self._background.copy()
        image[self._rows.item(cell), :, self._columns.item(cell)] = self._agent
        for flag in self._flags[context].nonzero()[0].tolist() if self._flags.size else ():
            image[self._height + flag // self._width, :, flag % self._width] = 255
        return image.reshape(self._shape)

    def many(self, states: np.ndarray) -> np.ndarray:
        contexts, cells = np.divmod(states, len(self._rows))
        images = self._background[None].repeat(len(states), axis=0)
        images[np.arange(len(states)), self._rows[cells], :, self._columns[cells]] = self._agent
        flagged, flags = self._flags[contexts].nonzero()
        images[flagged, self._height + flags // self._width, :, flags % self._width] = 255
        return images.reshape(len(states), *self._shape)


class GoalPixels(Pixels):
    """The map with the agent and its context's goal on it."""

    def __init__(self, layout: Layout, goals: np.ndarray, cell_pixels: int | None) -> None:
        super().__init__(layout, [], cell_pixels)
        self._goals = goals
        self._goal = np.resize(np.array(drawing.GOAL, np.uint8), self._agent.shape)

    def one(self, state: int) -> np.ndarray:
        return self.many(np.array([state]))[0]

    def many(self, states: np.ndarray) -> np.ndarray:
        contexts, cells = np.divmod(states, len(self._rows))
        images = self._background[None].repeat(len(states), axis=0)
        for places, colour in (self._goals[contexts], self._goal), (cells, self._agent):
            images[np.arange(len(states)), self._rows[places], :, self._columns[places]] = colour
        return images.reshape(len(states), *self._shape)
