"""When a move counts as unknown again. This is what makes exploration sound, and it never looks at a reward."""

from baselines.algorithms.flat_planners.parts.counted_model import Model
from baselines.rules import NONE, Experience, Parameter, Part, Table, Variable

_LEAST_NOISE = 0.1  # so that a world that has never surprised the agent is still tried again
_HEAD_START = 4  # tries that every move is credited with, which puts off the first round
_FADING_TRIES = 1000  # beyond these, tries grow only as the square root of the steps


class Quota(Part):
    """Gives every move an equal *allowance* of steps, which grows with the steps of the task.

    As in the algorithms E³ and R-max, a move is known once it has been tried often enough. Here that number follows the
    allowance, so every move that can be reached is tried without end, and the counted model tends to the true one.
    """

    curiosity = Parameter(0.5, 0, 1)

    efforts = Table("rows", "actions", dtype=int)  # the steps that its trials have taken, beyond the tries
    allowance = Variable(0.0)
    steps_per_try = Variable(1 / _LEAST_NOISE)
    last_trial = Table(2, dtype=int, initial=NONE, lasts="episode")  # a row and an action
    last_trial_time = Variable(0, int, lasts="episode")

    def review(self, model: Model) -> None:
        n_moves = max(model.n_visited, 1) * model.n_actions
        self.allowance = self.curiosity * model.task_steps / n_moves
        self.steps_per_try = 1 / max(model.noise(), _LEAST_NOISE)

    def is_due(self, model: Model, row: int, action: int) -> bool:
        """Say whether the move's allowance pays for one more try."""
        if self.allowance <= self.steps_per_try * _HEAD_START:
            return False
        tries = model.tries_of(model.own_move(row, action))
        charged_tries = _HEAD_START + tries * (1 + tries / _FADING_TRIES)
        return self.steps_per_try * charged_tries + self.efforts[row, action] < self.allowance

    def is_out_of_reach(self, model: Model, row: int, action: int) -> bool:
        """The model may promise a way that a time limit, or bad odds, keep the agent from walking."""
        return self.efforts[row, action] > self.allowance + model.n_visited

    def note_step(self, model: Model, row: int, trial_row: int, trial_action: int) -> None:
        """Charge a step on the way to a trial, or remember a trial that the allowance pays for."""
        if row != trial_row:
            self.efforts[trial_row, trial_action] += 1
        elif model.tries_of(model.move(row, trial_action)) == 0 or self.is_due(model, row, trial_action):
            self.last_trial[0], self.last_trial[1] = trial_row, trial_action
            self.last_trial_time = model.n_steps

    def end_episode(self, model: Model, last_step: Experience) -> None:
        """A trial after which there was no way back, as from a trap, is charged the wait for the time limit."""
        row, action = self.last_trial[0], self.last_trial[1]
        wait = model.n_steps - self.last_trial_time
        is_worth_a_look = last_step.truncated and row != NONE and wait > model.n_visited
        if is_worth_a_look and not model.knows_way(last_step.next_row, row):
            self.efforts[row, action] += wait

    def forget(self) -> None:
        self.efforts[:] = 0
        self.allowance = 0.0
