"""CRM: Q-learning with counterfactual experiences for reward machines (Toro Icarte et al. 2022)."""

from baselines.algorithms.flat_learners.q_learning import BasicQRule
from baselines.algorithms.reward_machines.parts.told_tasks import Imagined, ImaginingRule, MachineAgent
from baselines.rules import Experience, best_value, unchecked


@unchecked
class CounterfactualRule(ImaginingRule, BasicQRule):
    def learn_imagined(self, step: Imagined, experience: Experience) -> None:
        target = step.reward
        if not step.ends:
            next_values = self.q[self.machines.row(step.following, step.y)]
            target += self.gamma * best_value(next_values, self.mask(experience.next_row))
        self.move_toward(self.machines.row(step.context, step.x), experience.action, target)


class CounterfactualQLearning(MachineAgent):
    """Learns from each step at every stage of every task. It is told the tasks, which may be any reward machines.

    It needs a composite env with the augmented state, or `CompositeTask` over Discrete observations. `q_init` and
    `ties` are as in `QLearning`.

    :param shaping: add automatic reward shaping, as `ShapedQLearning` does.
    """

    rule = CounterfactualRule
