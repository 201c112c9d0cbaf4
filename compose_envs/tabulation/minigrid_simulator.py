"""One level of a Minigrid env as a graph. Minigrid's own code makes every step and every view."""

import itertools
import operator
from collections.abc import Hashable
from typing import Any, NamedTuple, SupportsFloat

import numpy as np
from minigrid.core.grid import Grid
from minigrid.core.world_object import Box, Door, Wall, WorldObj
from minigrid.minigrid_env import MiniGridEnv

from compose_envs.mdp.table import CONTINUES, SUCCESS
from compose_envs.mdp.wrapper_kinds import package_of
from compose_envs.tabulation.env_graph import Graph, ending_of
from compose_envs.tabulation.minigrid_views import Contents, ViewMemory
from compose_envs.tabulation.search import Tally, explore
from compose_envs.tabulation.snapshots import Snapshot, Snapshots
from compose_envs.tabulation.trials import Outcome, Trials, first_mismatch
from compose_envs.tabulation.views import Views

_SAVED_BY_NAME = ("agent_pos", "agent_dir", "carrying", "step_count", "cur_pos", "gen_obs")
_NOWHERE = (-1, -1)  # where Minigrid says that a carried object is
_STATES_FOR_A_CHECKED_STEP = 50
_SHORT_WAIT = 5
_state_of_door = operator.attrgetter("is_open", "is_locked")


class Level(NamedTuple):
    graph: Graph  # its rewards are 1 for a success, and otherwise 0
    images: np.ndarray  # the distinct ones
    directions: np.ndarray  # of each state
    mission: str
    time_limit: int
    has_usual_rewards: bool


class _Layout(NamedTuple):
    """All that can change, but for where the agent stands and what it carries."""

    cells: list[WorldObj | None]
    doors: list[tuple[bool, bool]]
    others: Snapshot | None
    contents: Contents


State = tuple[tuple[int, ...], int, WorldObj | None, int]  # position, direction, what is carried, the layout's number


def success_reward(steps: Any, time_limit: int) -> Any:
    """Return what Minigrid pays for a success at this step."""
    return 1 - 0.9 * (steps / time_limit)


def _ending(reward: SupportsFloat, terminated: bool, info: dict[str, object]) -> int:
    return ending_of(terminated, bool(info.get("is_success", float(reward) > 0)))


def _objects_on(grid: Grid, carried: WorldObj | None) -> list[WorldObj]:
    objects = [cell for cell in [*grid.grid, carried] if cell is not None and type(cell) is not Wall]
    for thing in objects:  # which grows as it is read
        if isinstance(thing, Box) and thing.contains is not None:
            objects.append(thing.contains)
    return objects


def _is_known(kind: type) -> bool:
    """Say whether it is one of Minigrid's classes that keep nothing but the grid, the doors and the agent."""
    return kind.__module__.startswith("minigrid.") and ".babyai." not in kind.__module__


class _Simulator:
    """Saves only what can change, which takes a hundredth of the time of a copy. A step makes no view.

    Other classes may remember more, as BabyAI's do of their instructions. All their attributes are saved too.
    """

    def __init__(self, env: MiniGridEnv, seed: int) -> None:
        self.env = env
        self.seed = seed
        self.n_actions = int(env.action_space.n)  # type: ignore[attr-defined]
        self.views = Views(env.observation_space["image"])  # type: ignore[index]
        self.directions: list[int] = []
        self.has_usual_rewards = True
        self._pays_on_the_way = False
        self._has_unclear_ending = False
        self._gen_obs = env.gen_obs
        env.reset(seed=seed)
        objects = _objects_on(env.grid, env.carrying)
        self._doors = [thing for thing in objects if isinstance(thing, Door)]
        self._portable = {thing for thing in objects if thing.can_pickup()}
        is_minigrids_own = all(package_of(type(thing)) == "minigrid" for thing in [env, *objects])
        views_recur = is_minigrids_own and (self._doors or self._portable)
        self._view_memory = ViewMemory(env, self.views) if views_recur else None
        self._snapshots = None
        if not all(_is_known(type(thing)) for thing in [env, *objects]):
            self._snapshots = Snapshots([env, *objects], (Grid, WorldObj), _SAVED_BY_NAME)
            self._snapshots.restore(self._snapshots.take())  # a first pickle differs from those of its copies
        self._generator = env.np_random.bit_generator.state
        self._layouts: list[_Layout] = []
        self._numbers: dict[Hashable, int] = {}
        self._present = self._number_of_layout()

    def _number_of_layout(self) -> int:
        cells = list(self.env.grid.grid)
        doors = list(map(_state_of_door, self._doors))
        others = self._snapshots.take() if self._snapshots else None
        name = (*cells, *doors, others and (repr(others.plain), others.shared_ids, others.pickled))
        if name not in self._numbers:
            self._numbers[name] = len(self._layouts)
            states = dict(zip(self._doors, doors, strict=True))
            contents = [(cell, states[cell]) if cell in states else cell for cell in cells]
            self._layouts.append(_Layout(cells, doors, others, contents))
        return self._numbers[name]

    def _lay_out(self, number: int) -> None:
        layout, grid = self._layouts[number], self.env.grid
        grid.grid[:] = layout.cells
        for door, (is_open, is_locked) in zip(self._doors, layout.doors, strict=True):
            door.is_open, door.is_locked = is_open, is_locked
        if self._snapshots and layout.others:
            self._snapshots.restore(layout.others)
            for thing in self._portable:
                place = layout.cells.index(thing) if thing in layout.cells else None
                thing.cur_pos = _NOWHERE if place is None else (place % grid.width, place // grid.width)
        self._present = number

    def _restore(self, state: State) -> None:
        env: Any = self.env
        env.agent_pos, env.agent_dir, env.carrying, layout = state
        env.step_count = 0
        if layout != self._present:
            self._lay_out(layout)

    def save(self) -> State:
        env, layout = self.env, self._layouts[self._present]
        if self._snapshots or env.grid.grid != layout.cells or list(map(_state_of_door, self._doors)) != layout.doors:
            self._present = self._number_of_layout()
        return tuple(env.agent_pos), env.agent_dir, env.carrying, self._present

    def moves(self, state: State) -> list[tuple[State, State, float, int]]:
        env, moves = self.env, []
        env.gen_obs = dict  # type: ignore[method-assign]
        for action in range(self.n_actions):
            self._restore(state)
            _, reward, terminated, _, info = env.step(action)
            after = self.save()
            if not (reward or terminated):
                moves.append((after, after, 0.0, CONTINUES))
                continue
            ending = _ending(reward, terminated, info)
            if reward != (success_reward(1, env.max_steps) if ending == SUCCESS else 0):
                self._note_unusual_reward(terminated, info)
            moves.append((after, after, float(ending == SUCCESS), ending))
        env.gen_obs = self._gen_obs  # type: ignore[method-assign]
        if env.np_random.bit_generator.state != self._generator:
            raise ValueError(f"{type(env).__name__} moves by chance, so it cannot be tabulated.")
        return moves

    def _note_unusual_reward(self, terminated: bool, info: dict[str, object]) -> None:
        self.has_usual_rewards = False
        self._pays_on_the_way |= not terminated
        self._has_unclear_ending |= terminated and "is_success" not in info
        if self._pays_on_the_way and self._has_unclear_ending:
            raise ValueError(
                f"{type(self.env).__name__} has rewards of its own, so a positive one may not mean a success. Let its "
                'last step return info["is_success"].'
            )

    def view(self, state: State) -> int:
        agent, contents, memory = state[:3], self._layouts[state[3]].contents, self._view_memory
        self.directions.append(state[1])
        if memory and (known := memory.recall(agent, contents)) is not None:
            return known
        self._restore(state)
        return memory.look(agent, contents) if memory else self.views.number(self.env.gen_obs()["image"])

    def has_time_left(self, state: State) -> bool:
        return True  # the table serves any time limit

    def size_of(self, state: State) -> int:
        return 0  # the states that wait share their layouts

    def begin(self, level: int) -> int:
        return self.views.number(self.env.reset(seed=self.seed)[0]["image"])

    def play(self, action: int) -> tuple[Outcome, bool]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        ending = _ending(reward, terminated, info)
        return Outcome(self.views.number(observation["image"]), float(ending == SUCCESS), ending), truncated


def tabulate_level(env: MiniGridEnv, seed: int, tally: Tally) -> Level:
    """Search the level that the seed gives, and check the result."""
    simulator = _Simulator(env, seed)
    mission, time_limit = env.mission, int(env.max_steps)
    start = simulator.save()
    graph = explore(simulator, [(start, start)], tally)
    trials = Trials(graph)
    waits = [_SHORT_WAIT] if _is_known(type(env)) else [0, _SHORT_WAIT, time_limit // 2]
    strolls = trials.strolls(graph.n_states // _STATES_FOR_A_CHECKED_STEP)
    for trial in itertools.chain(trials.late_arrivals(waits), strolls):
        if mismatch := first_mismatch(simulator, graph, trial):
            raise ValueError(
                f"{type(env).__name__} departs from its table at step {len(mismatch.actions)} of level {seed}. It "
                "moves by chance, depends on the time, or keeps a state outside its attributes."
            )
    images = simulator.views.observer(graph.view_of).views
    directions = np.array(simulator.directions, np.int8)
    directions = np.append(directions, directions[graph.way_in[len(directions) :] // simulator.n_actions])  # of twins
    return Level(graph, images, directions, mission, time_limit, simulator.has_usual_rewards)
