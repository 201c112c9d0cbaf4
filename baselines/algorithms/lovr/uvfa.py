"""A universal value function approximator (Schaul et al. 2015), as the transfer baseline of Denis (2019)."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecFrameStack, VecNormalize

from baselines.agent_base.vec_stacks import envs_under, layers_of
from baselines.algorithms.lovr.parts.pretrained_dqn import Pretrained
from baselines.algorithms.lovr.parts.with_goal import VecWithGoal, WithGoal, blank_before_the_start, paired
from baselines.deep.as_seen import as_seen
from baselines.deep.networks import fit
from baselines.deep.smdp_dqn import Env, Policy
from compose_envs import _checks
from compose_envs.envs.grid import GridEnv
from compose_envs.solver.hitting import toward
from compose_envs.solver.optimal_values import solve

_YOUNG_EPISODES = 0.2  # the share of Phase I's stacks that are the first of an episode, with blank frames


def _start_statistics(normalizer: VecNormalize, observations: np.ndarray) -> None:
    """Show a new normalizer every cell, since Phase I would be lost on statistics that are yet to be gathered."""
    statistics = getattr(normalizer, "obs_rms", None)
    if normalizer.training and isinstance(statistics, RunningMeanStd) and statistics.count < 1:
        statistics.update(as_seen(normalizer.venv, lambda _: observations))


class UVFA(Pretrained):
    """One DQN for all goals, which sees the goal beside the observation. Phase I fits it on the landmarks as goals.

    It is fitted to the exact values, and takes the arguments of `LOVRDQN` but for `phase_one_steps`.

    :param carry: keep the weights and the replay buffer from task to task. If false, each task starts from Phase I's
        weights.
    """

    wraps_outside = True
    _fitted = "phase_one_net"

    def __init__(self, policy: Policy, env: Env, *args: object, carry: bool = True, **kwargs: Any) -> None:
        if kwargs.get("phase_one_steps") is not None:
            _checks.no_effect("phase_one_steps", "UVFA is always fitted to the exact values")
        self.carry = _checks.flag("carry", carry)
        super().__init__(policy, env, *args, **kwargs)

    def _setup_model(self) -> None:
        super()._setup_model()
        self.phase_one_net = self.policy.make_q_net()

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        self.landmarks.check_fits(env)
        return WithGoal(env)

    def _wrap_vec_env(self, env: VecEnv) -> VecEnv:
        """The goal is added outside any wrappers, since they have been made for the observation alone."""
        if any(isinstance(layer, VecWithGoal) for layer in layers_of(env)):
            return env
        if type(env) is DummyVecEnv or all(map(self._is_own, envs_under(env))):
            return super()._wrap_vec_env(env)
        self._refuse_hidden_wrappers(env)
        self.landmarks.check_fits(envs_under(env)[0])
        self._vec_envs.add(own := VecWithGoal(env))
        if self._task_options:
            own.set_options(self._task_options)
        return own

    def normalize_obs(self, batch: np.ndarray) -> np.ndarray:
        """Normalize observations from `wrap_env` as the `VecNormalize` of the training does, if there is one."""
        normalizer: Any = self.get_vec_normalize_env()
        if normalizer is None or not normalizer.norm_obs:
            return batch
        return paired(*map(normalizer.normalize_obs, np.split(batch, 2, axis=-1)))

    @functools.cached_property
    def _vec_envs(self) -> weakref.WeakSet[VecWithGoal]:
        return weakref.WeakSet()

    def new_task(self, **options: object) -> None:
        """Start an episode with these reset options (`goal`, `start`), which hold from now on."""
        super().new_task(**options)
        for other in set(self._vec_envs) - set(layers_of(self.env)):
            other.set_options(self._task_options)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_vec_envs"]

    def _phase_one(self, grid: GridEnv, observations: np.ndarray) -> float:
        """The targets are discounted like Phase II's, unlike the landmarks' own step counts."""
        goals, world = self.landmarks.states, grid.goal_free_mdp
        q = np.concatenate([solve(toward(world, goal, world.n_states), self.gamma).q for goal in goals])
        known = np.isfinite(q).all(axis=1)
        frames = np.concatenate([observations] * len(goals))[known]
        goal_frames = observations[goals].repeat(len(observations), axis=0)[known]
        if (normalizer := self.get_vec_normalize_env()) is not None:
            _start_statistics(normalizer, observations)
        error = fit(self.phase_one_net, self._inputs(frames, goal_frames), q[known], *self._fitting)
        self._restart(self.phase_one_net.state_dict())
        return error

    def _inputs(self, frames: np.ndarray, goals: np.ndarray) -> Callable[[], Any]:
        """A stack's earlier frames are drawn anew for each epoch, so that the network learns to pass them over."""
        layers = list(layers_of(self.env))
        with_goal = next((layer for layer in layers if isinstance(layer, VecWithGoal)), None)
        if with_goal is None:
            inputs = self.policy.obs_to_tensor(paired(frames, goals))[0]
            return lambda: inputs

        def draw() -> Any:
            ages = np.random.geometric(_YOUNG_EPISODES, len(frames)) - 1

            def history(ago: int) -> np.ndarray:
                earlier = frames[np.random.randint(len(frames), size=len(frames))] if ago else frames
                return blank_before_the_start(earlier, ages, ago)

            return self.policy.obs_to_tensor(with_goal.paired(as_seen(with_goal.venv, history), goals, ages))[0]

        return draw if any(isinstance(layer, VecFrameStack) for layer in layers) else functools.cache(draw)

    def _on_new_task(self, new_goal: bool) -> None:
        self._on_reset()
        if new_goal and not self.carry:
            self._restart(self.phase_one_net.state_dict())
