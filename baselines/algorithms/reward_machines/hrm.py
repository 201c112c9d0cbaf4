"""HRM: hierarchical reinforcement learning for reward machines (Toro Icarte et al. 2022).

x is the observation before a step, and y the one after.
"""

import numpy as np

from baselines.algorithms.reward_machines.parts.told_tasks import Imagined, ImaginingRule, MachineAgent
from baselines.rules import (
    NONE,
    Experience,
    Given,
    InitialValue,
    Parameter,
    Stages,
    Table,
    Variable,
    best_value,
    epsilon_greedy,
    first_best,
    unchecked,
)


@unchecked
class HRMRule(ImaginingRule):
    learning_rate = Parameter(0.5, 0, 1)
    gamma = Parameter(0.9, 0, 1)
    epsilon = Parameter(0.1, 0, 1)
    q_init = InitialValue(2.0)
    controller_rate = Parameter(0.1, 0, 1)
    bonus = Parameter(1.0)
    penalty = Parameter(0.0, 0)

    first_option = Given()  # the options of a context run from its entry up to the next
    option_done = Given()  # as [context, label]: the option whose edge such a step takes, or NONE

    options = Table("n_options", "observations", "actions", initial="q_init")
    controller = Table("observations", "n_options", initial="q_init")
    every_option = Table("n_options", dtype=bool, initial=True)  # the controller's mask

    option = Variable(NONE, int, lasts="episode")  # the one that is running
    option_start = Variable(NONE, int, lasts="episode")
    option_return = Variable(0.0, lasts="episode")
    option_discount = Variable(1.0, lasts="episode")

    def choices(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the controller's values for the options of a row's context, and their mask."""
        context, x = self.machines.split(row)
        first, end = self.first_option[context], self.first_option[context + 1]
        return self.controller[x, first:end], self.every_option[first:end]

    def best_option(self, row: int) -> int:
        context, _ = self.machines.split(row)
        values, mask = self.choices(row)
        return self.first_option[context] + first_best(values, mask)

    def act(self, row: int) -> int:
        context, x = self.machines.split(row)
        if self.option == NONE:
            values, mask = self.choices(row)
            self.option = self.first_option[context] + epsilon_greedy(values, mask, self.epsilon, self.random)
            self.option_start, self.option_return, self.option_discount = x, 0.0, 1.0
        return epsilon_greedy(self.options[self.option, x], self.mask(row), self.epsilon, self.random)

    def greedy(self, row: int) -> int:
        """An option runs until its context is left."""
        context, x = self.machines.split(row)
        if not self.first_option[context] <= self.option < self.first_option[context + 1]:
            self.option = self.best_option(row)
        return first_best(self.options[self.option, x], self.mask(row))

    def action_values(self, row: int) -> np.ndarray:
        _, x = self.machines.split(row)
        return self.options[self.best_option(row), x]

    def learn(self, experience: Experience) -> None:
        ImaginingRule.learn(self, experience)
        self.learn_controller(experience)

    def learn_imagined(self, step: Imagined, experience: Experience) -> None:
        """Every option learns from every step, as if the machine had been in the state that its edge leaves."""
        done = self.option_done[step.context, self.machines.label_of[step.y]]
        for option in range(self.first_option[step.context], self.first_option[step.context + 1]):
            target = step.reward
            if option == done:
                target += self.bonus
            elif step.ends or done != NONE:
                target -= self.penalty
            else:
                target += self.gamma * best_value(self.options[option, step.y], self.mask(experience.next_row))
            error = target - self.options[option, step.x, experience.action]
            self.options[option, step.x, experience.action] += self.learning_rate * error

    def learn_controller(self, experience: Experience) -> None:
        """Apply SMDP Q-learning, once the running option has ended."""
        context, _ = self.machines.split(experience.row)
        following, y = self.machines.split(experience.next_row)
        reward = experience.reward
        if self.shaping:
            reward += self.machines.shaping(context, following, experience.terminated, self.gamma)
        self.option_return += self.option_discount * reward
        self.option_discount *= self.gamma
        takes_an_edge = self.option_done[context, self.machines.label_of[y]] != NONE
        if not (takes_an_edge or experience.terminated or experience.truncated):
            return
        target = self.option_return
        if not experience.terminated:
            values, mask = self.choices(experience.next_row)
            target += self.option_discount * best_value(values, mask)
        error = target - self.controller[self.option_start, self.option]
        self.controller[self.option_start, self.option] += self.controller_rate * error
        self.option = NONE


def options_for_edges(stages: Stages, rewards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rule's `first_option` and `option_done`.

    There is an option for each context that a step can lead to, unless the task fails there. A loop has one only if it
    pays more than waiting does, as in `forever(A)`. A context without any gets one, which just collects rewards.
    """
    first_option, option_done = [0], np.full(stages.successors.shape, NONE)
    for context, (following, pays) in enumerate(zip(stages.successors, rewards, strict=True)):
        stays = following == context
        is_edge = (~stays | (pays > pays[stays].min(initial=np.inf))) & ~stages.failed[following]
        targets, numbers = np.unique(following[is_edge], return_inverse=True)
        option_done[context, is_edge] = first_option[-1] + numbers
        first_option.append(first_option[-1] + max(len(targets), 1))
    return np.array(first_option), option_done


class HRM(MachineAgent):
    """An option for each edge of the tasks' machines, and a controller that chooses among them.

    Each option heads for its own edge, whatever comes after. So HRM learns fast, but its paths may not be the shortest.
    It needs what `CounterfactualQLearning` needs. The defaults are the published ones, for tasks whose steps are free.

    :param learning_rate: the options'. `controller_rate` is the controller's.
    :param bonus: what an option gets for taking its own edge. It loses `penalty` for taking another.
    :param shaping: add automatic reward shaping, as `ShapedQLearning` does.
    """

    rule = HRMRule
    search_space = MachineAgent.search_space | {"controller_rate": [0.02, 0.05, 0.1, 0.2, 0.5, 1.0]}

    def read_env(self) -> None:
        super().read_env()
        stages = self.gym_env().get_wrapper_attr("stages")
        self.first_option, self.option_done = options_for_edges(stages, self.stage_rewards)
        self.n_options = int(self.first_option[-1])

    @property
    def q_table(self) -> np.ndarray:
        """Return the live values of the options, `[option, observation, action]`."""
        return self.tables.arrays["options"]
