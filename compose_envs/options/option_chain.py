"""The course of an option: the Markov chain that it follows from its start to its end."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from compose_envs import _checks
from compose_envs.mdp.table import TabularMDP, mask_of
from compose_envs.options.option_tables import NO_ACTION, OptionTables
from compose_envs.solver.evaluation import can_reach, markov_chain

MAX_POINTS = 20_000_000
CANNOT_START = -1


class Course(NamedTuple):
    """A *point* is a state in which the option is about to act or, under a step limit, a state at a certain age.

    `keeps[point, point]` is the probability of a step after which the option goes on, and `stops[point, state]` that
    of a step after which it ends. `ending[point]` is the probability that the episode ends. Neither matrix stores
    a zero, since SciPy's products drop them.
    """

    first: np.ndarray  # for each state, the point at which the option begins, or CANNOT_START
    states: np.ndarray  # of each point
    reward: np.ndarray  # expected, of the next step
    ending: np.ndarray
    keeps: sparse.csr_matrix
    stops: sparse.csr_matrix

    @property
    def finishing(self) -> np.ndarray:
        """The probability that a point's step is the last, of the option or of the episode."""
        return self.ending + self.stops @ np.ones(self.stops.shape[1])

    @property
    def can_finish(self) -> np.ndarray:
        """The points from which a last step can be reached."""
        return can_reach(self.keeps, self.finishing > 0)

    def restricted_to_reachable(self) -> "Course":
        starts = self.first[self.first != CANNOT_START]
        kept = can_reach(self.keeps.T, mask_of(len(self.states), starts))
        numbers = np.append(np.cumsum(kept) - 1, CANNOT_START)
        columns = self.states[kept], self.reward[kept], self.ending[kept]
        return Course(numbers[self.first], *columns, self.keeps[kept][:, kept], self.stops[kept])


def course_of(table: TabularMDP, option: OptionTables) -> Course:
    states = np.arange(table.n_states)
    moves, reward, ending = markov_chain(table, option.policy[:, None] == np.arange(table.n_actions))
    keeps, stops = (moves @ sparse.diags(share) for share in (1 - option.termination, option.termination))
    first = np.where(option.initiation, states, CANNOT_START)
    course = Course(first, states, reward, ending, keeps, stops).restricted_to_reachable()
    if option.max_steps is not None:
        course = _with_step_limit(course, option.max_steps, moves[course.states]).restricted_to_reachable()
    for state in course.states[option.policy[course.states] == NO_ACTION][:1]:
        raise ValueError(f"{option.label} can come to state {state}, where its policy names no action.")
    return course


def _with_step_limit(course: Course, max_steps: int, moves: sparse.csr_matrix) -> Course:
    """Return a copy of the points for each age. At the last age, all `moves` stop."""
    _checks.within_limit("points in an option (states × its step limit)", len(course.states) * max_steps, MAX_POINTS)
    columns = (np.tile(column, max_steps) for column in (course.states, course.reward, course.ending))
    keeps = sparse.kron(sparse.eye(max_steps, k=1), course.keeps, "csr")
    stops = sparse.vstack([course.stops] * (max_steps - 1) + [moves], "csr")
    return Course(course.first, *columns, keeps, stops)  # type: ignore[call-arg, arg-type]


def refuse_endless(course: Course, option: OptionTables, advice: str) -> None:
    for state in course.states[~course.can_finish][:1]:
        raise ValueError(f"{option.label} never ends once it has come to state {state}. {advice}")


def joined(courses: list[Course]) -> Course:
    """Join several courses into one, whose `first` is [state, option]."""
    offsets = np.cumsum([0, *(len(course.states) for course in courses)])
    _checks.within_limit("points in the options (options × states)", offsets[-1], MAX_POINTS)
    first = np.column_stack([course.first for course in courses])
    return Course(
        np.where(first == CANNOT_START, CANNOT_START, first + offsets[:-1]),
        np.concatenate([course.states for course in courses]),
        np.concatenate([course.reward for course in courses]),
        np.concatenate([course.ending for course in courses]),
        sparse.block_diag([course.keeps for course in courses], "csr"),
        sparse.vstack([course.stops for course in courses], "csr"),
    )


def choices(courses: Course, weights: np.ndarray) -> sparse.csr_matrix:
    """Return where a policy that picks among joined courses with these probabilities begins, as [state, point]."""
    states, options = np.nonzero(weights)
    entries = weights[states, options].astype(float), (states, courses.first[states, options])
    return sparse.csr_matrix(entries, shape=(len(weights), len(courses.states)))
