"""Standard baselines for temporal abstraction and transfer. Each takes `QLearning`'s arguments."""

from typing import Any

import gymnasium as gym
import numpy as np

from baselines.common.agent import gym_envs
from baselines.tabular.q_learning import QLearning
from baselines.tabular.rules.choosing import NONE
from baselines.tabular.rules.goal_rules import AllGoalsRule, DynaRule, SampleModel
from baselines.tabular.rules.off_policy_rules import CounterfactualRule, IntraOptionRule
from baselines.tabular.tables import MAX_ENTRIES
from compose_envs import _checks
from compose_envs.mdp.table import TabularMDP
from compose_envs.mdp.unwrap import NoTableError
from compose_envs.wrappers import MacroActions, Option, OptionActions
from compose_envs.wrappers.extended import count_actions, find_extended, first_action

_OUTCOMES_KEPT = 16


def _actions_of(env: gym.Env) -> list[int]:
    return [first_action(env.action_space) + position for position in range(count_actions(env))]


class ActionRepeat(QLearning):
    """Q-learning with a macro for each action, which takes it `repeat` times. It learns from their steps too."""

    _wraps_env = True

    def __init__(self, policy: Any, env: Any, *args: Any, repeat: int = 4, **kwargs: Any) -> None:
        self.repeat = _checks.count("repeat", repeat, 2, 10_000)
        kwargs.setdefault("intra", True)
        super().__init__(policy, env, *args, **kwargs)

    def _wrapped(self, env: gym.Env) -> gym.Env:
        return MacroActions(env, [[action] * self.repeat for action in _actions_of(env)])


class IntraOptionQLearning(QLearning):
    """Every primitive step updates each option that would have taken it (Sutton, Precup and Singh 1999).

    It uses the env's `OptionActions`, whose options must be tables. A plain env gets one option for each action, which
    repeats it for `repeat` steps on average.
    """

    _wraps_env = True
    _needs_inner_steps = True  # type: ignore[assignment]

    def __init__(self, policy: Any, env: Any, *args: Any, repeat: float = 4, **kwargs: Any) -> None:
        self.repeat = _checks.number("repeat", repeat, 1)
        super().__init__(policy, env, *args, **kwargs)

    def _wrapped(self, env: gym.Env) -> gym.Env:
        if find_extended(env):
            return env
        return OptionActions(env, [Option(None, action, 1 / self.repeat) for action in _actions_of(env)])

    def _check_env(self) -> None:
        super()._check_env()
        wrapper = find_extended(gym_envs(self.env, "IntraOptionQLearning")[0])
        tables = wrapper._tables() if isinstance(wrapper, OptionActions) and self._sees_inside else None
        if tables is None or len(tables[0]) != self._n_actions - self._n_primitives:
            raise ValueError("IntraOptionQLearning needs options that are tables over Discrete observations.")
        self._option_tables = tables

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        arrays = super()._context_arrays(rng)
        arrays["allowed"][:, self._n_primitives :] = self._option_tables[0].T
        return arrays

    def _rule(self) -> IntraOptionRule:
        return IntraOptionRule(self._plain_rule(), *self._option_tables[1:])


class CounterfactualQLearning(QLearning):
    """Learns from each step at every stage of every task. Unlike our other agents, it is told the tasks' structure.

    It needs a composite env with the augmented state, or `CompositeTask` over Discrete observations.
    """

    _primitives_only = True

    def _describe_env(self) -> None:
        super()._describe_env()
        env = gym_envs(self.env, "CounterfactualQLearning")[0]
        if not (env.has_wrapper_attr("_task_set") and self._index.keys == ["observation", "progress", "task"]):
            raise ValueError(
                "CounterfactualQLearning needs a composite env with the augmented state, or CompositeTask."
            )
        stages, size = env.get_wrapper_attr("_stages"), self._index.block
        self._index.rows(np.column_stack([0 * stages.task, stages.bits, stages.task]), add=True)
        self._capacity = len(self._index.contexts)
        try:
            deadly = TabularMDP.from_env(env)._terminal[:size]
        except NoTableError:
            deadly = np.zeros(size, bool)
        failure = "failure_reward" if env.has_wrapper_attr("failure_reward") else "hazard_reward"
        rewards = [float(env.get_wrapper_attr(name)) for name in ("step_reward", "success_reward", failure)]
        self._structure: tuple[Any, ...] = stages.next_context, stages.finished, deadly.copy(), *rewards

    def _rule(self) -> CounterfactualRule:
        return CounterfactualRule(self._plain_rule(), *self._structure)


class _GoalFinder(QLearning):
    _primitives_only = True

    def _describe_env(self) -> None:
        super()._describe_env()
        if not self._index.in_block.all():
            raise ValueError(
                f'{type(self).__name__} needs a flat observation, not {self.observation_space}. Try obs_type="index".'
            )

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return super()._fixed_arrays(rng) | {"goal": np.array([NONE])}

    def _forget_task(self) -> None:
        super()._forget_task()
        self.policy.arrays["goal"][0] = NONE


class AllGoalsQLearning(_GoalFinder):
    """Learns the steps from every state to every other, all the time (Kaelbling 1993), and keeps them across tasks.

    A flat table searches for each new goal. Memory grows with the square of the number of states.
    """

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        size = self._index.block
        _checks.within_limit("entries in the table of all goals", size * size * self._n_actions, MAX_ENTRIES)
        return super()._fixed_arrays(rng) | {
            "goal_q": np.zeros((size, self._n_actions, size), np.float32),
            "goal_v": np.zeros((size, size), np.float32),
            "states": np.arange(size),
        }

    def _rule(self) -> AllGoalsRule:
        arrays = self.policy.arrays
        return AllGoalsRule(self._plain_rule(), arrays["goal_q"], arrays["goal_v"], arrays["states"], arrays["goal"])

    def _values(self, row: int) -> np.ndarray:
        goal = self.policy.arrays["goal"][0]
        return super()._values(row) if goal == NONE else self.policy.arrays["goal_q"][row, :, goal].astype(float)


class DynaQ(_GoalFinder):
    """Dyna-Q (Sutton 1990), whose model keeps the last 16 outcomes of each action, and lasts across tasks.

    :param planning_steps: updates from the model for each real step, once this task's goal has been found.
    """

    def __init__(self, policy: Any, env: Any, *args: Any, planning_steps: int = 10, **kwargs: Any) -> None:
        self.planning_steps = planning_steps
        super().__init__(policy, env, *args, **kwargs)

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        pairs = self._index.block, self._n_actions
        _checks.within_limit("entries in the model", pairs[0] * pairs[1] * _OUTCOMES_KEPT, MAX_ENTRIES)
        model = SampleModel(
            next_rows=np.zeros((*pairs, _OUTCOMES_KEPT), np.int32),
            rewards=np.zeros((*pairs, _OUTCOMES_KEPT), np.float32),
            visits=np.zeros(pairs, np.int64),
            tried=np.zeros(pairs[0] * pairs[1], np.int64),
            n_tried=np.zeros(1, np.int64),
            is_goal=np.zeros(pairs[0], bool),
            is_failure=np.zeros(pairs[0], bool),
        )
        return super()._fixed_arrays(rng) | model._asdict()

    def _forget_task(self) -> None:
        """The moves into the old goal are taken to pay what an ordinary move pays, until one is tried again."""
        super()._forget_task()
        model = self._model()
        stored = np.arange(_OUTCOMES_KEPT) < model.visits[:, :, None]
        into_goal = stored & model.is_goal[model.next_rows]
        ordinary = model.rewards[stored & ~into_goal & ~model.is_failure[model.next_rows]]
        model.rewards[into_goal] = np.median(ordinary) if len(ordinary) else 0.0
        model.is_goal[:] = False

    def _model(self) -> SampleModel:
        return SampleModel(*(self.policy.arrays[name] for name in SampleModel._fields))

    def _rule(self) -> DynaRule:
        steps = _checks.count("planning_steps", self.planning_steps, 0, 10_000)
        return DynaRule(self._plain_rule(), self._model(), self.policy.arrays["goal"], steps)
