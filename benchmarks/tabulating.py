"""Other people's envs as tables, against the originals and EnvPool. Arguments pick benchmarks by name."""

import copy
import itertools
import os
import tempfile
from functools import partial

import gymnasium as gym
import numpy as np
from comparing import compare, stepping

from compose_envs import tabulate

N_ENVS = 1024
LEVELS = 20


def original(env_id):
    return stepping(gym.make(f"minigrid:{env_id}"), steps=5000)


def single(env_id):
    return stepping(gym.make("Compose/MiniGrid-v0", env_id=env_id, levels=LEVELS), steps=100_000), original(env_id)


def batches(envs, n_steps):
    envs.reset()
    actions = np.random.default_rng(0).integers(7, size=(n_steps, N_ENVS))
    return lambda: sum(len(envs.step(batch)[1]) for batch in actions)


def vector(env_id):
    import envpool

    ours = gym.make_vec("Compose/MiniGrid-v0", N_ENVS, env_id=env_id, levels=LEVELS)
    return batches(ours, 2000), batches(envpool.make(env_id, "gymnasium", num_envs=N_ENVS, num_threads=1), 50)


def tabulating(env_id, n_levels):
    """Each round takes new levels, and includes their checks and the writing of the cache."""
    seeds = itertools.count()

    def work():
        env = gym.make("Compose/MiniGrid-v0", env_id=env_id, levels=[next(seeds) + 1000 for _ in range(n_levels)])
        return int((~env.unwrapped.mdp.terminal).sum()) * env.action_space.n

    return work, original(env_id)


class EightPuzzle(gym.Env):
    """As a user might write it."""

    action_space = gym.spaces.Discrete(4)
    observation_space = gym.spaces.MultiDiscrete([9] * 9)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tiles, self.steps = [8, 6, 7, 2, 5, 4, 3, 0, 1], 0
        return np.array(self.tiles), {}

    def step(self, action):
        blank = self.tiles.index(0)
        row, column = blank // 3 + (-1, 0, 1, 0)[action], blank % 3 + (0, 1, 0, -1)[action]
        if 0 <= row < 3 and 0 <= column < 3:
            self.tiles[blank], self.tiles[3 * row + column] = self.tiles[3 * row + column], 0
        self.steps += 1
        return np.array(self.tiles), -1.0, self.tiles == [1, 2, 3, 4, 5, 6, 7, 8, 0], self.steps >= 200, {}


def search_by_deepcopy(n_states=5000):
    """The search that a user would write, without any check. It is cut short, and counted in moves too."""
    env = EightPuzzle()
    seen = {env.reset(seed=0)[0].tobytes()}
    waiting = [env]
    for saved in itertools.islice(waiting, n_states):
        for action in range(4):
            observation = (after := copy.deepcopy(saved)).step(action)[0].tobytes()
            if observation not in seen:
                seen.add(observation)
                waiting.append(after)
    return 4 * n_states


def puzzle():
    return lambda: 4 * tabulate(EightPuzzle()).mdp.n_states, search_by_deepcopy


DOOR_KEY, MULTI_ROOM = "MiniGrid-DoorKey-8x8-v0", "MiniGrid-MultiRoom-N6-v0"
TABULATED = {DOOR_KEY: 1, MULTI_ROOM: 1, "MiniGrid-KeyCorridorS3R2-v0": 2, "MiniGrid-LavaCrossingS9N2-v0": 20}
BENCHMARKS = {  # name: (rounds, ours and the peer)
    **{f"one {name} / Minigrid": (9, partial(single, name)) for name in (DOOR_KEY, MULTI_ROOM)},
    **{f"vector {name} / EnvPool": (9, partial(vector, name)) for name in (DOOR_KEY, MULTI_ROOM)},
    **{f"moves of {name} / Minigrid's steps": (7, partial(tabulating, name, n)) for name, n in TABULATED.items()},
    "moves of the 8-puzzle / a search by deepcopy": (1, puzzle),
}

if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # EnvPool's worker shares the one core
    with tempfile.TemporaryDirectory() as cache:
        os.environ["COMPOSE_ENVS_CACHE"] = cache
        compare(BENCHMARKS)
