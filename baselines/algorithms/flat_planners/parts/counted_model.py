"""A model of the env, counted from experience, and the agent whose rule has one."""

import math

import numpy as np

from baselines.algorithms.flat_planners.parts.outcomes import OWN, SHARED, Move, OutcomeCounts
from baselines.rules import NONE, Experience, Given, Table, TabularAgent, Variable

# What is known of entering a row. An exit ends the episode in success, or leads to another context.
UNSEEN, PLAIN, SUCCEEDS, SWITCHES = range(4)
_SIGMAS, _SLACK = 4.0, 2.0  # by which a count may differ from what the shared layer expects


class Model(OutcomeCounts):
    """Where each move has led, and what happened on entering each row.

    Every step is counted in the layer `OWN`, which assumes nothing and lasts for one task. The layer `SHARED` lasts
    for ever, and has one move for each action at a *place*. That is a row or, if the agent shares moves, an observation
    in any context. It assumes that a move works alike in all contexts and tasks, and that exits belong to the row that
    is entered. A move is read from the shared layer until its own counts contradict that.
    """

    shares_moves = Given()
    n_observations = Given()

    is_own = Table("rows", "actions", dtype=bool)
    has_own_moves = Variable(False, bool)

    entries = Table("rows", dtype=np.int8)
    exit_rewards = Table("rows")
    switches_to = Table("rows", dtype=np.int32)
    first_switch_in = Table("rows", dtype=np.int32)  # for each row, a list of the entries that switch to it
    next_switch_in = Table("rows", dtype=np.int32)
    has_exit = Table("contexts", dtype=bool)

    row_visits = Table("rows", dtype=int)  # the steps that began there
    n_visited = Variable(0, int)
    task_steps = Variable(0, int)
    n_steps = Variable(0, int, lasts="always")
    n_plain_steps = Variable(0, int, lasts="always")  # those that were no exit, and ended no episode
    step_reward = Variable(0.0, lasts="always")  # their mean reward
    worst_reward = Variable(math.inf, lasts="always")  # these two are of the steps that ended no episode
    best_reward = Variable(-math.inf, lasts="always")
    best_final_reward = Variable(-math.inf, lasts="always")
    best_failure_reward = Variable(-math.inf, lasts="always")
    has_seen_chance = Variable(False, bool, lasts="always")
    n_second_tries = Variable(0, int, lasts="always")
    n_surprises = Variable(0, int, lasts="always")  # second tries that did not go as the first had

    # Reading it

    def place_of(self, row: int) -> int:
        return row % self.n_observations if self.shares_moves else row

    def entered_row(self, row: int, next_row: int) -> int:
        """Return the row that a step entered, before any switch of context."""
        return row - self.place_of(row) + self.place_of(next_row)

    def own_move(self, row: int, action: int) -> Move:
        return Move(OWN, row * self.n_actions + action)

    def shared_move(self, row: int, action: int) -> Move:
        return Move(SHARED, self.place_of(row) * self.n_actions + action)

    def move(self, row: int, action: int) -> Move:
        """Return the counts to believe."""
        if self.has_own_moves and self.is_own[row, action]:
            return self.own_move(row, action)
        return self.shared_move(row, action)

    def work_for(self, row: int, action: int) -> int:
        """Return what it takes to examine a move: a unit for the move, and one for each of its outcomes."""
        move = self.move(row, action)
        return 1 + self.n_outcomes[move.pair, move.layer]

    def successor(self, row: int, move: Move, slot: int) -> int:
        """Return the row that an outcome enters, when the move is made at `row`."""
        first_row = row - self.place_of(row) if move.layer == SHARED else 0
        return first_row + self.successors[move.layer, slot]

    def outcome(self, row: int, move: Move, slot: int) -> tuple[int, float, int]:
        """Return the next row, or NONE if the episode ends, the mean reward, and the count."""
        layer, entered = move.layer, self.successor(row, move, slot)
        reward, count = self.mean_rewards[layer, slot], self.counts[layer, slot]
        if self.is_ending[layer, slot]:
            return NONE, reward, count
        if layer == OWN or self.entries[entered] <= PLAIN:
            return entered, reward, count
        next_row = NONE if self.entries[entered] == SUCCEEDS else self.switches_to[entered]
        return next_row, self.exit_rewards[entered], count

    def first_successor(self, row: int, action: int) -> int:
        """Return the row that a move entered on its first try, or NONE."""
        move = self.move(row, action)
        return self.successor(row, move, self.first_slots[move.pair, move.layer]) if self.tries_of(move) else NONE

    def chance_of(self, row: int, action: int, next_row: int) -> float:
        move = self.move(row, action)
        slot = self.find(move, self.place_of(next_row) if move.layer == SHARED else next_row, False)
        return 0.0 if slot == NONE else self.counts[move.layer, slot] / self.tries_of(move)

    def may_be_exit(self, row: int, move: Move, slot: int) -> bool:
        """Say whether an outcome is borrowed, and leads to a row that has not been entered in this task."""
        return move.layer == SHARED and self.entries[self.successor(row, move, slot)] == UNSEEN

    def knows_way(self, start: int, end: int) -> bool:
        """Say whether some string of outcomes leads from one row to another, through rows visited in this task."""
        is_reached = np.zeros(len(self.row_visits), np.bool_)
        is_reached[start] = True
        rows = [start]
        while len(rows) and not is_reached[end]:
            row = rows.pop()
            for action in range(self.n_actions):
                move = self.move(row, action)
                for slot in self.slots(move):
                    next_row, _, _ = self.outcome(row, move, slot)
                    if next_row != NONE and self.row_visits[next_row] and not is_reached[next_row]:
                        is_reached[next_row] = True
                        rows.append(next_row)
        return is_reached[end]

    def knows_exit(self, row: int) -> bool:
        """Say whether a step has succeeded in this row's context, or has left it."""
        return self.has_exit[row // self.n_observations]

    def noise(self) -> float:
        """Return the chance that a move's second try goes otherwise than its first. It is never quite 0 or 1."""
        prior = 0.5 if self.has_seen_chance else 1e-4
        return (self.n_surprises + prior) / (self.n_second_tries + 1)

    def shows_moved_goal(self, experience: Experience) -> bool:
        """Say whether entering a row had succeeded and no longer does, or the reverse."""
        if experience.terminated and not experience.success:
            return False
        entry = self.entries[self.entered_row(experience.row, experience.next_row)]
        return entry != UNSEEN and (entry == SUCCEEDS) != experience.success

    # Counting a step

    def add_step(self, experience: Experience) -> bool:
        """Return whether its move has a new outcome."""
        row, action = experience.row, experience.action
        is_second_try = self.tries_of(self.move(row, action)) == 1
        self.add_totals(experience)
        self.add_entry(experience)
        own_count = self.add_to_own(experience)
        if self.has_own_moves and self.is_own[row, action]:
            is_new = own_count == 1
        else:
            is_new = self.add_to_shared(experience, own_count)
        has_chance = self.has_chance(self.move(row, action))
        self.has_seen_chance |= has_chance
        if is_second_try:
            self.n_second_tries += 1
            self.n_surprises += has_chance
        return is_new

    def entry_of(self, experience: Experience) -> int:
        """Return what the step shows of the row that it entered. A failure belongs to the move, and shows nothing."""
        if experience.terminated:
            return SUCCEEDS if experience.success else UNSEEN
        return PLAIN if self.entered_row(experience.row, experience.next_row) == experience.next_row else SWITCHES

    def add_totals(self, experience: Experience) -> None:
        row, reward = experience.row, experience.reward
        self.n_steps += 1
        self.task_steps += 1
        self.n_visited += self.row_visits[row] == 0
        self.row_visits[row] += 1
        if experience.terminated:
            self.best_final_reward = max(self.best_final_reward, reward)
            if not experience.success:
                self.best_failure_reward = max(self.best_failure_reward, reward)
        else:
            self.worst_reward = min(self.worst_reward, reward)
            self.best_reward = max(self.best_reward, reward)
        if self.entry_of(experience) == PLAIN:
            self.n_plain_steps += 1
            if reward != self.step_reward:
                self.step_reward += (reward - self.step_reward) / self.n_plain_steps

    def add_entry(self, experience: Experience) -> None:
        """The first step into a row decides what its entry is."""
        next_row, context = experience.next_row, experience.row // self.n_observations
        if not self.has_exit[context]:
            has_left = not experience.terminated and next_row // self.n_observations != context
            self.has_exit[context] = experience.success or has_left
        entered = self.entered_row(experience.row, next_row)
        if self.entries[entered] != UNSEEN:
            return
        self.entries[entered] = self.entry_of(experience)
        self.exit_rewards[entered] = experience.reward
        if self.entries[entered] == SWITCHES:
            self.switches_to[entered] = next_row
            self.next_switch_in[entered] = self.first_switch_in[next_row]
            self.first_switch_in[next_row] = entered + 1

    def add_to_own(self, experience: Experience) -> int:
        """Return how often the move has now had this outcome."""
        move = self.own_move(experience.row, experience.action)
        slot = self.find(move, experience.next_row, experience.terminated)
        if slot == NONE:
            slot = self.add_outcome(move, experience.next_row, experience.terminated, experience.reward)
        self.count(move, slot, experience.reward)
        return self.counts[OWN, slot]

    def add_to_shared(self, experience: Experience, own_count: int) -> bool:
        """A step that contradicts the shared layer makes its move `is_own` instead. Return whether either is new."""
        row, action, entry = experience.row, experience.action, self.entry_of(experience)
        move, place = self.shared_move(row, action), self.place_of(experience.next_row)
        is_failure = entry == UNSEEN
        slot = self.find(move, place, is_failure)
        is_new = slot == NONE
        if is_new:
            fits = self.find(move, place, not is_failure) == NONE
        else:
            fits = self.has_usual_count(move, slot, own_count, self.tries_of(self.own_move(row, action)))
            fits &= entry > PLAIN or experience.reward == self.mean_rewards[SHARED, slot]
        if not (fits and self.fits_entry(experience, entry)):
            self.is_own[row, action] = self.has_own_moves = True
            return True
        if is_new:
            slot = self.add_outcome(move, place, is_failure, self.step_reward if entry > PLAIN else experience.reward)
        self.count(move, slot, self.mean_rewards[SHARED, slot])
        return is_new

    def fits_entry(self, experience: Experience, entry: int) -> bool:
        """Say whether the step went as the first one into its row did."""
        entered = self.entered_row(experience.row, experience.next_row)
        if entry <= PLAIN:
            return entry == UNSEEN or self.entries[entered] == PLAIN
        if self.n_plain_steps == 0:  # nothing says what the move would pay if it were no exit
            return False
        leads_alike = entry == SUCCEEDS or self.switches_to[entered] == experience.next_row
        return self.entries[entered] == entry and leads_alike and self.exit_rewards[entered] == experience.reward

    def has_usual_count(self, move: Move, slot: int, own_count: int, own_tries: int) -> bool:
        """Say whether an outcome has been about as frequent in this context and task as in all of them."""
        if self.counts[SHARED, slot] == self.tries_of(move):
            return True
        chance = self.counts[SHARED, slot] / self.tries_of(move)
        deviation = math.sqrt(own_tries * chance * (1 - chance))
        return abs(own_count - own_tries * chance) <= _SIGMAS * deviation + _SLACK

    def forget_goal(self) -> None:
        """Keep only the shared layer."""
        self.clear(OWN)
        self.is_own[:] = self.has_own_moves = False
        self.entries[:] = UNSEEN
        self.first_switch_in[:] = 0
        self.has_exit[:] = False
        self.row_visits[:] = 0
        self.n_visited = self.task_steps = 0


class ModelAgent(TabularAgent):
    """An agent whose rule uses a `Model`."""

    needs_one_step_actions = True

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.fixed_settings and "tables" in vars(self) and value != getattr(self, name):
            raise AttributeError(f"{name} cannot change, since the model has been laid out for it. Make a new agent.")
        super().__setattr__(name, value)

    @property
    def shares_moves(self) -> bool:
        return False

    @property
    def n_observations(self) -> int:
        """Return the number of rows that one stage of a task has."""
        return self.row_index.block
