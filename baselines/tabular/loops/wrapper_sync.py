"""Leaving the wrappers of an env as stepping would have, after episodes that were played on its table.

`records` has a row for each episode that has ended, and then one for the episode under way.
"""

import time
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import TimeLimit
from stable_baselines3.common.monitor import Monitor

from baselines.tabular.loops.monitor import CompactMonitor, add_episodes, is_plain_monitor
from baselines.tabular.loops.session import DECISIONS, RETURN, START, STEPS
from compose_envs.envs.tabulated import TabulatedEnv
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.extended_actions import ExtendedActions, find_extended

_ELAPSED_STEPS = "_elapsed_steps"  # TimeLimit has no public way to read or set its count


def is_in_step(env: gym.Env, record: np.ndarray) -> bool:
    """Tell whether nobody, such as an evaluation, has used the env since the episode in `record` was left."""
    counts = [getattr(wrapper, _ELAPSED_STEPS) for wrapper in wrappers_of(env) if type(wrapper) is TimeLimit]
    inner: Any = env.unwrapped
    if isinstance(inner, TabulatedEnv):
        counts.append(inner.elapsed_steps)
    return inner.state >= 0 and all(count == record[STEPS] for count in counts)


def catch_up(env: gym.Env, records: np.ndarray, before: np.ndarray, n_infos: int) -> list[dict[str, Any]]:
    """`before` is what the first record was. Return the outermost `Monitor`'s last `n_infos` episodes."""
    inner: Any = env.unwrapped
    if isinstance(inner, TabulatedEnv):
        inner.elapsed_steps = int(records[-1, STEPS])
    infos: list[dict[str, Any]] = []
    for wrapper in reversed(list(wrappers_of(env))):
        if type(wrapper) is TimeLimit:
            setattr(wrapper, _ELAPSED_STEPS, int(records[-1, STEPS]))
        elif is_plain_monitor(wrapper):
            infos = _catch_up_monitor(wrapper, records, before, n_infos)
        elif type(wrapper) is RecordRegret:
            wrapper.skip_ahead(records[:, START], records[:, RETURN], records[:, STEPS].astype(int))
        elif isinstance(wrapper, ExtendedActions):
            wrapper.skip_to(inner.observation_of(inner.state))
    return infos


def _catch_up_monitor(monitor: Monitor, records: np.ndarray, before: np.ndarray, n_infos: int) -> list[dict[str, Any]]:
    column = DECISIONS if find_extended(monitor) else STEPS
    returns, lengths = records[:-1, RETURN], records[:-1, column].astype(int)
    return_so_far, length_so_far = float(records[-1, RETURN]), int(records[-1, column])
    monitor.total_steps += int(lengths.sum() + length_so_far - before[column])
    # Monitor reads only the sum and the length of the rewards so far.
    monitor.rewards = [return_so_far] + [0.0] * (length_so_far - 1) if length_so_far else []

    now = round(time.time() - monitor.t_start, 6)
    if isinstance(monitor, CompactMonitor):
        monitor.add_later(returns, lengths, now)
    else:
        add_episodes(monitor, returns, lengths, now)
    first = 0 if monitor.results_writer else -n_infos
    episodes = zip(returns[first:].round(6).tolist(), lengths[first:].tolist(), strict=True)
    infos = [{"r": total, "l": length, "t": now} for total, length in episodes]
    if monitor.results_writer:
        for info in infos:
            monitor.results_writer.write_row(info)
    return infos[-n_infos:]
