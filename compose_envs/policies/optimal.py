"""The optimal policy as something that acts on observations, like a trained model."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import batch_space, iterate

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, TabularMDP, as_table, mask_of
from compose_envs.mdp.unwrap import observer_of
from compose_envs.options.smdp import masks_primitives
from compose_envs.solver import optimal_values
from compose_envs.solver.evaluation import can_reach, possible_moves
from compose_envs.wrappers.base import observation_key

MAX_STATES = 1_000_000
_LONGEST_SEARCH = 1_000_000  # steps


class OptimalPolicy:
    """Call it with an observation to get an action. `predict` is as in SB3, for tools that expect a model."""

    def __init__(self, space: gym.Space, actions: dict[bytes, int]) -> None:
        self.observation_space, self._actions = space, actions

    def __call__(self, observation: object) -> int:
        try:
            return self._actions[observation_key(self.observation_space, observation)]
        except (KeyError, IndexError, TypeError, ValueError):
            raise ValueError(f"No state of the env has the observation {observation!r:.200}.") from None

    def predict(
        self, observation: Any, state: object = None, episode_start: object = None, deterministic: bool = True
    ) -> tuple[np.ndarray, None]:
        """Act on one observation or a batch."""
        if type(observation) is int:
            return np.array(self(observation)), None
        space = self.observation_space
        part, part_space = observation, space
        while isinstance(part_space, gym.spaces.Dict | gym.spaces.Tuple):
            key: Any = next(iter(part_space)) if isinstance(part_space, gym.spaces.Dict) else 0
            part, part_space = part[key], part_space[key]
        if np.ndim(part) == len(part_space.shape or ()):
            return np.array(self(observation)), None
        return np.array([self(one) for one in iterate(batch_space(space, len(part)), observation)]), None


def _quickest_optimal_actions(mdp: TabularMDP, gamma: float) -> np.ndarray:
    """Return the optimal actions that end the episode soonest, as [state, action]. Any mix of them is optimal."""
    try:
        solution = optimal_values.solve(mdp, gamma)
    except ValueError as error:
        raise ValueError(str(error).replace("a horizon, or ", "")) from None  # this policy does not know the time
    is_optimal = np.repeat(optimal_values.best_actions(mdp, solution.q).ravel(), np.diff(mdp.indptr))
    timed = mdp._replace(
        next_state=np.where(is_optimal, mdp.next_state, mdp.sources),
        reward=np.full(len(mdp.reward), -1.0),
        ending=np.where(is_optimal, mdp.ending, CONTINUES),
    )
    v = optimal_values.optimal_values(timed)
    quickest = optimal_values.best_actions(timed, optimal_values.action_values(timed, v, 1.0))
    return np.where(np.isfinite(v)[:, None], quickest, solution.policy[:, None] == np.arange(mdp.n_actions))


def _actions_on_its_own_paths(mdp: TabularMDP, good: np.ndarray, looks: np.ndarray) -> dict[int, int] | None:
    """Search, with backtracking, for one action for each look that is good wherever those actions lead."""
    chosen: dict[int, int] = {}
    visited: dict[int, None] = {}
    forks: list[tuple[int, list[int], Any, int, int]] = []  # a state, its other actions, and all that an undo needs
    waiting: Any = None  # a linked list, so that a fork can keep it without a copy
    for start in mdp.starts.states.tolist():
        waiting = start, waiting
    for _ in range(_LONGEST_SEARCH):
        if waiting is None:
            return chosen
        state, waiting = waiting
        if state in visited:
            continue
        if looks[state] not in chosen:
            forks.append((state, np.flatnonzero(good[state]).tolist(), waiting, len(chosen), len(visited)))
        if looks[state] not in chosen or not good[state, chosen[looks[state]]]:
            while forks and not forks[-1][1]:
                forks.pop()
            if not forks:
                return None
            state, actions, waiting, n_chosen, n_visited = forks[-1]
            _shorten(chosen, n_chosen)
            _shorten(visited, n_visited)
            chosen[looks[state]] = actions.pop(0)
        visited[state] = None
        for _, next_state, _, ending in mdp.outcomes_of(state, chosen[looks[state]]):
            if ending == CONTINUES and not mdp.terminal[next_state]:
                waiting = next_state, waiting
    return None


def _shorten(entries: dict, length: int) -> None:
    while len(entries) > length:
        entries.popitem()


def _one_action_for_each_look(env: gym.Env, mdp: TabularMDP, good: np.ndarray) -> dict[bytes, int]:
    """States that look alike get one action: the one that is good in most of those where an episode can be."""
    space, observe = env.observation_space, observer_of(env)
    keys: dict[bytes, int] = {}
    states = range(mdp.n_states)
    looks = np.array([keys.setdefault(observation_key(space, observe(state)), len(keys)) for state in states])
    matters = can_reach(possible_moves(mdp).T, mdp.start > 0) & ~mdp.terminal
    votes = np.zeros((len(keys), mdp.n_actions))
    has_a_vote = matters | ~mask_of(len(keys), looks[matters])[looks]
    np.add.at(votes, looks[has_a_vote], good[has_a_vote])
    actions = votes.argmax(axis=1)
    if not good[np.arange(mdp.n_states), actions[looks]][matters].all():
        chosen = _actions_on_its_own_paths(mdp, good, looks)
        if chosen is None:
            raise ValueError(
                "Found no policy that is optimal on these observations, since states whose best actions differ look "
                'alike. obs_type="index" tells them apart, and so does "augmented" on a composite env.'
            )
        actions[list(chosen)] = list(chosen.values())
    return dict(zip(keys, actions.tolist(), strict=True))


def optimal_policy(env: gym.Env, gamma: float = 1.0) -> OptimalPolicy:
    """Return an optimal policy over the env's own observations. It uses primitives, and ignores a time limit.

    Of the optimal ways to go on, it takes the one that ends the episode soonest. So it walks shortest paths even where
    steps are free. Where states with different best actions look alike, it is optimal from the env's starts, and need
    not be from a state that its own episodes never come to.
    """
    mdp = as_table(env)
    if masks_primitives(env):
        raise ValueError("This policy takes primitive actions, which the env masks. Use solve(env).policy instead.")
    _checks.within_limit("states for a policy over observations", mdp.n_states, MAX_STATES)
    actions = _one_action_for_each_look(env, mdp, _quickest_optimal_actions(mdp, gamma))
    return OptimalPolicy(env.observation_space, actions)
