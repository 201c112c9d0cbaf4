"""CRM: Q-learning with counterfactual experiences for reward machines (Toro Icarte et al. 2022)."""

import numpy as np

from baselines.algorithms.flat_learners.q_learning import PlainQRule, QLearning
from baselines.algorithms.reward_machines.told_tasks import Machines, tell_tasks
from baselines.rules import Experience, Parameter, Use, best_value, unchecked


@unchecked
class CounterfactualRule(PlainQRule):
    shaping = Parameter(False)
    machines = Use(Machines)

    def learn(self, experience: Experience) -> None:
        machines = self.machines
        _, x = machines.split(experience.row)
        _, y = machines.split(experience.next_row)
        worlds_part = machines.worlds_part(experience)
        for context in range(len(machines.is_over)):
            if machines.is_over[context]:
                continue
            following, target, ends = machines.imagine(self, context, worlds_part)
            if not ends:
                target += self.gamma * best_value(self.q[machines.row(following, y)], self.mask(experience.next_row))
            self.move_toward(machines.row(context, x), experience.action, target)


class CounterfactualQLearning(QLearning):
    """Learns from each step at every stage of every task. It is told the tasks, which may be any reward machines.

    It needs a composite env with the augmented state, or `CompositeTask` over Discrete observations. It takes
    `QLearning`'s arguments.

    :param shaping: add automatic reward shaping, as `ShapedQLearning` does.
    """

    rule = CounterfactualRule
    needs_one_step_actions = True

    def read_env(self) -> None:
        tell_tasks(self)

    def check_stored(self) -> None:
        """Files from before reward machines have one tuple, `task_structure`, in which each observation is a label."""
        if "task_structure" not in vars(self):
            return
        structure = self.__dict__.pop("task_structure")
        self.successors, self.is_over, self.is_deadly, step_reward, success_reward, self.failure_reward = structure
        self.stage_rewards = step_reward + success_reward * self.is_over[self.successors]
        self.label_of = np.arange(len(self.is_deadly))
        self.potentials, self.keeps_reward = np.zeros(len(self.is_over)), False
