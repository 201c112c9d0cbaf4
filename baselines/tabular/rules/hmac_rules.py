"""HMAC (Denis 2019, Chapter 2 and A.1.1), and HMAC+."""

from typing import NamedTuple

import numpy as np

from baselines.common.chaining import chain
from baselines.tabular.rules import choosing
from baselines.tabular.rules.choosing import NONE, Experience
from baselines.tabular.rules.q_rule import EPISODES, LAST_ACTION, LAST_ROW, PATH_LENGTH, QRule
from compose_envs.mdp.jit import inline, jit_methods
from compose_envs.mdp.macros import MacroSet


@inline
def _open_column(base: QRule, macro: int, floor: float, lowered: bool) -> None:
    """Allow a new macro everywhere. If `lowered`, make it the worst action there, and no better than `floor`."""
    for row in range(len(base.q)):
        base.masks.allowed[row, macro] = True
        if lowered:
            worst = floor
            for action in range(base.masks.n_primitives):
                worst = min(worst, base.q[row, action])
            base.q[row, macro] = worst
    base.masks.width[0] = max(base.masks.width[0], macro + 1)


@jit_methods
class ChainRule(NamedTuple):
    base: QRule
    macros: MacroSet
    last_return: np.ndarray  # the last decision's discounted reward, and its γ^duration
    floor: float
    chains_whole: bool
    seeds_values: bool
    chains_if_better: bool

    def act(self, row: int) -> int:
        return self.base.act(row)

    def greedy(self, row: int) -> int:
        return self.base.greedy(row)

    def learn(self, experience: Experience) -> None:
        base = self.base
        first, row = base.memory[LAST_ACTION], base.memory[LAST_ROW]
        reward, discount = choosing.discounted(experience, base.gamma)
        base.memory[LAST_ACTION], base.memory[LAST_ROW] = experience.action, experience.rows[0]
        base.learn(experience)
        if experience.success and first != NONE:
            self.chain_pair(row, first, experience, self.last_return[0] + self.last_return[1] * reward)
        self.last_return[0], self.last_return[1] = reward, discount

    def chain_pair(self, row: int, first: int, experience: Experience, seen: float) -> None:
        """Lines 15 to 21 of A.1.1. The pair began at `row`, and `seen` is its discounted return."""
        if self.chains_if_better and seen <= self.base.value(row):
            return
        ran = self.macros.lengths[experience.action] if self.chains_whole else experience.duration
        macro, is_new = chain(self.macros, first, experience.action, ran)
        if is_new:
            _open_column(self.base, macro, self.floor, self.seeds_values)
        if (
            macro != NONE
            and self.seeds_values
            and (is_new or (self.chains_if_better and seen > self.base.q[row, macro]))
        ):
            self.base.q[row, macro] = seen


class Path(NamedTuple):
    """The latest primitive steps of the episode, as a ring, and scratch space for erasing loops."""

    rows: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    kept: np.ndarray


class Recall(NamedTuple):
    """The latest few outcomes of each row and primitive, as rings. The next row of a termination is NONE."""

    next_rows: np.ndarray  # [row, action, k]
    rewards: np.ndarray
    visits: np.ndarray


@jit_methods
class ReplayChainRule(NamedTuple):
    """Replays each episode backwards, chains without loops, and evicts the macro that has been idle longest."""

    base: QRule
    macros: MacroSet
    path: Path
    recall: Recall
    last_used: np.ndarray
    floor: float
    replays: int

    def greedy(self, row: int) -> int:
        """Ties go to the longest action, which saves decisions."""
        base, choice = self.base, self.base.greedy(row)
        for macro in range(self.macros.n_primitives, base.masks.width[0]):
            tied = base.masks.allowed[row, macro] and base.q[row, macro] >= base.q[row, choice]
            if tied and self.macros.lengths[macro] > self.macros.lengths[choice]:
                choice = macro
        return choice

    def act(self, row: int) -> int:
        action, longest = self.base.act(row), self.greedy(row)
        is_macro = longest >= self.macros.n_primitives
        return longest if is_macro and self.base.q[row, action] == self.base.q[row, longest] else action

    def learn(self, experience: Experience) -> None:
        base, path = self.base, self.path
        first, began, length = base.memory[LAST_ACTION], base.memory[LAST_ROW], max(base.memory[PATH_LENGTH], 0)
        base.memory[LAST_ACTION], base.memory[LAST_ROW] = experience.action, length  # here, a place on the path
        for k in range(experience.duration):
            slot = (length + k) % len(path.rows)
            path.rows[slot], path.actions[slot] = experience.rows[k], experience.actions[k]
            path.rewards[slot] = experience.rewards[k]
            self.remember(experience, k)
        length = base.memory[PATH_LENGTH] = length + experience.duration
        self.last_used[experience.action] = base.memory[EPISODES]
        base.learn(experience)
        if experience.terminated or experience.truncated:
            for _ in range(self.replays):
                for k in range(length - 1, max(length - len(path.rows), 0) - 1, -1):
                    self.replay(path.rows[k % len(path.rows)])
        if experience.success and first != NONE and length - began <= len(path.kept):
            self.chain_path(began, length, first, experience.action)

    def remember(self, experience: Experience, k: int) -> None:
        recall, row, action = self.recall, experience.rows[k], experience.actions[k]
        slot = recall.visits[row, action] % recall.next_rows.shape[2]
        recall.next_rows[row, action, slot] = NONE if choosing.ends_at(experience, k) else experience.rows[k + 1]
        recall.rewards[row, action, slot] = experience.rewards[k]
        recall.visits[row, action] += 1

    def primitive_value(self, row: int) -> float:
        return choosing.best_value(self.base.q[row], self.base.masks.allowed[row], self.macros.n_primitives)

    def replay(self, row: int) -> None:
        """Set each primitive that has been tried to its mean backup. No macro can be worth more than the best."""
        base, recall = self.base, self.recall
        for action in range(self.macros.n_primitives):
            count, mean = min(recall.visits[row, action], recall.next_rows.shape[2]), 0.0
            for slot in range(count):
                after = recall.next_rows[row, action, slot]
                target = recall.rewards[row, action, slot] + (
                    0.0 if after == NONE else base.gamma * self.primitive_value(after)
                )
                mean += (target - mean) / (slot + 1)  # exact where every outcome is the same
            if count:
                base.q[row, action] = mean
        best = self.primitive_value(row)
        for macro in range(self.macros.n_primitives, self.macros.filled[0]):
            base.q[row, macro] = min(base.q[row, macro], best)

    def erase_loops(self, began: int, length: int) -> int:
        """Put the slots of a loop-free path into `kept`, and return how many there are."""
        path, size = self.path, 0
        for k in range(began, length):
            slot = k % len(path.rows)
            for earlier in range(size):
                if path.rows[path.kept[earlier]] == path.rows[slot]:
                    size = earlier
                    break
            path.kept[size] = slot
            size += 1
        return size

    def chain_path(self, began: int, length: int, first: int, second: int) -> None:
        """Chain the last two decisions if they matched the best value there. The macro gets no more than that."""
        base, macros, path = self.base, self.macros, self.path
        size, seen = self.erase_loops(began, length), 0.0
        for k in range(size - 1, -1, -1):
            seen = path.rewards[path.kept[k]] + base.gamma * seen
        row = path.rows[path.kept[0]]
        best = base.value(row)
        if size < 2 or size > macros.steps.shape[1] or seen < best - 1e-9 or len(macros.lengths) == macros.n_primitives:
            return
        macro = self.find(size)
        if macro == NONE:
            macro = self.free_slot()
            for k in range(max(size, macros.lengths[macro])):
                macros.steps[macro, k] = path.actions[path.kept[k]] if k < size else 0
            whole = size == length - began and macro != first and macro != second
            macros.lengths[macro], self.last_used[macro] = size, base.memory[EPISODES]
            macros.parents[macro, 0], macros.parents[macro, 1] = (first, second) if whole else (NONE, NONE)
            _open_column(base, macro, self.floor, True)
            base.q[row, macro] = base.value(row)  # `best` may have been the value of the macro that has just left
        elif base.q[row, macro] <= self.floor:  # not yet tried from here
            base.q[row, macro] = best

    def find(self, size: int) -> int:
        for macro in range(self.macros.n_primitives, self.macros.filled[0]):
            same = self.macros.lengths[macro] == size
            for k in range(size if same else 0):
                same &= self.macros.steps[macro, k] == self.path.actions[self.path.kept[k]]
            if same:
                return macro
        return NONE

    def free_slot(self) -> int:
        macros = self.macros
        if macros.filled[0] < len(macros.lengths):
            macros.filled[0] += 1
            return macros.filled[0] - 1
        idle = macros.n_primitives
        for macro in range(idle, len(macros.lengths)):
            if self.last_used[macro] < self.last_used[idle]:
                idle = macro
        for parents in macros.parents:
            if parents[0] == idle or parents[1] == idle:
                parents[0] = parents[1] = NONE
        return idle
