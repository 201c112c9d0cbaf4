"""The Phase I that LOVR2 and UVFA share (Denis 2019, A.2.3)."""

import warnings
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnv

from baselines.agent_base.agent import make_env
from baselines.agent_base.vec_stacks import envs_under
from baselines.algorithms.lovr.parts.landmark_agent import Places, Selection
from baselines.deep.smdp_dqn import SMDPDQN, Env, Policy
from compose_envs import Landmarks, _checks
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers.reflection import grid_observations, ready_landmarks

_USUAL_FITTING = _EPOCHS, _BATCH_SIZE, _LEARNING_RATE = 300, 128, 3e-3


def _learnt_landmarks(env: gym.Env, places: Selection, steps: int, seed: int | None) -> Landmarks:
    """Return values planned on the counts of a random walk, for those landmarks that it has come to."""
    landmarks = Landmarks.explore(env, places, _checks.count("phase_one_steps", steps), None, seed=seed)
    was_reached = (landmarks.values > -landmarks.q.shape[1]).sum(axis=1) > 1  # a walk into the unknown costs that much
    if not was_reached.any():
        raise ValueError(f"Phase I reached no landmark in {landmarks.steps:,} steps. Pass more phase_one_steps.")
    if n_missed := (~was_reached).sum():
        warnings.warn(f"Phase I never reached {n_missed} of the landmarks. They are left out.", stacklevel=3)
    return Landmarks(landmarks.states[was_reached], landmarks.q[was_reached], landmarks.steps, landmarks.fingerprint)


class Pretrained(SMDPDQN):
    """An agent that starts by fitting networks to the values of reaching landmarks on a plain grid.

    :param landmarks: cells, a count, a `Landmarks`, or None for the layout's ready ones.
    :param phase_one_steps: learn the values from a random walk of this length. By default they are the exact ones.
    :param phase_one_epochs: passes over all states. `phase_one_error` is the mean error that they leave.
    """

    wraps_env = has_phase_one = True
    _fitted: str  # the attribute with Phase I's networks

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        landmarks: Places = None,
        phase_one_steps: int | None = None,
        phase_one_epochs: int = _EPOCHS,
        phase_one_batch_size: int = _BATCH_SIZE,
        phase_one_learning_rate: float = _LEARNING_RATE,
        **kwargs: Any,
    ) -> None:
        self._fitting = (
            _checks.count("phase_one_epochs", phase_one_epochs),
            _checks.count("phase_one_batch_size", phase_one_batch_size),
            _checks.number("phase_one_learning_rate", phase_one_learning_rate, 0),
        )
        if not self.has_phase_one:
            if phase_one_steps is not None or self._fitting != _USUAL_FITTING:
                _checks.no_effect("An argument of Phase I", "the agent finds its landmarks while it pursues told goals")
            super().__init__(policy, env, *args, **kwargs)
            return
        if (env := make_env(env)) is not None:
            self._refuse_hidden_wrappers(env)
            first = envs_under(env)[0]
            grid = first.unwrapped
            if not isinstance(grid, GridEnv) or grid.obs_type == "goal":
                raise ValueError(
                    f"{type(self).__name__} needs a plain Compose grid, with index, factored or pixel observations."
                )
            places = ready_landmarks(first) if landmarks is None else landmarks
            if isinstance(places, Landmarks):
                if phase_one_steps is not None:
                    _checks.no_effect("phase_one_steps", "these landmarks come with their values")
                self.landmarks = places
            elif phase_one_steps is None:
                self.landmarks = Landmarks.solve(first, places)
            else:
                self.landmarks = _learnt_landmarks(first, places, phase_one_steps, kwargs.get("seed"))
        if kwargs.get("center_inputs"):
            raise ValueError("center_inputs would shift the inputs of a network that Phase I has fitted. Leave it out.")
        super().__init__(policy, env, *args, **kwargs)
        if env is not None:
            assert isinstance(grid, GridEnv)
            observations = np.array(grid_observations(first, range(len(grid.layout.cells))))
            self.phase_one_error = self._phase_one(grid, observations)

    def _refuse_hidden_wrappers(self, env: GymEnv) -> None:
        """The agent has to know what is seen on each cell, which it cannot ask of a wrapper in another process."""
        base = env.unwrapped
        if isinstance(base, SubprocVecEnv) and any(base.env_is_wrapped(gym.ObservationWrapper)):
            raise ValueError(
                f"{type(self).__name__} cannot see an observation wrapper in a SubprocVecEnv. Use a DummyVecEnv."
            )

    def _wrap_vec_env(self, env: VecEnv) -> VecEnv:
        if self.has_phase_one:
            self._refuse_hidden_wrappers(env)
        return super()._wrap_vec_env(env)

    @property
    def phase_one_steps(self) -> int:
        return self.landmarks.steps if self.has_phase_one else 0

    def _phase_one(self, grid: GridEnv, observations: np.ndarray) -> float:
        raise NotImplementedError

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        state_dicts, variables = super()._get_torch_save_params()
        return [*state_dicts, self._fitted] if self.has_phase_one else state_dicts, variables
