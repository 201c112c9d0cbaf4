"""CQ-L with a task command that spells out the sequence, which Singh (1992, Section 6) leaves untried."""

import numpy as np

from baselines.algorithms.cql.cq_learning import CQLearning, CQRule
from baselines.algorithms.reward_machines.parts.told_tasks import number_contexts_as_stages
from baselines.rules import Given, InitialValue, Stages, unchecked
from compose_envs import _checks

MAX_STAGES = 3_000


@unchecked
class SpelledRule(CQRule):
    gate_init = InitialValue(0.0)
    shared_features = Given()  # how many each two contexts have in common

    def move_gate(self, row: int) -> None:
        """A gradient step on a linear gate's weights moves each context's logits once for every shared feature."""
        context, _ = self.split(row)
        for other in range(len(self.shared_features)):
            rate = self.gate_rate * self.shared_features[context, other]
            for module in range(len(self.prior)):
                self.logits[other, 0, module] += rate * (self.posterior[module] - self.prior[module])


def _commands(stages: Stages) -> list[list[str]]:
    """Return the goals of each task, in order."""
    roots = stages.task_set.roots
    is_sequence = [all(node.is_a(">") or not node.parts for node in root.walk()) for root in roots]
    if len(roots) < stages.n_tasks or not all(is_sequence):
        raise ValueError('SpelledCQLearning needs tasks that are plain sequences, such as "A > B > C".')
    return [[leaf.symbol for leaf in root.leaves()] for root in roots]


class SpelledCQLearning(CQLearning):
    """CQ-L whose gate reads the task as a list of goals. It takes `CQLearning`'s arguments, on sequences of goals.

    The gate is linear, with a feature for each (number of goals done, place in the command, goal in that place). It is
    told neither which place matters now, nor which module a goal's name stands for.
    """

    rule = SpelledRule

    def read_env(self) -> None:
        if self.gate_sees_position:
            raise ValueError("The gate of SpelledCQLearning reads the command, and cannot see position.")
        stages = number_contexts_as_stages(self)
        _checks.within_limit("stages for SpelledCQLearning", len(stages.contexts), MAX_STAGES)
        commands = _commands(stages)
        alike = np.array([[sum(map(str.__eq__, one, other)) for other in commands] for one in commands], float)
        n_done = stages.bits.sum(axis=1)
        self.shared_features = alike[np.ix_(stages.task, stages.task)] * (n_done[:, None] == n_done)
