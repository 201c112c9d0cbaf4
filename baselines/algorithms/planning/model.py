"""A model of the env, counted from experience."""

import numpy as np

from baselines.rules import NONE, Experience, Given, Parameter, Part, Table, Variable

# What is known of entering a row. An exit ends the episode in success, or leads to another context.
UNSEEN, PLAIN, SUCCEEDS, SWITCHES = range(4)
_GOES_ON, _SUCCESS, _FAILURE = range(3)
MAX_OUTCOMES = 127


class Model(Part):
    """Where each move has led, and what happened on entering each row.

    A move is an action at a *place*. That is a row or, with `share_moves`, an observation in any context. A *pair*
    numbers a move, and each of its outcomes has a *slot*. The moves last for ever, and the entries for one task.

    Linked lists count from 1, so that 0 ends them and the large tables can start as zeros, which take no memory.
    """

    share_moves = Parameter(False)
    watch_goal = Parameter(True)
    max_outcomes = Parameter(8, 1, MAX_OUTCOMES)

    n_actions = Given()
    n_observations = Given()

    tries = Table("pairs", dtype=int, lasts="always")
    n_outcomes = Table("pairs", dtype=np.int8, lasts="always")
    successors = Table("pairs", "max_outcomes", dtype=np.int32, lasts="always")
    counts = Table("pairs", "max_outcomes", dtype=np.int32, lasts="always")
    rewards = Table("pairs", "max_outcomes", dtype=np.float32, lasts="always")
    endings = Table("pairs", "max_outcomes", dtype=np.int8, lasts="always")
    first_way_in = Table("rows", dtype=np.int32, lasts="always")  # for each place, a list of the slots that lead there
    next_way_in = Table("pairs", "max_outcomes", dtype=np.int32, lasts="always")

    entries = Table("rows", dtype=np.int8)
    exit_rewards = Table("rows")
    switches_to = Table("rows", dtype=np.int32)
    first_switch_in = Table("rows", dtype=np.int32)  # for each row, a list of the entries that switch to it
    next_switch_in = Table("rows", dtype=np.int32)

    goal_moves = Variable(False, bool, lasts="always")  # from then on, success belongs to an entry, and not to a move
    step_reward = Variable(0.0, lasts="always")  # the mean over the steps that were no exit and no failure
    n_plain_steps = Variable(0, int, lasts="always")
    has_chance = Variable(False, bool, lasts="always")  # some move has had two outcomes
    n_second_tries = Variable(0, int, lasts="always")
    n_surprises = Variable(0, int, lasts="always")  # second tries that did not end as the first had

    def place_of(self, row: int) -> int:
        return row % self.n_observations if self.share_moves else row

    def pair_of(self, row: int, action: int) -> int:
        return self.place_of(row) * self.n_actions + action

    def entered_row(self, row: int, next_row: int) -> int:
        """The row that a step entered, before any switch of context."""
        return row - self.place_of(row) + self.place_of(next_row)

    def outcome(self, first_row: int, pair: int, slot: int) -> tuple[int, float]:
        """The next row, or NONE if the episode ends, and the reward. `first_row` is the context's row for place 0."""
        entered = first_row + self.successors[pair, slot]
        if self.endings[pair, slot] != _GOES_ON:
            return NONE, float(self.rewards[pair, slot])
        if self.entries[entered] <= PLAIN:
            return entered, float(self.rewards[pair, slot])
        return (NONE if self.entries[entered] == SUCCEEDS else self.switches_to[entered]), self.exit_rewards[entered]

    def mean_reward(self, pair: int) -> float:
        """Of a move that has been tried, without what an exit pays."""
        total = 0.0
        for slot in range(self.n_outcomes[pair]):
            total += float(self.counts[pair, slot]) * float(self.rewards[pair, slot])
        return total / self.tries[pair]

    def first_successor(self, row: int, action: int) -> int:
        """The place to which a move led on its first try, or NONE."""
        pair = self.pair_of(row, action)
        return self.successors[pair, 0] if self.tries[pair] else NONE

    def chance_of(self, row: int, action: int, next_row: int) -> float:
        pair = self.pair_of(row, action)
        for slot in range(self.n_outcomes[pair]):
            if self.successors[pair, slot] == self.place_of(next_row):
                return self.counts[pair, slot] / self.tries[pair]
        return 0.0

    def way_in(self, link: int) -> tuple[int, int, int]:
        """The place and the action of an item in a list of ways in, and the next item."""
        pair, slot = divmod(link - 1, self.max_outcomes)
        place, action = divmod(pair, self.n_actions)
        return place, action, self.next_way_in[pair, slot]

    def noise(self) -> float:
        """The chance that a move's second try ends otherwise than its first. It is never quite 0 or 1."""
        prior = 0.5 if self.has_chance else 1e-4
        return (self.n_surprises + prior) / (self.n_second_tries + 1)

    def slot_with(self, experience: Experience, ending: int) -> int:
        """Of the step's successor with this ending, or NONE if the move has not had that outcome."""
        pair, successor = self.pair_of(experience.row, experience.action), self.place_of(experience.next_row)
        for slot in range(self.n_outcomes[pair]):
            if self.successors[pair, slot] == successor and self.endings[pair, slot] == ending:
                return slot
        return NONE

    def ending_of(self, experience: Experience) -> int:
        """Of the move. An ending that belongs to an entry is not the move's."""
        if not experience.terminated or self.is_exit(experience):
            return _GOES_ON
        return _SUCCESS if experience.success else _FAILURE

    def shows_moved_goal(self, experience: Experience) -> bool:
        """Whether a step that had succeeded no longer does, or the reverse."""
        if not self.watch_goal or (experience.terminated and not experience.success):
            return False
        if self.share_moves or self.goal_moves:
            entry = self.entries[self.entered_row(experience.row, experience.next_row)]
            return entry != UNSEEN and (entry == SUCCEEDS) != experience.success
        return self.slot_with(experience, _GOES_ON if experience.success else _SUCCESS) != NONE

    def forget_goal(self) -> None:
        self.entries[:] = UNSEEN
        self.first_switch_in[:] = 0
        if not self.goal_moves:
            self.goal_moves = True
            for pair in np.flatnonzero(self.tries):
                for slot in range(self.n_outcomes[pair]):
                    if self.endings[pair, slot] == _SUCCESS:
                        self.endings[pair, slot], self.rewards[pair, slot] = _GOES_ON, self.step_reward

    def is_exit(self, experience: Experience) -> bool:
        if experience.terminated:
            return experience.success and (self.share_moves or self.goal_moves)
        return self.entered_row(experience.row, experience.next_row) != experience.next_row

    def add_entry(self, experience: Experience) -> bool:
        """Returns whether it is an exit that was not known."""
        entered, next_row = self.entered_row(experience.row, experience.next_row), experience.next_row
        if self.entries[entered] > PLAIN:
            return False
        if not self.is_exit(experience):
            self.entries[entered] = self.entries[entered] if experience.terminated else PLAIN
            return False
        self.exit_rewards[entered] = experience.reward
        if experience.terminated:
            self.entries[entered] = SUCCEEDS
        else:
            self.entries[entered], self.switches_to[entered] = SWITCHES, next_row
            self.next_switch_in[entered], self.first_switch_in[next_row] = self.first_switch_in[next_row], entered + 1
        return True

    def add_move(self, experience: Experience) -> bool:
        """Returns whether its outcome is new. One that finds no free slot is not counted."""
        pair, ending = self.pair_of(experience.row, experience.action), self.ending_of(experience)
        slot = self.slot_with(experience, ending)
        is_new, is_exit = slot == NONE, self.is_exit(experience)
        if is_new and self.n_outcomes[pair] == self.max_outcomes:
            return False
        if is_new:
            slot = self.add_outcome(pair, self.place_of(experience.next_row), ending)
        if self.tries[pair] == 1:
            self.n_second_tries += 1
            self.n_surprises += is_new
        if not (is_exit or experience.terminated):
            self.n_plain_steps += 1
            self.step_reward += (experience.reward - self.step_reward) / self.n_plain_steps
        self.tries[pair] += 1
        self.counts[pair, slot] += 1
        error = (self.step_reward if is_exit else experience.reward) - float(self.rewards[pair, slot])
        self.rewards[pair, slot] = float(self.rewards[pair, slot]) + error / float(self.counts[pair, slot])
        return is_new

    def add_outcome(self, pair: int, successor: int, ending: int) -> int:
        slot = int(self.n_outcomes[pair])
        self.n_outcomes[pair] += 1
        self.has_chance = self.has_chance or slot > 0
        self.successors[pair, slot], self.endings[pair, slot] = successor, ending
        self.next_way_in[pair, slot] = self.first_way_in[successor]
        self.first_way_in[successor] = pair * self.max_outcomes + slot + 1
        return slot
