"""Every agent on a small env, for the tests that all of them must pass."""

import io

import gymnasium as gym
import pytest
from small_rules import two_levels
from stable_baselines3 import DQN

import baselines

GRID = {"id": "Compose/GoalGrid-v0", "layout": ["S...", ".#..", "...G"], "max_episode_steps": 30}
ROOM = {
    "id": "Compose/Room-v0",
    "layout": ["A...", ".#..", "...B"],
    "tasks": ["A", "B", "A > B"],
    "max_episode_steps": 30,
}
SLIPPERY = GRID | {"slip": 0.2}  # a planner draws nothing, so only the env can make its seeds differ
DEEP = {"buffer_size": 500, "learning_starts": 20, "train_freq": 10, "policy_kwargs": {"net_arch": [8]}}
FITTED = DEEP | {"landmarks": 2, "phase_one_epochs": 2}
AGENTS = {
    "QLearning": (ROOM, {}),
    "CQLearning": (ROOM, {"q_init": 0, "gate_init": 0}),
    "CQLearningPlus": (ROOM, {}),
    "CounterfactualQLearning": (ROOM, {}),
    "ShapedQLearning": (ROOM, {}),
    "HRM": (ROOM, {}),
    "SpelledCQLearning": (ROOM, {"q_init": 0}),
    "ActionRepeat": (GRID, {}),
    "IntraOptionQLearning": (GRID, {}),
    "OptionCritic": (GRID, {}),
    "MAXQ": (GRID | {"start": (0, 0)}, {"hierarchy": two_levels()}),
    "AllGoalsQLearning": (GRID, {}),
    "DynaQ": (GRID, {}),
    "HMAC": (GRID, {"capacity": 8}),
    "HMACPlus": (GRID, {"epsilon": 0.2}),
    "LOVR": (GRID, {"landmarks": 2, "phase_one_steps": 2000}),
    "LOVRPlus": (GRID, {"landmarks": 2, "phase_one_steps": 2000, "epsilon": 0.2}),
    "PrioritizedSweeping": (SLIPPERY, {}),
    "CQPlanner": (ROOM, {}),
    "MacroPlanner": (SLIPPERY, {}),
    "LandmarkPlanner": (SLIPPERY, {}),
    "SMDPDQN": ({"id": "Compose/FourRoomsOptions-v0", "max_episode_steps": 30}, DEEP),
    "HMACDQN": (GRID | {"layout": ["S.G"]}, DEEP | {"variant": "thesis", "capacity": 4, "greedy_every": 1}),
    "CompositionalDQN": (ROOM | {"obs_type": "factored"}, DEEP),
    "LOVRDQN": (GRID, FITTED),
    "UVFA": (GRID, FITTED),
}
every_agent = pytest.mark.parametrize("name", AGENTS)


def env_of(name):
    return gym.make(**AGENTS[name][0])


def agent(name, seed, env=None, **kwargs):
    cls = getattr(baselines, name)
    if issubclass(cls, DQN):
        return cls("MlpPolicy", env or env_of(name), seed=seed, device="cpu", **AGENTS[name][1] | kwargs)
    return cls("TablePolicy", env or env_of(name), seed=seed, compiled=False, **AGENTS[name][1] | kwargs)


def saved(model):
    model.save(file := io.BytesIO())
    return file
