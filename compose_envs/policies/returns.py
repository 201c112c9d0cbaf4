"""The exact return of a policy or of a trained model."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs.mdp.table import SUCCESS, TabularMDP, as_table
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.options import smdp
from compose_envs.options.task_free import as_env
from compose_envs.policies.markov_chain import chain_of
from compose_envs.solver import evaluation
from compose_envs.wrappers.actor import Model
from compose_envs.wrappers.extended_actions import refuse_limit_on_decisions

_ARRAYS = gym.spaces.Box, gym.spaces.MultiBinary


def evaluate(
    env_or_mdp: gym.Env | TabularMDP,
    policy: Model | ArrayLike,
    gamma: float = 1.0,
    horizon: int | None = None,
    deterministic: bool = True,
) -> Any:
    """Return the exact expected return of a model, or an array with that of a table of actions from each state.

    A model is anything with SB3's `predict`. Its return is what `evaluate_policy` would give with endless episodes to
    average over, so `horizon` is by default the env's time limit. With `deterministic=False`, an actor-critic samples
    its actions.

    A table holds an action for each state, a row of probabilities for each state, or, with a horizon, a row of actions
    for each time step. An endless undiscounted return is -inf, +inf or, with rewards of both signs, NaN. On an env with
    `OptionActions`, the actions may be options.
    """
    gamma = _checks.number("gamma", gamma, 0, 1)
    if hasattr(policy, "predict") or callable(policy):
        chain, horizon = _chain_and_horizon(env_or_mdp, policy, horizon, deterministic)
        return _mean_return(chain, gamma, horizon)
    actions = np.asarray(policy)
    horizon = None if horizon is None else _checks.count("horizon", horizon)
    if smdp.needs_options(env_or_mdp, actions):
        return smdp.evaluate(as_env(env_or_mdp), actions, gamma, horizon)
    return evaluation.evaluate(as_table(env_or_mdp), actions, gamma, horizon)


def success_rate(env: gym.Env, model: Model, horizon: int | None = None, deterministic: bool = True) -> float:
    """Return the exact probability that a model's episode ends in success. The arguments are as for `evaluate`."""
    chain, horizon = _chain_and_horizon(env, model, horizon, deterministic)
    return _mean_return(chain._replace(reward=chain.ending == SUCCESS), 1.0, horizon)


def _chain_and_horizon(
    env: object, model: Any, horizon: int | None, deterministic: bool
) -> tuple[TabularMDP, int | None]:
    if not hasattr(model, "predict"):
        raise ValueError(f"A model needs SB3's method predict, which this {type(model).__name__} does not have.")
    if not isinstance(env, gym.Env):
        raise ValueError(f"A model acts on observations, so this needs a Gymnasium env, not {type(env).__name__}.")
    if hasattr(getattr(model, "env", None), "stacked_obs"):
        raise ValueError("This model sees a stack of frames, which no one state stands for. Sample episodes instead.")
    if getattr(model, "wraps_env", False):  # it acts only through its own wrapper
        env = model.wrap_env(env)
    _check_shape(getattr(model, "observation_space", None), env.observation_space)
    if horizon is None:
        refuse_limit_on_decisions(env)
    horizon = time_limit_of(env) if horizon is None else _checks.count("horizon", horizon)
    return chain_of(env, model, _checks.flag("deterministic", deterministic), horizon), horizon


def _check_shape(expected: object, given: gym.Space) -> None:
    """SB3 moves the channels of an image, so the order of the axes may differ."""
    are_arrays = isinstance(expected, _ARRAYS) and isinstance(given, _ARRAYS)
    if are_arrays and sorted(expected.shape) != sorted(given.shape):  # type: ignore[attr-defined, arg-type]
        raise ValueError(f"The model was trained on {expected}, but this env's observations are {given}.")


def _mean_return(chain: TabularMDP, gamma: float, horizon: int | None) -> float:
    values, starts = evaluation.evaluate(chain, np.zeros(chain.n_states, int), gamma, horizon), chain.starts.states
    return float(chain.start[starts] @ values[starts])
