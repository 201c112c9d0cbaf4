"""When the compiled loop may stand in for stepping: only if that skips no code of the user's."""

from typing import TYPE_CHECKING, Any

from gymnasium import spaces
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit
from stable_baselines3.common.callbacks import (
    BaseCallback,
    CallbackList,
    CheckpointCallback,
    ConvertCallback,
    EvalCallback,
)
from stable_baselines3.common.vec_env import DummyVecEnv

from baselines.agent_base.callbacks import StepsCheckpoint, StepsProgressBar, callbacks_in
from baselines.tabular.loops.compiled_actions import compiled_actions
from baselines.tabular.loops.monitor import is_plain_monitor
from compose_envs.envs import TabularEnv
from compose_envs.envs.observations import BY_CONTEXT
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.extended import ExtendedActions, find_extended

if TYPE_CHECKING:
    from baselines.tabular.tabular_agent import TabularAgent

_KNOWN_CALLBACKS = (CallbackList, CheckpointCallback, EvalCallback, StepsCheckpoint, StepsProgressBar)
_STEPPING_METHODS = ("step", "reset", "action_masks", "mask_info", "observation_of", "observations_of", "_look_up")
_STEPPING_ATTRIBUTES = ("mdp", "state", "np_random")  # which a subclass could turn into properties


def unknown_callback(callback: BaseCallback) -> str | None:
    for found in callbacks_in(callback):
        is_empty = type(found) is ConvertCallback and found.callback is None
        if not is_empty and type(found) not in _KNOWN_CALLBACKS:
            return f"the callback {type(found).__name__} must see every step"
    return None


def _is_unknown_wrapper(wrapper: Any) -> bool:
    if "step" in vars(wrapper) or "reset" in vars(wrapper):
        return True
    if isinstance(wrapper, ExtendedActions):
        return compiled_actions(wrapper) is None or find_extended(wrapper.env) is not None
    if is_plain_monitor(wrapper):
        return bool(wrapper.info_keywords or wrapper.reset_keywords)
    if type(wrapper) is TimeLimit:
        return find_extended(wrapper) is not None  # there it would count decisions
    return type(wrapper) not in (RecordRegret, OrderEnforcing, PassiveEnvChecker)


def observes_in_order(env: TabularEnv) -> bool:
    """Whether an env's states are its observations, or run through them one context after another."""
    if env.state_observer is None:
        return env.observation_space == spaces.Discrete(env.mdp.n_states)
    return type(env.state_observer) in BY_CONTEXT


def _env_obstacle(env: Any) -> str | None:
    name = type(env).__name__
    if not isinstance(env, TabularEnv):
        return f"{name} is not a TabularEnv"
    for member in (*_STEPPING_METHODS, *_STEPPING_ATTRIBUTES):
        is_patched = member in _STEPPING_METHODS and member in vars(env)
        if is_patched or getattr(type(env), member, None) is not getattr(TabularEnv, member, None):
            return f"{name} overrides {member}"
    if not observes_in_order(env):
        return f'{name} does not observe its states. On our grids, obs_type must be "index", "augmented" or "awaited"'
    if env.action_space != spaces.Discrete(env.mdp.n_actions):
        return f"the actions of {name} are not those of its table"
    return "reset options hold for this episode only" if env.has_passing_options else None


def obstacle(agent: "TabularAgent") -> str | None:
    """Why the agent's env has to be stepped, if it has."""
    if not agent.compiled:
        return "compiled=False"
    if callable(agent.learning_rate) or agent.is_success is not None:
        return "a learning-rate schedule or is_success is Python code"
    if type(agent.env) is not DummyVecEnv:
        return f"{type(agent.env).__name__} is not a plain DummyVecEnv"
    env = agent.env.envs[0]
    if reason := _env_obstacle(env.unwrapped):
        return reason
    for wrapper in wrappers_of(env):
        if _is_unknown_wrapper(wrapper):
            return f"the wrapper {type(wrapper).__name__} has to be stepped"
    return None
