"""The optimal policy as something that acts on observations, like a trained model."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import batch_space, iterate

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, TabularMDP, as_table
from compose_envs.mdp.unwrap import observer_of
from compose_envs.options.smdp import masks_primitives
from compose_envs.solver import optimal_values
from compose_envs.solver.evaluation import can_reach, possible_moves
from compose_envs.wrappers.base import observation_key

MAX_STATES = 1_000_000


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
        space = self.observation_space
        part, part_space = observation, space
        while isinstance(part_space, gym.spaces.Dict):
            key = next(iter(part_space))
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


def _one_action_for_each_look(env: gym.Env, mdp: TabularMDP, good: np.ndarray) -> dict[bytes, int]:
    """States that look alike need an action that is good in all of them. It matters only where an episode can be."""
    space, observe = env.observation_space, observer_of(env)
    matters = can_reach(possible_moves(mdp).T, mdp.start > 0) & ~mdp.terminal
    shared: dict[bytes, np.ndarray] = {}
    for state in np.flatnonzero(matters).tolist():
        key = observation_key(space, observe(state))
        shared[key] = shared.get(key, True) & good[state]
        if not shared[key].any():
            raise ValueError(
                f"No policy is optimal on these observations: {observe(state)!r:.200} stands for states whose best "
                'actions differ. obs_type="augmented" tells them apart.'
            )
    for state in np.flatnonzero(~matters).tolist():
        shared.setdefault(observation_key(space, observe(state)), good[state])
    return {key: int(actions.argmax()) for key, actions in shared.items()}


def optimal_policy(env: gym.Env, gamma: float = 1.0) -> OptimalPolicy:
    """Return an optimal policy over the env's own observations. It uses primitives, and ignores a time limit.

    Of the optimal ways to go on, it takes the one that ends the episode soonest. So it walks shortest paths even where
    steps are free.
    """
    mdp = as_table(env)
    if masks_primitives(env):
        raise ValueError("This policy takes primitive actions, which the env masks. Use solve(env).policy instead.")
    _checks.within_limit("states for a policy over observations", mdp.n_states, MAX_STATES)
    actions = _one_action_for_each_look(env, mdp, _quickest_optimal_actions(mdp, gamma))
    return OptimalPolicy(env.observation_space, actions)
