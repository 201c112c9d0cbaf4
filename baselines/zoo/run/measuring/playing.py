"""Playing greedy episodes with any model."""

import math
from typing import Any

import gymnasium as gym
from stable_baselines3.common.base_class import BaseAlgorithm

from baselines.agent_base.agent import Agent
from compose_envs.wrappers.actor import Actor


def env_for(model: BaseAlgorithm, env: gym.Env) -> gym.Env:
    """Return `env` with the model's own wrapper, if it has one."""
    return model.wrap_env(env) if isinstance(model, Agent) else env


def play(model: BaseAlgorithm, env: gym.Env, limit: float = math.inf) -> tuple[float, list[dict[str, Any]]]:
    """Play one greedy episode of at most `limit` decisions. Return its return, and each decision's info."""
    actor, (observation, info) = Actor(model, env), env.reset()
    total, infos, done = 0.0, list[dict[str, Any]](), False
    while not done and len(infos) < limit:
        observation, reward, terminated, truncated, info = env.step(actor.act(observation, info))
        total, done = total + float(reward), terminated or truncated
        infos.append(info)
    return total, infos
