"""Q-learning with automatic reward shaping from a reward machine (Toro Icarte et al. 2022)."""

from baselines.algorithms.flat_learners.q_learning import BasicQRule
from baselines.algorithms.reward_machines.parts.told_tasks import MachineAgent, Machines
from baselines.rules import Experience, Use, unchecked


@unchecked
class ShapedRule(BasicQRule):
    machines = Use(Machines)

    def learn(self, experience: Experience) -> None:
        context, _ = self.machines.split(experience.row)
        following, _ = self.machines.split(experience.next_row)
        target = experience.reward + self.machines.shaping(context, following, experience.terminated, self.gamma)
        if not experience.terminated:
            target += self.gamma * self.value(experience.next_row)
        self.move_toward(experience.row, experience.action, target)


class ShapedQLearning(MachineAgent):
    """Q-learning on the rewards of the wrapper `RewardShaping`, but compiled. The env's own rewards stay as they are.

    It needs what `CounterfactualQLearning` needs. `q_init` and `ties` are as in `QLearning`.
    """

    rule = ShapedRule
