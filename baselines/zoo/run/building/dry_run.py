"""Trying a run's config out, so that a mistake is refused before anything runs."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
from stable_baselines3.common.type_aliases import GymEnv

from baselines.deep.targets import tells_goals
from baselines.zoo.config.schema import Run
from baselines.zoo.run.building import envs, models
from compose_envs.wrappers import RecordRegret


def trial_model(run: Run, env: GymEnv) -> Any:
    """Return the run's model, built with as little pre-training as can be."""
    if models.is_tabular(models.algorithm_of(run)):  # networks cannot be fitted to a walk that finds no landmark
        return models.build(run, env, 0, phase_one_steps=1000)
    phase_one = {} if tells_goals(env.observation_space) else {"phase_one_epochs": 1}
    return models.build(run, env, 0, buffer_size=100, device="cpu", **phase_one)


@contextlib.contextmanager
def tried(run: Run) -> Iterator[Any]:
    with envs.make_env(run.env, 0) as env:
        yield trial_model(run, env)


def check_tabular(run: Run, kind: type[gym.Env] = gym.Env) -> Any:
    """Return the trial model, whose env has been closed. The inner env must be of this `kind`."""
    with tried(run) as model:
        env = model.env.unwrapped.envs[0]
        if not models.is_tabular(type(model)):
            raise ValueError(f"The protocol {run.protocol} is for tabular agents. For {run.algo}, use `train`.")
        if not isinstance(env.unwrapped, kind):
            raise ValueError(f"The protocol {run.protocol} does not suit {env.spec.id if env.spec else env}.")
        RecordRegret(env)
    return model
