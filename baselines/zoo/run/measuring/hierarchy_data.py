"""The hierarchy that a neural agent has learnt, as arrays for a picture."""

import gymnasium as gym
import numpy as np

from baselines.algorithms.cql.compositional_dqn import CompositionalDQN
from baselines.algorithms.hmac.hmac_dqn import HMACDQN
from baselines.algorithms.lovr.lovr_dqn import LOVRDQN
from compose_envs.envs.layout_env import LayoutEnv
from compose_envs.wrappers.actor import Actor
from compose_envs.wrappers.macro_actions import spell

Arrays = dict[str, np.ndarray]
_EPISODES = 20  # the one that is shown has the longest route of so many
_LONGEST = 500  # steps


def hierarchy_of(model: object, env: gym.Env) -> Arrays:
    """Return nothing for a model that has no such hierarchy, or an env on which it cannot be shown."""
    if isinstance(model, CompositionalDQN) and env.has_wrapper_attr("task_set"):
        return _stages(model, env)
    if isinstance(model, LOVRDQN) and not model.has_phase_one and isinstance(env.unwrapped, LayoutEnv):
        return _route(model, env, env.unwrapped.layout.symbols == "#")
    if isinstance(model, HMACDQN) and model.variant == "explore":
        names = getattr(env.unwrapped, "action_names", ())
        macros = np.array([spell(macro, names) for macro in model.macros], str)
        return {"macros": macros, "shares": np.array(model.macro_shares)}
    return {}


def _stages(model: CompositionalDQN, env: gym.Env) -> Arrays:
    found = model.stage_modules(env)
    width = max(map(len, found.values()))
    modules = [own + [-1] * (width - len(own)) for own in found.values()]
    return {"tasks": np.array(list(found)), "modules": np.array(modules)}


def _route(model: LOVRDQN, env: gym.Env, walls: np.ndarray) -> Arrays:
    if model.landmark_goals.shape[1:] != (2,):
        return {}
    seed = max(range(_EPISODES), key=lambda seed: len(model.route(env.reset(seed=seed)[0])))
    observation, info = env.reset(seed=seed)
    arrays = {"walls": walls, "goal": np.array(observation["desired_goal"]), "route": model.route(observation)}
    actor, path = Actor(model, env), [np.array(observation["achieved_goal"])]
    for _ in range(_LONGEST):
        observation, _, terminated, truncated, info = env.step(actor.act(observation, info))
        path.append(np.array(observation["achieved_goal"]))
        if terminated or truncated:
            break
    return arrays | {"landmarks": model.landmark_goals, "path": np.array(path)}
