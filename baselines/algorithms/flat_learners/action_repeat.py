"""Action repetition, the simplest kind of macro."""

from typing import Any

import gymnasium as gym
from stable_baselines3.common.type_aliases import GymEnv

from baselines.algorithms.flat_learners.q_learning import QLearning
from baselines.rules import actions_of
from compose_envs import _checks
from compose_envs.wrappers import MacroActions


class ActionRepeat(QLearning):
    """Q-learning with a macro for each action, which takes it `repeat` times. It learns from their steps too."""

    search_space = QLearning.search_space | {"repeat": [2, 3, 4, 8]}
    wraps_env = True
    fixed_settings = ("repeat",)

    def __init__(
        self, policy: str, env: GymEnv | str | None, *args: Any, repeat: int = 4, intra: bool = True, **kwargs: Any
    ) -> None:
        self.repeat = _checks.count("repeat", repeat, 2, 10_000)
        super().__init__(policy, env, *args, intra=intra, **kwargs)

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        return MacroActions(env, [[action] * self.repeat for action in actions_of(env)])
