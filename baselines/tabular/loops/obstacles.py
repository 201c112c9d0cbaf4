"""When the compiled loop may stand in for stepping: only if that skips no code of the user's."""

import gymnasium as gym
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from baselines.tabular.loops.monitor import is_plain_monitor
from baselines.tabular.row_index import has_whole_contexts
from compose_envs.envs import TabularEnv
from compose_envs.envs.tabulated import TabulatedEnv
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.compiled_actions import compiled_actions
from compose_envs.wrappers.extended_actions import ExtendedActions, find_extended

_STEPPING_METHODS = ("step", "reset", "action_masks", "mask_info", "observation_of", "observations_of", "_look_up")
_STEPPING_ATTRIBUTES = ("mdp", "state", "np_random")  # which a subclass could turn into properties


class Loop(str):
    """One of "compiled", "stepped" and "python", with the `reason` why it ran."""

    reason = ""

    def because(self, reason: str) -> "Loop":
        self.reason = reason
        return self

    def __repr__(self) -> str:
        return f"{self} ({self.reason})"


def _is_unknown_wrapper(wrapper: gym.Wrapper) -> bool:
    if "step" in vars(wrapper) or "reset" in vars(wrapper):
        return True
    if isinstance(wrapper, ExtendedActions):
        return compiled_actions(wrapper) is None or find_extended(wrapper.env) is not None
    if is_plain_monitor(wrapper):
        return bool(wrapper.info_keywords or wrapper.reset_keywords)
    if type(wrapper) is TimeLimit:
        return find_extended(wrapper) is not None  # there it would count decisions
    return type(wrapper) not in (RecordRegret, OrderEnforcing, PassiveEnvChecker)


def _env_obstacle(env: TabularEnv) -> str | None:
    name = type(env).__name__
    ours = TabulatedEnv if isinstance(env, TabulatedEnv) else TabularEnv
    for member in (*_STEPPING_METHODS, *_STEPPING_ATTRIBUTES):
        is_patched = member in _STEPPING_METHODS and member in vars(env)
        if is_patched or getattr(type(env), member, None) is not getattr(ours, member, None):
            return f"{name} overrides {member}"
    shows_states = env.state_observer is None and env.observation_space == gym.spaces.Discrete(env.mdp.n_states)
    if not (shows_states or has_whole_contexts(env)):
        return f'{name} does not observe its states. On our grids, obs_type must be "index", "augmented" or "awaited"'
    if isinstance(env, TabulatedEnv) and env.timed_success_reward:
        return "its reward depends on the time"
    if env.action_space != gym.spaces.Discrete(env.mdp.n_actions):
        return f"the actions of {name} are not those of its table"
    return "reset options hold for this episode only" if env.has_passing_options else None


def obstacle(vec_env: VecEnv) -> str | None:
    """Return the reason why an env has to be stepped, if there is one."""
    if type(vec_env) is not DummyVecEnv:
        return f"{type(vec_env).__name__} is not a plain DummyVecEnv"
    env = vec_env.envs[0]
    if not isinstance(env.unwrapped, TabularEnv):
        return f"{type(env.unwrapped).__name__} is not a TabularEnv"
    for wrapper in wrappers_of(env):
        if _is_unknown_wrapper(wrapper):
            return f"the wrapper {type(wrapper).__name__} has to be stepped"
    return _env_obstacle(env.unwrapped)
