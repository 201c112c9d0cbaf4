"""Several levels of a Minigrid env in one graph, and the ways to observe them."""

import contextlib
import dataclasses
import functools
import importlib
import weakref
from collections.abc import Hashable, Mapping

import cloudpickle
import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from minigrid.core.constants import COLOR_TO_IDX, OBJECT_TO_IDX, STATE_TO_IDX
from minigrid.minigrid_env import MiniGridEnv

from compose_envs import _checks
from compose_envs.mdp.table import FAILURE, TabularMDP
from compose_envs.tabulation import level_cache
from compose_envs.tabulation.env_graph import side_by_side
from compose_envs.tabulation.minigrid_pixels import Drawn
from compose_envs.tabulation.minigrid_simulator import Level, tabulate_level
from compose_envs.tabulation.search import Tally
from compose_envs.tabulation.views import AnyStored, Stored, StoredNumbers, StoredObjects, StoredParts, Views

_ADVICE = "Objects that can be carried multiply the states. Take fewer levels or a smaller env, or raise max_states."
_CODES = (OBJECT_TO_IDX, COLOR_TO_IDX, STATE_TO_IDX)  # of an image's three channels


class Pool:
    """The envs that are made from one pool share its arrays."""

    def __init__(self, levels: list[Level], space: gym.Space) -> None:
        views, graphs = Views(space), []
        for level in levels:
            numbers = np.array([views.number(image) for image in level.images], np.int32)
            graphs.append(level.graph._replace(view_of=numbers[level.graph.view_of]))
        self.graph = side_by_side(graphs)
        self.time_limits = [level.time_limit for level in levels]
        self.has_usual_rewards = all(level.has_usual_rewards for level in levels)
        self._images: Stored = views.observer(self.graph.view_of)
        self._directions = np.concatenate([level.directions for level in levels])
        self._missions = np.array([level.mission for level in levels], object)
        self._level_of = np.repeat(np.arange(len(levels), dtype=np.int32), [graph.n_states for graph in graphs])
        self._tables: dict[float, TabularMDP] = {}

    @functools.cached_property
    def table(self) -> TabularMDP:
        """The table in which a success pays 1, and every other step 0."""
        return self.graph.table()

    def table_in_steps(self, failure_reward: float) -> TabularMDP:
        """Return the table in which a step pays -1, and one that fails pays `failure_reward`."""
        if failure_reward not in self._tables:
            table = self.table
            reward = np.where(table.ending == FAILURE, failure_reward, -1.0)
            reward[table.per_outcome(table.terminal)] = 0.0
            self._tables[failure_reward] = table._replace(reward=reward)
        return self._tables[failure_reward]

    @functools.cached_property
    def _one_hot(self) -> Stored:
        """It is flat, since SB3 would take an array of bytes with three axes for a picture, and divide it by 255."""
        images = self._images.views
        channels = [np.eye(len(codes), dtype=np.uint8)[images[..., n]] for n, codes in enumerate(_CODES)]
        views = np.concatenate(channels, axis=-1).reshape(len(images), -1)
        return Stored(gym.spaces.Box(0, 255, views.shape[1:], np.uint8), views, self.graph.view_of)

    def observer(self, obs_type: str, original: gym.Env) -> AnyStored | Drawn | None:
        if obs_type == "index":
            return None
        if obs_type == "one-hot":
            return self._one_hot
        if obs_type == "pixels":
            return Drawn(self._images)
        if obs_type == "image":
            return self._images
        space: gym.spaces.Dict = original.observation_space  # type: ignore[assignment]
        parts: dict[str, AnyStored] = {
            "image": self._images,
            "direction": StoredNumbers(space["direction"], np.arange(4), self._directions),
            "mission": StoredObjects(space["mission"], self._missions, self._level_of),
        }
        return StoredParts(space, parts)

    def __deepcopy__(self, memo: dict) -> "Pool":
        return self


_pools: weakref.WeakValueDictionary[Hashable, Pool] = weakref.WeakValueDictionary()  # those that an env still uses


def spec_of(env_id: str, env_kwargs: Mapping[str, object]) -> EnvSpec:
    """Return how to make the original. As in `gym.make`, `module:id` imports the module that registers the id."""
    module, _, env_id = str(env_id).rpartition(":")
    if module:
        importlib.import_module(module)
    if env_id not in gym.registry:
        known = [name for name in gym.registry if name.startswith(("MiniGrid-", "BabyAI-"))]
        raise ValueError(_checks.unknown("env_id", env_id, known).partition(" Valid choices")[0])
    spec = gym.registry[env_id]
    if spec.additional_wrappers or spec.max_episode_steps:
        raise ValueError(f"{env_id} is registered with wrappers or max_episode_steps, which the table would leave out.")
    return dataclasses.replace(spec, kwargs=spec.kwargs | dict(env_kwargs))


def _level(env: MiniGridEnv, spec: EnvSpec, seed: int, tally: Tally) -> Level:
    key = level_cache.key_of(spec, seed)
    if key and (level := level_cache.load(key)):
        tally.add(level.graph.n_states)
        return level
    level = tabulate_level(env, seed, tally)
    if key:
        level_cache.save(key, level)
    return level


def pool_of(spec: EnvSpec, seeds: list[int], max_states: int) -> Pool:
    name: tuple = (spec.entry_point, cloudpickle.dumps(spec.kwargs), *seeds, max_states)
    if (pool := _pools.get(name)) is not None:
        return pool
    with gym.make(spec).unwrapped as env:
        if not isinstance(env, MiniGridEnv):
            raise ValueError(f"{spec.id} is no Minigrid env. Use compose_envs.tabulate for it.")
        with contextlib.closing(Tally(spec.id, max_states, int(env.action_space.n), _ADVICE)) as tally:  # type: ignore[attr-defined]
            levels = [_level(env, spec, seed, tally) for seed in seeds]
    pool = _pools[name] = Pool(levels, env.observation_space["image"])  # type: ignore[index]
    return pool
