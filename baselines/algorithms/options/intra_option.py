"""One-step intra-option Q-learning (Sutton, Precup and Singh 1999)."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.type_aliases import GymEnv

from baselines.algorithms.flat_learners.q_learning import BasicQRule, SMDPRule
from baselines.rules import Experience, Given, Table, TabularAgent, actions_of, find_extended, terminates_at, unchecked
from compose_envs import _checks
from compose_envs.wrappers import Option, OptionActions


def _where_actions_may_begin(agent: TabularAgent, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    initiation, _, _ = agent.option_tables
    return np.hstack([np.ones((shape[0], agent.n_primitives), bool), initiation.T])


@unchecked
class IntraOptionRule(BasicQRule):
    option_init = SMDPRule.option_init
    option_tables = Given()  # initiation, policy and termination, each as [option, observation]
    q = SMDPRule.q
    allowed = Table("rows", "actions", dtype=bool, initial=_where_actions_may_begin)

    def learn(self, experience: Experience) -> None:
        _, policy, termination = self.option_tables
        for k in range(experience.duration):
            row, next_row = experience.rows[k], experience.rows[k + 1]
            action, reward = experience.actions[k], experience.rewards[k]
            gamma = 0.0 if terminates_at(experience, k) else self.gamma
            best = self.value(next_row)
            self.move_toward(row, action, reward + gamma * best)
            for option in range(len(policy)):
                if policy[option, row] == action:
                    column = self.n_primitives + option
                    ends = termination[option, next_row]
                    upon_arrival = (1 - ends) * self.q[next_row, column] + ends * best  # the paper's U(s', o)
                    self.move_toward(row, column, reward + gamma * upon_arrival)


class IntraOptionQLearning(TabularAgent):
    """Every primitive step updates each option that would have taken it.

    It uses the env's `OptionActions`, whose options must be tables. A plain env gets one option for each action, which
    repeats it for `repeat` steps on average. `q_init`, `option_init` and `ties` are as in `QLearning`.
    """

    rule = IntraOptionRule
    search_space = TabularAgent.search_space | {"repeat": [2, 3, 4, 8]}
    wraps_env = True
    fixed_settings = ("repeat",)
    needs_inner_steps = True
    _has_given_options = False

    def __init__(self, policy: str, env: GymEnv | str | None, *args: Any, repeat: float = 4, **kwargs: Any) -> None:
        self.repeat = _checks.number("repeat", repeat, 1)
        super().__init__(policy, env, *args, **kwargs)

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        if find_extended(env):
            self._has_given_options = True
            return env
        return OptionActions(env, [Option(None, action, 1 / self.repeat) for action in actions_of(env)])

    def idle_arguments(self) -> dict[str, str]:
        return {"repeat": "the env has options of its own"} if self._has_given_options else {}

    def read_env(self) -> None:
        wrapper = find_extended(self.gym_env())
        tables = wrapper.tables() if isinstance(wrapper, OptionActions) and self.sees_inner_steps else None
        if tables is None or len(tables[0]) != self.n_actions - self.n_primitives:
            raise ValueError("IntraOptionQLearning needs options that are tables over Discrete observations.")
        if not wrapper.primitives:  # type: ignore[union-attr]
            raise ValueError("IntraOptionQLearning learns the primitives' values too, so it needs primitives=True.")
        self.option_tables = tables
