"""Policy iteration for episodes so long that the gain of one step is lost in the rounding of the values.

With γ = 1 - 10⁻¹², two loops that pay 1 and 1.05 a step differ by 5% in value, but by 5 parts in 10¹⁴ over one step.
Shaping the rewards with the values takes their bulk away, and leaves numbers in which such a gain shows.
"""

import numpy as np

from compose_envs.mdp.table import CONTINUES, ROUNDING, TabularMDP
from compose_envs.solver import endless_episodes
from compose_envs.solver.evaluation import policy_values

_LONG = 1e5  # steps. Over fewer, the gains that the usual sweeps miss add up to less than a millionth of a value
_MOST_STEPS = 1e18  # beyond these, a gain is lost in the rounding of the shaped rewards too


def may_be_long(mdp: TabularMDP, v: np.ndarray, gamma: float) -> bool:
    """Say whether gains that are too small to show could add up, given values that are nearly optimal."""
    if (1 - gamma) * _LONG >= 1 or (gamma == 1 and mdp.deterministic):
        return False
    least_cost, top = endless_episodes.least_cost(mdp), max(mdp.reward.max(), 0)
    if least_cost == 0:  # no return is above the top reward, so values that reach it leave nothing to gain
        return not (mdp.terminal | (v >= top * (1 - 1e-9))).all()
    most_spent = top - v.min(where=np.isfinite(v), initial=0)
    return not most_spent < _LONG * least_cost


def improved(mdp: TabularMDP, v: np.ndarray, policy: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the optimal values and policy, from nearly optimal ones. States without a finite value keep theirs."""
    finite = np.isfinite(v)
    is_usable = endless_episodes.rows_within(mdp, finite).reshape(-1, mdp.n_actions)
    candidate, seen = policy, set()
    while (key := hash(candidate.tobytes())) not in seen:
        seen.add(key)
        values = np.where(finite, policy_values(mdp, candidate, gamma), 0.0)
        if not np.isfinite(values).all():  # a gain that was only rounding has closed a loop
            break
        v, policy = np.where(finite, values, v), candidate
        gains = np.where(is_usable, _sure_gains(mdp, values, policy, gamma), 0.0)
        candidate = np.where(gains.max(axis=1) > 0, gains.argmax(axis=1), policy)
    if np.abs(v).max(where=finite, initial=0) > _MOST_STEPS * np.abs(mdp.reward).max():
        raise ValueError(
            f"The best policies collect rewards for more than {_MOST_STEPS:.0e} steps on average, and telling them "
            "apart is beyond floating point. Pass a horizon, or a gamma below 1."
        )
    return v, policy


def _shaped(mdp: TabularMDP, potential: np.ndarray, gamma: float) -> TabularMDP:
    """Return the table whose values are less by `potential` (Ng, Harada and Russell 1999)."""
    after = np.where(mdp.ending == CONTINUES, potential[mdp.next_state], 0.0)
    return mdp._replace(reward=mdp.reward + (after - mdp.per_outcome(potential)) - (1 - gamma) * after)


def _sure_gains(mdp: TabularMDP, v: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
    """Return each action's advantage over the policy, whose values are `v`, less what rounding could account for."""
    shaped = _shaped(mdp, v, gamma)
    lost_digits = np.nan_to_num(policy_values(shaped, policy, gamma), posinf=0, neginf=0)
    advantages = _shaped(shaped, lost_digits, gamma).reward
    sizes = np.abs(mdp.reward) + np.abs(shaped.reward - mdp.reward) + np.abs(mdp.per_outcome(lost_digits))
    means, errors = (
        np.add.reduceat(mdp.probability * terms, mdp.indptr[:-1]).reshape(-1, mdp.n_actions)
        for terms in (advantages, ROUNDING * sizes)
    )
    return means - errors - (means + errors)[np.arange(mdp.n_states), policy, None]
