"""Q-learning with counterfactual experiences (Toro Icarte et al. 2022)."""

from typing import Any

import numpy as np

from baselines.algorithms.q_learning import PlainQRule, QLearning
from baselines.rules import Experience, Given, best_value, unchecked
from compose_envs import TabularMDP
from compose_envs.mdp.unwrap import NoTableError


@unchecked
class CounterfactualRule(PlainQRule):
    task_structure = Given()

    def learn(self, experience: Experience) -> None:
        next_context, finished, deadly, step_reward, success_reward, failure_reward = self.task_structure
        n_observations = next_context.shape[1]
        observation = experience.row % n_observations
        next_observation = experience.next_row % n_observations
        failed = deadly[next_observation] or (experience.terminated and not experience.success)
        for context in range(len(finished)):
            if finished[context]:
                continue
            following = next_context[context, next_observation]
            if finished[following]:
                future = success_reward
            elif failed:
                future = failure_reward
            else:
                values = self.q[following * n_observations + next_observation]
                future = self.gamma * best_value(values, self.mask(experience.next_row))
            self.move_toward(context * n_observations + observation, experience.action, step_reward + future)


class CounterfactualQLearning(QLearning):
    """Learns from each step at every stage of every task. Unlike our other agents, it is told the tasks' structure.

    It needs a composite env with the augmented state, or `CompositeTask` over Discrete observations. It takes
    `QLearning`'s arguments.
    """

    rule = CounterfactualRule
    needs_one_step_actions = True
    task_structure: tuple[Any, ...] | None = None

    def read_env(self) -> None:
        if self.task_structure is not None:  # the tables are laid out for the first env's tasks
            return
        env = self.gym_env()
        if not (env.has_wrapper_attr("task_set") and self.row_index.keys == ["observation", "progress", "task"]):
            raise ValueError(
                "CounterfactualQLearning needs a composite env with the augmented state, or CompositeTask."
            )
        stages = env.get_wrapper_attr("stages")
        one_of_each_stage = {"observation": np.zeros_like(stages.task), "progress": stages.bits, "task": stages.task}
        self.row_index.rows_of(one_of_each_stage, add=True)  # so that the contexts have the stages' numbers
        try:
            deadly = TabularMDP.from_env(env).terminal[: self.row_index.block].copy()
        except NoTableError:
            deadly = np.zeros(self.row_index.block, bool)
        failure = "failure_reward" if env.has_wrapper_attr("failure_reward") else "hazard_reward"
        rewards = [float(env.get_wrapper_attr(name)) for name in ("step_reward", "success_reward", failure)]
        self.task_structure = stages.next_context, stages.finished, deadly, *rewards
