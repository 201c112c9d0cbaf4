"""Where an agent can go on for ever, which decides whether an undiscounted return has a value."""

import numpy as np
from scipy.sparse import csgraph

from compose_envs.mdp.table import CONTINUES, TabularMDP, mask_of
from compose_envs.solver.evaluation import can_reach, markov_chain, mean_rewards, possible_moves


def rows_within(mdp: TabularMDP, states: np.ndarray) -> np.ndarray:
    """Return which rows belong to `states`, and either stay among them or end the episode."""
    if states.all():
        return np.ones(len(mdp.indptr) - 1, bool)
    stays = states[mdp.next_state] | (mdp.ending != CONTINUES)
    return np.logical_and.reduceat(stays, mdp.indptr[:-1]) & np.repeat(states, mdp.n_actions)


def least_cost(mdp: TabularMDP) -> float:
    """Return the least cost of a step that does not end the episode. If it is positive, every loop loses."""
    return -float(mdp.reward.max(where=mdp.ending == CONTINUES, initial=-np.inf))


def _never_ending_rows(mdp: TabularMDP) -> np.ndarray:
    return np.logical_and.reduceat(mdp.ending == CONTINUES, mdp.indptr[:-1])


def resting_rows(mdp: TabularMDP) -> np.ndarray:
    """Return the actions with which an agent can go on for ever without expecting any reward, as (states, actions)."""
    if least_cost(mdp) > 0:
        return np.zeros((mdp.n_states, mdp.n_actions), bool)
    rows = _never_ending_rows(mdp) & (mean_rewards(mdp) == 0)
    while rows.any():
        kept = rows & rows_within(mdp, mask_of(mdp.n_states, np.flatnonzero(rows) // mdp.n_actions))
        if np.array_equal(kept, rows):
            break
        rows = kept
    return rows.reshape(-1, mdp.n_actions)


def swinging_states(mdp: TabularMDP, best_rows: np.ndarray) -> np.ndarray:
    """Return the states of loops whose rewards are not zero, but average zero.

    `best_rows` are the best actions of an agent that may stop anywhere. A loop neither gains nor loses exactly if it
    takes only those, so this looks for their end components: the sets of states that they need never leave.
    """
    rows, sources = best_rows & _never_ending_rows(mdp), mdp.sources
    while True:
        moves, _, _ = markov_chain(mdp, rows.reshape(-1, mdp.n_actions))
        _, component = csgraph.connected_components(moves, connection="strong")
        stays = np.logical_and.reduceat(component[mdp.next_state] == component[sources], mdp.indptr[:-1])
        if stays[rows].all():
            break
        rows &= stays
    rewarded = np.flatnonzero(rows & (mean_rewards(mdp) != 0)) // mdp.n_actions
    return np.isin(component, component[rewarded])


def leading_to(mdp: TabularMDP, states: np.ndarray) -> np.ndarray:
    """Return the states from which some policy may come to one of `states` (a mask)."""
    return can_reach(possible_moves(mdp), states) if states.any() else states
