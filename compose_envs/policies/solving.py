"""Solving an env, over its primitives, its macros or its options."""

import dataclasses

import gymnasium as gym
import numpy as np

from compose_envs import _checks, _interrupts
from compose_envs.mdp.table import TabularMDP, as_table
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.options import smdp
from compose_envs.options.task_free import as_env
from compose_envs.solver import optimal_values
from compose_envs.solver.induction import values_within
from compose_envs.solver.optimal_values import Solution
from compose_envs.wrappers import MacroActions, OptionActions
from compose_envs.wrappers.extended_actions import ExtendedActions
from compose_envs.wrappers.macro_set import MacroSet


def solve(
    env_or_mdp: gym.Env | TabularMDP, gamma: float = 1.0, horizon: int | None = None, actions: str = "all"
) -> Solution:
    """Solve a finite env exactly. `gamma` and `horizon` count primitive steps, and its time limit plays no part.

    Values that differ only by rounding are ties. The policy takes the first of the best actions, unless it would then
    circle where another leads to the end.

    Undiscounted and without a horizon, a state may have no finite value, and a start in one is a `ValueError`. It is
    -inf if no policy is sure to end the episode or to reach a loop without rewards, +inf if a loop that pays can be
    reached, and NaN if staying in a loop whose rewards average zero could beat leaving it.

    `q` has a column for each of the env's actions, macros and options included, with -inf where one is not allowed.
    Under `Reflection`, or under several wrappers that extend actions, it has only the primitives' columns.

    :param actions: "all", or "primitives" for their columns alone, or "options" to allow the primitives only where no
        option can start, as `OptionActions(primitives=False)` does.
    """
    _checks.choice("actions", actions, ["all", "primitives", "options"])
    gamma = _checks.number("gamma", gamma, 0, 1)
    horizon = None if horizon is None else _checks.count("horizon", horizon)
    extended = [wrapper for wrapper in wrappers_of(env_or_mdp) if isinstance(wrapper, ExtendedActions)]
    with _interrupts.reliable():
        if actions == "options" or (actions == "all" and smdp.masks_primitives(env_or_mdp)):
            return smdp.solve_without_primitives(as_env(env_or_mdp), gamma, horizon)
        if actions == "all" and len(extended) == 1 and isinstance(extended[0], MacroActions | OptionActions):
            return _solve_with_primitives(as_env(env_or_mdp), extended[0], gamma, horizon)
        return optimal_values.solve(env_or_mdp, gamma, horizon)


def _solve_with_primitives(env: gym.Env, wrapper: ExtendedActions, gamma: float, horizon: int | None) -> Solution:
    """An extended action can only do what its primitives can, so it adds a column to their solution, and no more."""
    table = as_table(env)
    flat = optimal_values.solve(table, gamma, horizon)
    try:
        if isinstance(wrapper, MacroActions):
            columns = _macro_values(table, wrapper.macro_set, flat.v, gamma, horizon)
        else:
            columns = smdp.option_values(env, flat.v, gamma, horizon)
    except ValueError as error:
        raise type(error)(f'{error} To solve without extended actions, pass actions="primitives".') from None
    best = flat.q.max(axis=1, keepdims=True)  # only rounding can put a column above this
    return dataclasses.replace(flat, q=np.hstack([flat.q, np.where(columns > best, best, columns)]))


def _macro_values(table: TabularMDP, macros: MacroSet, v: np.ndarray, gamma: float, horizon: int | None) -> np.ndarray:
    """Return the value of each macro slot, as [state, slot]. Without a horizon, `v` follows the macro."""
    columns = np.full((table.n_states, len(macros.lengths) - macros.n_primitives), -np.inf)
    for slot, macro in enumerate(macros.unrolled(0)):
        values = v if horizon is None else values_within(table, max(horizon - len(macro), 0), gamma)
        for action in reversed(macro[:horizon]):
            values = optimal_values.action_values(table, values, gamma)[:, action].copy()
        columns[:, slot] = values
    return columns
