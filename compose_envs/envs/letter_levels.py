"""The levels of `Letters-v0` in one table, and what an agent sees of them.

A *block* is a level at one stage of its task, and a state is `block * n_cells + cell`.
"""

import colorsys
from typing import Any

import numpy as np
from gymnasium import spaces

from compose_envs import _checks
from compose_envs.envs.observations import least_scale, task_spaces
from compose_envs.grid.layout import MOVES, Layout
from compose_envs.mdp.table import TabularMDP
from compose_envs.tasks.product import MAX_PRODUCT_STATES, Stages
from compose_envs.tasks.task_set import TaskSet


class LetterLevels:
    """`maps` gives the number of the letter on each cell of each level. An empty cell has the number after the last."""

    def __init__(self, levels: list[int], size: int, copies: int, tasks: TaskSet) -> None:
        n_letters = len(tasks.goals)
        self.size, self.n_cells = size, size * size
        if n_letters * copies >= self.n_cells:
            raise ValueError(f"size={size} leaves no room for {n_letters * copies} letters and the agent.")
        self.middle = size // 2 * (size + 1)
        self.stages = Stages(tasks, {letter: np.array([n]) for n, letter in enumerate(tasks.goals)}, n_letters + 1)
        self.task_of_level = np.array([level % len(tasks) for level in levels])

        contexts = [np.flatnonzero(self.stages.task == task) for task in range(len(tasks))]
        n_blocks = np.array(list(map(len, contexts)))[self.task_of_level]
        _checks.within_limit("states (levels × stages × cells)", n_blocks.sum() * self.n_cells, MAX_PRODUCT_STATES)
        self._first_blocks = n_blocks.cumsum() - n_blocks
        self._place_in_task = np.zeros(len(self.stages.task), int)
        for own in contexts:
            self._place_in_task[own] = np.arange(len(own))
        self.level_of_block = np.arange(len(levels)).repeat(n_blocks)
        self.context_of_block = np.concatenate([contexts[task] for task in self.task_of_level])
        self.first_states = self._first_blocks * self.n_cells + self.middle

        contents = np.minimum(np.arange(self.n_cells - 1) // copies, n_letters).astype(np.uint8)
        shuffled = [np.random.default_rng(level).permutation(contents) for level in levels]
        self.maps = np.insert(shuffled, self.middle, n_letters, axis=1)

    def moved(self, cells: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return the cells that lie so many (rows, columns) away, as [cell, offset]."""
        rows, columns = np.divmod(cells[:, None], self.size)
        return (rows + offsets[:, 0]) % self.size * self.size + (columns + offsets[:, 1]) % self.size

    def start(self, weights: np.ndarray | None) -> np.ndarray:
        """Return the start distribution in which the tasks have these weights, or else all levels the same."""
        shares = np.ones(len(self.task_of_level))
        if weights is not None:
            n_levels = np.bincount(self.task_of_level, minlength=len(weights))
            for task in np.flatnonzero((weights > 0) & (n_levels == 0)).tolist():
                raise ValueError(f"No level has the task {self.stages.task_set.texts[task]!r}. Pass more levels.")
            shares = weights[self.task_of_level] / n_levels[self.task_of_level]
        start = np.zeros(len(self.level_of_block) * self.n_cells)
        start[self.first_states] = shares / shares.sum()
        return start

    def table(self, step_reward: float, success_reward: float) -> TabularMDP:
        stages, tasks = self.stages, self.stages.task_set
        longest = tasks.longest_useful_episode(int(np.bincount(stages.task).max()) * self.n_cells)
        failure_reward = -tasks.cost_of_waiting(longest, step_reward, success_reward)

        # These are by [block, cell, action].
        next_cell = self.moved(np.arange(self.n_cells), MOVES)
        label = stages.label_of[self.maps][:, next_cell][self.level_of_block]
        context = self.context_of_block[:, None, None]
        next_context = stages.successors[context, label]
        next_block = self._first_blocks[self.level_of_block, None, None] + self._place_in_task[next_context]
        next_state = next_block * self.n_cells + next_cell
        reward = stages.rewards(step_reward, success_reward, failure_reward)[context, label]

        over = np.flatnonzero(stages.over[self.context_of_block])
        next_state[over] = (over[:, None] * self.n_cells + np.arange(self.n_cells))[..., None]
        next_context[over] = context[over]
        reward[over] = 0.0
        columns = np.ones(reward.size), next_state.ravel(), reward.ravel(), stages.endings[next_context].ravel()
        return TabularMDP(len(MOVES), np.arange(reward.size + 1), *columns, self.start(tasks.weights))

    def context_at(self, state: int) -> tuple[int, int]:
        """Return the task and the progress."""
        return self.stages.contexts[self.context_of_block[state // self.n_cells]]

    def layout_at(self, state: int) -> Layout:
        symbols = np.array([*self.stages.task_set.goals, "."])
        return Layout(symbols[self.maps[self.level_of_block[state // self.n_cells]]].reshape(self.size, self.size))

    def __deepcopy__(self, memo: dict) -> "LetterLevels":
        return self


def _colours(n_letters: int) -> np.ndarray:
    """Return hues that are evenly spread, of which every other one is darker, and then black for an empty cell."""
    colours = [colorsys.hsv_to_rgb(n / n_letters, 1, 0.6 if n % 2 else 1) for n in range(n_letters)]
    return (255 * np.array([*colours, (0, 0, 0)])).astype(np.uint8)


class LetterView:
    """The map around the agent, and what the agent is told of its task."""

    def __init__(self, levels: LetterLevels, obs_type: str) -> None:
        stages, size = levels.stages, levels.size
        n_letters = len(stages.task_set.goals)
        self._levels = levels
        self._obs_type = obs_type
        # A map beside three copies of itself has every view as a window.
        around = np.roll(levels.maps.reshape(-1, size, size), (size // 2, size // 2), axis=(1, 2))
        self._windows = np.lib.stride_tricks.sliding_window_view(np.tile(around, (2, 2)), (size, size), axis=(1, 2))
        self._scale = least_scale(size) if obs_type == "pixels" else None
        if self._scale:
            self._looks = _colours(n_letters)
            view: spaces.Space = spaces.Box(0, 255, (size * self._scale, size * self._scale, 3), np.uint8)
        else:
            self._looks = np.eye(n_letters + 1, n_letters, dtype=np.int8)
            view = spaces.MultiBinary([size, size, n_letters])
        self._told = stages.awaited() if obs_type == "awaited" else {"progress": stages.bits, "task": stages.task}
        self.space = spaces.Dict(observation=view, **task_spaces(stages.task_set, obs_type))

    def many(self, states: int | np.ndarray) -> dict[str, Any]:
        levels = self._levels
        block, cell = divmod(states, levels.n_cells)
        row, column = divmod(cell, levels.size)
        view = self._looks.take(self._windows[levels.level_of_block[block], row, column], axis=0)
        if self._scale:
            view = view.repeat(self._scale, axis=-2).repeat(self._scale, axis=-3)
        context = levels.context_of_block[block]
        return {"observation": view} | {key: part.take(context, axis=0) for key, part in self._told.items()}

    one = many

    def __reduce__(self) -> tuple:
        """A copy of the windows would take as many times more memory as a map has cells."""
        return LetterView, (self._levels, self._obs_type)
