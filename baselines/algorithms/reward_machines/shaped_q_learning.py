"""Q-learning with automatic reward shaping from a reward machine (Toro Icarte et al. 2022)."""

from baselines.algorithms.flat_learners.q_learning import PlainQRule, QLearning
from baselines.algorithms.reward_machines.told_tasks import Machines, tell_tasks
from baselines.rules import Experience, Use, unchecked


@unchecked
class ShapedRule(PlainQRule):
    machines = Use(Machines)

    def learn(self, experience: Experience) -> None:
        context, _ = self.machines.split(experience.row)
        following, _ = self.machines.split(experience.next_row)
        target = experience.reward + self.machines.shaping(context, following, experience.terminated, self.gamma)
        if not experience.terminated:
            target += self.gamma * self.value(experience.next_row)
        self.move_toward(experience.row, experience.action, target)


class ShapedQLearning(QLearning):
    """Q-learning on the rewards of the wrapper `RewardShaping`, but compiled. The env's own rewards stay as they are.

    It needs what `CounterfactualQLearning` needs, and takes `QLearning`'s arguments.
    """

    rule = ShapedRule
    needs_one_step_actions = True

    def read_env(self) -> None:
        tell_tasks(self)
