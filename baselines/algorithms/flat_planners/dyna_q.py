"""Dyna-Q (Sutton 1990), with a model that lasts from one goal to the next."""

import math

import numpy as np

from baselines.algorithms.flat_learners.q_learning import BasicQRule
from baselines.algorithms.flat_planners.parts.counted_model import Model, ModelAgent
from baselines.algorithms.flat_planners.parts.explorer import Explorer
from baselines.algorithms.flat_planners.parts.planning_budget import SWEEPING
from baselines.algorithms.flat_planners.parts.sample_model import OUTCOMES_KEPT, SampleModel
from baselines.rules import NONE, Choice, Experience, Parameter, Part, Table, Use, Variable, unchecked


class Counts(Part):
    """Expected updates on a model that counts every outcome, and the planners' exploration by those counts."""

    counted = Use(Model)
    explorer = Use(Explorer)
    work = Explorer.work
    is_listed = Table("rows", "actions", dtype=bool, lasts="always")

    def act(self, rule: "DynaRule", row: int) -> int:
        action = self.explorer.action(self.counted, self, row, 0.0)
        return BasicQRule.act(rule, row) if action == NONE else action

    def cost_of_trying(self, row: int, action: int) -> float:
        return math.inf if self.counted.tries_of(self.counted.move(row, action)) else 0.0

    def cost_of_entering(self, row: int) -> float:
        return math.inf if self.counted.knows_exit(row) else 0.0

    def learn(self, rule: "DynaRule", experience: Experience) -> None:
        row, action = experience.row, experience.action
        if not self.is_listed[row, action]:
            self.is_listed[row, action] = True
            rule.add_tried(row, action)
        is_new_outcome = self.counted.add_step(experience)
        self.explorer.follow(self.counted, experience, is_new_outcome)
        if self.explorer.is_review_due(self.counted):
            self.explorer.review(self.counted, rule.episodes)
        for _ in range(1 + rule.planning_steps):
            self.update(rule, row, action)
            if not self.work.can_afford(SWEEPING, self.counted.n_steps):
                break
            row, action = rule.draw_tried()

    def update(self, rule: "DynaRule", row: int, action: int) -> None:
        move = self.counted.move(row, action)
        if not self.counted.tries_of(move):  # the model has forgotten it with an earlier goal
            return
        total = 0.0
        for slot in self.counted.slots(move):
            next_row, reward, count = self.counted.outcome(row, move, slot)
            total += count * (reward if next_row == NONE else reward + rule.gamma * rule.value(next_row))
        self.work.spend(SWEEPING, self.counted.work_for(row, action))
        rule.move_toward(row, action, total / self.counted.tries_of(move))

    def is_full(self) -> bool:
        return self.counted.is_full()

    def new_task(self) -> None:
        self.counted.forget_goal()


class Samples(Part):
    """Q-learning on recent steps, for tasks that end on entering a goal. It explores only by ε and initial values."""

    samples = Use(SampleModel)
    goal = Variable(NONE, int)
    is_goal = Table("rows", dtype=bool, lasts="always")
    is_failure = Table("rows", dtype=bool, lasts="always")

    def act(self, rule: "DynaRule", row: int) -> int:
        return BasicQRule.act(rule, row)

    def learn(self, rule: "DynaRule", experience: Experience) -> None:
        BasicQRule.learn(rule, experience)
        self.add(rule, experience)
        if experience.success:
            self.goal = experience.next_row
        if self.goal != NONE:  # until then, planning would only erode optimism
            for _ in range(rule.planning_steps):
                self.plan(rule)

    def add(self, rule: "DynaRule", experience: Experience) -> None:
        row, action, next_row = experience.row, experience.action, experience.next_row
        if self.samples.n_outcomes(row, action) == 0:
            rule.add_tried(row, action)
        self.samples.add(row, action, experience.reward, next_row)
        if self.is_goal[next_row] != experience.success:
            self.pay_for_entering(rule, next_row, experience.reward)
        self.is_goal[next_row] = experience.success
        self.is_failure[next_row] = experience.terminated and not experience.success

    def pay_for_entering(self, rule: "DynaRule", state: int, reward: float) -> None:
        """A state has become the goal, or has ceased to be. Every way into it now pays what this one paid."""
        for pair in rule.tried[: rule.n_tried]:
            row, action = divmod(pair, rule.n_actions)
            for slot in range(self.samples.n_outcomes(row, action)):
                if self.samples.next_rows[row, action, slot] == state:
                    self.samples.rewards[row, action, slot] = reward

    def plan(self, rule: "DynaRule") -> None:
        """Apply Q-learning to one remembered step."""
        row, action = rule.draw_tried()
        slot = rule.random.integer(self.samples.n_outcomes(row, action))
        target, next_row = self.samples.outcome(row, action, slot)
        if not (self.is_goal[next_row] or self.is_failure[next_row]):
            target += rule.gamma * rule.value(next_row)
        rule.move_toward(row, action, target)

    def is_full(self) -> bool:
        return False

    def new_task(self) -> None:
        """The moves into the old goal are taken to pay what an ordinary move pays, until one is tried again."""
        next_rows, rewards = self.samples.next_rows, self.samples.rewards
        is_stored = np.arange(OUTCOMES_KEPT) < self.samples.visits[:, :, None]
        enters_goal = is_stored & self.is_goal[next_rows]
        ordinary_rewards = rewards[is_stored & ~enters_goal & ~self.is_failure[next_rows]]
        rewards[enters_goal] = np.median(ordinary_rewards) if len(ordinary_rewards) else 0.0
        self.is_goal[:] = False


@unchecked
class DynaRule(BasicQRule):
    learning_rate = 1.0
    gamma = 0.999
    planning_steps = Parameter(10, 0, 10_000)
    model = Choice({"counts": Counts, "samples": Samples})

    tried = Table("pairs", dtype=int, lasts="always")  # row * n_actions + action, in the order of their first tries
    n_tried = Variable(0, int, lasts="always")

    def act(self, row: int) -> int:
        return self.model.act(self, row)

    def learn(self, experience: Experience) -> None:
        self.model.learn(self, experience)

    def is_full(self) -> bool:
        return self.model.is_full()

    def new_task(self) -> None:
        self.model.new_task()

    def add_tried(self, row: int, action: int) -> None:
        self.tried[self.n_tried] = row * self.n_actions + action
        self.n_tried += 1

    def draw_tried(self) -> tuple[int, int]:
        return divmod(self.tried[self.random.integer(self.n_tried)], self.n_actions)


class DynaQ(ModelAgent):
    """Dyna-Q: after each real step, it updates the values of moves that it draws at random from a learnt model.

    It explores ε-greedily. `q_init` and `ties` are as in `QLearning`.

    :param planning_steps: updates from the model for each real step.
    :param model: with "counts" it has the model and the exploration of the planners, and tends to the optimal policy
        on any finite problem. "samples" is the textbook's method, which replays the last 16 outcomes of each move once
        it has found a goal. That suits only tasks that end on entering a goal, and where moves slip it needs a lower
        `learning_rate`.
    :param curiosity: as in `PrioritizedSweeping`, like `backups_per_step` and `max_backups`. They are for "counts".
    """

    rule = DynaRule
    search_space = ModelAgent.search_space | {"planning_steps": [5, 10, 20, 50]}
    fixed_settings = ("model",)

    def idle_arguments(self) -> dict[str, str]:
        for_counts = ["curiosity", "backups_per_step", "max_backups"] if self.model == "samples" else []
        return dict.fromkeys(for_counts, 'it is for model="counts"')

    @property
    def needs_flat_observations(self) -> bool:  # type: ignore[override]
        return self.model == "samples"
