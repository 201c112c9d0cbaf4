"""Any SB3 algorithm on any env: learn for a number of steps, then test."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run import progress
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.env_setup import EnvSetup
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import equal_steps, playing
from baselines.zoo.run.measuring.curves import mean_until, sum_until
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.wrappers import RecordRegret

METRICS = {
    "return": Metric("mean return of the final greedy tests", "higher"),
    "regret": Metric("summed regret of the training episodes, unfinished ones too, on an env with an exact table"),
    "steps": Metric("primitive steps of training"),
}
CURVES = {"regret": ("steps", "cumulative regret"), "return": ("steps", "return of a training episode")}
_CURVE_POINTS = 51


class Settings(Model):
    steps: Count = 100_000
    tests: Count = 10
    test_limit: Count = 10_000  # decisions, on an env without a time limit


def check(run: Run) -> None:
    setup = EnvSetup(run)
    with setup.training_env(0) as env:
        dry_run.trial_model(setup.run, env)


class _RecordCutEpisodes(RecordRegret):
    """Also records an episode that a wrapper further out has ended."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if self._length:
            self.regrets.append(self.regret_so_far())
            self.lengths.append(self._length)
            self.starts.append(self._start)
        return super().reset(seed=seed, options=options)


class _RecordReturns(gym.Wrapper):
    """It has the return of each episode, and the primitive step at which it ended. The last one may still go on."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.returns: list[float] = []
        self.ends: list[int] = []
        self.has_ended = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self.has_ended = True
        return super().reset(seed=seed, options=options)

    def step(self, action: object) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super().step(action)
        if self.has_ended:
            self.returns.append(0.0)
            self.ends.append(self.ends[-1] if self.ends else 0)
        self.returns[-1] += float(reward)
        self.ends[-1] += info.get("duration", 1)
        self.has_ended = terminated or truncated
        return observation, reward, terminated, truncated, info


def with_regret(env: gym.Env, under_wrappers: bool = False) -> gym.Env:
    """Return the env with a record of its regret or, if it has no table, of its returns."""
    try:
        return _RecordCutEpisodes(env) if under_wrappers else RecordRegret(env)
    except NoTableError:
        return _RecordReturns(env)


def _test(model: BaseAlgorithm, setup: EnvSetup, settings: Settings, seed: int) -> list[float]:
    with make_env(setup.run.env, seed) as plain:
        env = setup.for_model(model, plain)
        env = setup.as_trained(model, env, model.get_vec_normalize_env())
        env.reset(seed=seed + 2**30)
        return [playing.play(model, env, settings.test_limit)[0] for _ in range(settings.tests)]


def _regret_until(steps: np.ndarray, env: RecordRegret) -> np.ndarray:
    return sum_until(steps, np.cumsum(env.lengths), env.regrets)


def _returns_until(steps: np.ndarray, envs: list[_RecordReturns]) -> np.ndarray:
    """An episode that has not ended counts only if none has."""
    episodes = [list(zip(env.ends, env.returns, strict=True)) for env in envs]
    ended = [one for env, own in zip(envs, episodes, strict=True) for one in (own if env.has_ended else own[:-1])]
    ends, returns = np.transpose(ended or [one for own in episodes for one in own] or [(0, np.nan)])
    return mean_until(steps, ends * len(envs), returns)


def run(run: Run, seed: int) -> Result:
    settings, setup, envs = Settings(**run.settings), EnvSetup(run), []

    def record(env: gym.Env) -> gym.Env:
        envs.append(with_regret(env, under_wrappers="env_wrapper" in run.params))
        return envs[-1]

    with setup.training_env(seed, record) as env:
        model = models.build(setup.run, env, seed)
        with progress.measured_by(lambda: model.num_timesteps / settings.steps):
            equal_steps.learn(model, settings.steps, setup.callbacks())
    metrics, curves = {"return": np.mean(_test(model, setup, settings, seed)), "steps": model.num_timesteps}, {}
    steps = np.linspace(0, settings.steps, _CURVE_POINTS)
    if recorded := [env for env in envs if isinstance(env, RecordRegret)]:
        metrics["regret"] = sum(sum(env.regrets) + env.regret_so_far() for env in recorded)
        curves["regret"] = steps, sum(_regret_until(steps / len(recorded), env) for env in recorded)
    else:
        curves["return"] = steps, _returns_until(steps, [env for env in envs if isinstance(env, _RecordReturns)])
    return Result(metrics, curves, {})
