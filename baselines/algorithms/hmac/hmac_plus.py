"""HMAC+: chaining with replay, loop erasure and eviction. See docs/hmac.md."""

from baselines.algorithms.flat_planners.parts.sample_model import ModelOfOneTask
from baselines.algorithms.hmac.parts.macro_agent import MacroAgent, MacroRule
from baselines.rules import NONE, Experience, Parameter, Table, Use, Variable, any_allowed, memoryless, unchecked

REMEMBERED_STEPS = 20_000
LONGEST_CHAINED_PATH = 2_000
UNTRIED = -1e12  # the value of a macro where it has never been taken


@unchecked
class HMACPlusRule(MacroRule):
    learning_rate = 0.5
    gamma = 1.0
    epsilon = 0.01
    intra = True
    option_init = UNTRIED
    replays = Parameter(1, 0, 20)

    model = Use(ModelOfOneTask)
    last_used = Table("actions", dtype=int)  # the episode in which each action was last taken

    # The path is the episode's latest primitive steps, as a ring.
    path_rows = Table(REMEMBERED_STEPS, dtype=int, lasts="always")
    path_actions = Table(REMEMBERED_STEPS, dtype=int, lasts="always")
    path_rewards = Table(REMEMBERED_STEPS, lasts="always")
    path_length = Variable(0, int, lasts="episode")
    last_start = Variable(NONE, int, lasts="episode")  # the path's length when the last decision began
    path_kept = Table(LONGEST_CHAINED_PATH, dtype=int, lasts="always")  # the slots that erasing loops leaves

    def random_action(self, row: int) -> int:
        return any_allowed(self.mask(row)[: self.n_primitives], self.random)

    @memoryless
    def greedy(self, row: int) -> int:
        """Ties go to the longest action, which saves decisions."""
        choice, lengths = MacroRule.greedy(self, row), self.macro_set.lengths
        for macro in range(self.n_primitives, self.mask_width):
            is_tied = self.allowed[row, macro] and self.q[row, macro] >= self.q[row, choice]
            if is_tied and lengths[macro] > lengths[choice]:
                choice = macro
        return choice

    def act(self, row: int) -> int:
        action = MacroRule.act(self, row)
        longest = self.greedy(row)
        is_macro = longest >= self.n_primitives
        return longest if is_macro and self.q[row, action] == self.q[row, longest] else action

    def learn(self, experience: Experience) -> None:
        start = self.path_length
        self.remember(experience)
        MacroRule.learn(self, experience)
        if experience.terminated or experience.truncated:
            for _ in range(self.replays):
                self.replay_backwards()
        is_short_enough = self.path_length - self.last_start <= LONGEST_CHAINED_PATH
        if experience.success and self.last_action != NONE and is_short_enough:
            self.chain_last_two(experience.action)
        self.last_action = experience.action
        self.last_start = start

    def remember(self, experience: Experience) -> None:
        self.last_used[experience.action] = self.episodes
        for k in range(experience.duration):
            self.model.add_step(experience, k)
            slot = self.path_length % REMEMBERED_STEPS
            self.path_rows[slot] = experience.rows[k]
            self.path_actions[slot] = experience.actions[k]
            self.path_rewards[slot] = experience.rewards[k]
            self.path_length += 1

    def replay_backwards(self) -> None:
        oldest = max(self.path_length - REMEMBERED_STEPS, 0)
        for step in range(self.path_length - 1, oldest - 1, -1):
            self.back_up(self.path_rows[step % REMEMBERED_STEPS])

    def back_up(self, row: int) -> None:
        """Set each primitive that has been tried to its mean backup. No macro can be worth more than the best."""
        for action in range(self.n_primitives):
            n_outcomes, mean = self.model.n_outcomes(row, action), 0.0
            for slot in range(n_outcomes):
                reward, next_row = self.model.outcome(row, action, slot)
                future = 0.0 if next_row == NONE else self.gamma * self.primitive_value(next_row)
                mean += (reward + future - mean) / (slot + 1)  # exact where every outcome is the same
            if n_outcomes:
                self.q[row, action] = mean
        best = self.primitive_value(row)
        for macro in range(self.n_primitives, self.macro_set.filled[0]):
            self.q[row, macro] = min(self.q[row, macro], best)

    def erase_loops(self) -> int:
        """Put the slots of the last two decisions, without loops, into `path_kept`. Return how many there are."""
        length = 0
        for step in range(self.last_start, self.path_length):
            slot = step % REMEMBERED_STEPS
            for earlier in range(length):
                if self.path_rows[self.path_kept[earlier]] == self.path_rows[slot]:
                    length = earlier
                    break
            self.path_kept[length] = slot
            length += 1
        return length

    def chain_last_two(self, second: int) -> None:
        """Chain the last two decisions if they matched the best value there. The macro gets no more than that."""
        length, path_return = self.erase_loops(), 0.0
        for k in range(length - 1, -1, -1):
            path_return = self.path_rewards[self.path_kept[k]] + self.gamma * path_return
        row = self.path_rows[self.path_kept[0]]
        best = self.value(row)
        fits = 2 <= length <= self.macro_set.steps.shape[1] and self.n_actions > self.n_primitives
        if not fits or path_return < best - 1e-9:
            return
        macro = self.find_macro(length)
        if macro == NONE:
            macro = self.add_macro(length, self.last_action, second)
            self.q[row, macro] = self.value(row)  # `best` may have been the value of the macro that has just left
        elif self.q[row, macro] <= UNTRIED:
            self.q[row, macro] = best

    def kept_action(self, k: int) -> int:
        return self.path_actions[self.path_kept[k]]

    def find_macro(self, length: int) -> int:
        """Return the macro that takes the kept path's actions, or NONE."""
        for macro in range(self.n_primitives, self.macro_set.filled[0]):
            if self.macro_set.lengths[macro] == length:
                n_same = 0
                while n_same < length and self.macro_set.steps[macro, n_same] == self.kept_action(n_same):
                    n_same += 1
                if n_same == length:
                    return macro
        return NONE

    def add_macro(self, length: int, first: int, second: int) -> int:
        macros, macro = self.macro_set, self.free_slot()
        for k in range(max(length, macros.lengths[macro])):
            macros.steps[macro, k] = self.kept_action(k) if k < length else 0
        macros.lengths[macro] = length
        has_parents = length == self.path_length - self.last_start and macro != first and macro != second
        macros.parents[macro, 0] = first if has_parents else NONE
        macros.parents[macro, 1] = second if has_parents else NONE
        self.last_used[macro] = self.episodes + 1  # newer than any that this episode took
        self.allow_everywhere(macro)
        self.make_worst_everywhere(macro, UNTRIED)
        return macro

    def free_slot(self) -> int:
        """Return an empty slot, or else that of the macro that has been idle longest."""
        macros = self.macro_set
        if macros.filled[0] < self.n_actions:
            macros.filled[0] += 1
            return macros.filled[0] - 1
        evicted = self.n_primitives
        for macro in range(self.n_primitives, self.n_actions):
            if self.last_used[macro] < self.last_used[evicted]:
                evicted = macro
        for parents in macros.parents:
            if parents[0] == evicted or parents[1] == evicted:
                parents[0] = parents[1] = NONE
        return evicted


class HMACPlus(MacroAgent):
    """HMAC that replays each episode backwards, erases loops from its macros and evicts idle ones.

    It learns from every primitive step, explores with primitives only, and prefers a macro only where it is as good
    as the best primitive. It takes `QLearning`'s arguments, and `HMAC`'s `capacity` and `max_length`.

    :param replays: backward passes over each episode's last 20,000 steps. At each state, a pass averages over the last
        16 outcomes of every primitive.
    """

    rule = HMACPlusRule
    search_space = MacroAgent.search_space | {"replays": [1, 2, 4]}
