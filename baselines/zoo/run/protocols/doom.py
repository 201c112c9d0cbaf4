"""Chapter 2's Doom experiment: epochs of training, each followed by greedy tests on the native reward."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from baselines.agent_base.macro_owner import MacroOwner
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.algorithm_interfaces import HasMacros, LearnsInTests
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import equal_steps, playing
from baselines.zoo.run.measuring.picture_data import macro_extras
from baselines.zoo.run.measuring.records import Metric, Result

METRICS = {
    "success_late": Metric("share of the second half's tests that reach the vest", "higher", "share"),
    "reward_late": Metric("mean native reward in the second half's tests", "higher"),
    "success_first": Metric("share of the first epoch's tests that reach the vest", "higher", "share"),
    "macros": Metric("macros learnt"),
}
CURVES = {
    "test_reward": ("tics of training", "native reward in greedy tests"),
    "test_success": ("tics of training", "share of tests that reach the vest"),
    "macros": ("tics of training", "macros"),
}
_SET_BY_PROTOCOL = {
    "target_update_interval": "target_update",
    "exploration_steps": "exploration",
    "greedy_every": "tests",
}


class Settings(Model):
    """All in tics. They set the agent's schedules, which count steps."""

    tics: Count = 100_000
    epoch: Count = 5_000
    exploration: Count = 50_000
    target_update: Count = 2_500
    tests: Count = 50


def check(run: Run) -> None:
    for name, setting in _SET_BY_PROTOCOL.items():
        if name in run.params:
            raise ValueError(f"The protocol doom sets {name} itself, from its setting {setting}.")
    if (settings := Settings(**run.settings)).epoch > settings.tics:
        raise ValueError("The setting epoch must be at most tics, or there is no test.")
    with dry_run.tried(run) as model:
        if not model.env.has_attr("frame_skip"):
            raise ValueError("The protocol doom needs one of the Doom envs.")


class _Tally(gym.Wrapper):
    """Keeps the info of every primitive step in the episode."""

    def reset(self, **kwargs: Any) -> Any:
        self.tally: list[dict[str, Any]] = []
        return self.env.reset(**kwargs)

    def step(self, action: int) -> Any:
        result = self.env.step(action)
        self.tally.append(result[4])
        return result


def _test(model: BaseAlgorithm, env: gym.Env) -> tuple[float, bool]:
    """Return one greedy episode's native reward and success. An HMAC agent chains here, as in the thesis."""
    if isinstance(model, LearnsInTests):
        model.greedy_episode(env)
    else:
        playing.play(model, env)
    tally = env.get_wrapper_attr("tally")
    return sum(info["native_reward"] for info in tally), tally[-1]["is_success"]


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    with make_env(run.env, seed) as env, make_env(run.env, seed) as plain:
        skip = env.unwrapped.frame_skip
        schedules = {
            "target_update_interval": max(settings.target_update // skip, 1),
            "exploration_steps": max(settings.exploration // skip, 1),
            "greedy_every": None,
        }
        model = models.build(run, env, seed, **schedules)
        test_env = playing.env_for(model, _Tally(plain))
        test_env.reset(seed=seed + 2**30)
        tics, rows = np.arange(settings.epoch, settings.tics + 1, settings.epoch), []
        for end in tics // skip:
            equal_steps.learn(model, max(end, model.num_timesteps))
            tests = [_test(model, test_env) for _ in range(settings.tests)]
            rows.append([*np.mean(tests, axis=0), len(model.macros) if isinstance(model, HasMacros) else 0])
        reward, success, macros = np.transpose(rows)
        metrics = {
            "success_late": success[len(rows) // 2 :].mean(),
            "reward_late": reward[len(rows) // 2 :].mean(),
            "success_first": success[0],
        }
        curves, extras = {"test_reward": (tics, reward), "test_success": (tics, success)}, {}
        if isinstance(model, HasMacros):
            metrics["macros"], curves["macros"] = macros[-1], (tics, macros)
        if isinstance(model, MacroOwner):
            extras = macro_extras(model, test_env.reset()[0])
    return Result(metrics, curves, extras)
