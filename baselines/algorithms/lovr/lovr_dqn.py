"""LOVR2 over DQN (Denis 2019, Chapter 3)."""

import weakref
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.preprocessing import maybe_transpose

from baselines.agent_base.agent import Structure
from baselines.algorithms.lovr.landmark_structure import landmark_structure, landmarks_from
from baselines.algorithms.lovr.pretrained import Pretrained
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers import Reflection
from compose_envs.wrappers.reflection import ROUNDING


class LOVRDQN(Pretrained):
    """Reflects to the ball around the goal's nearest landmark, and learns the rest with a new DQN for each goal.

    Phase I fits one network for each landmark, shaped like the policy's. `eta` is computed from their values. It takes
    the arguments of `SMDPDQN`, and `landmarks`, `phase_one_steps`, `phase_one_epochs`, `phase_one_batch_size` and
    `phase_one_learning_rate`.
    """

    eta = 0.0
    _landmark: int | None = None

    def _setup_model(self) -> None:
        super()._setup_model()
        self.landmark_nets = torch.nn.ModuleList(self.policy.make_q_net() for _ in self.landmarks.states)
        self._landmark_memo: dict[bytes, np.ndarray] = {}

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        self.landmarks.check_fits(env)
        model = weakref.proxy(self)  # in a function, so that copying the env's spec does not copy the model
        return Reflection(env, lambda observation: model.landmark_q(observation), "lovr2", eta=self.eta)

    def _phase_one(self, grid: GridEnv, observations: np.ndarray) -> float:
        tables = self.landmarks.q.copy()
        tables[np.arange(len(tables)), self.landmarks.states] = 0.0
        errors = [self._fit(net, observations, q) for net, q in zip(self.landmark_nets, tables, strict=True)]
        covered = np.isfinite(self.landmarks.values).any(axis=0) & ~grid.goal_free_mdp.terminal
        self.eta = max(0.0, *(-float(self.landmark_q(observation).max()) for observation in observations[covered]))
        for env in self.wrapped_envs:
            env.eta = self.eta
        return float(np.mean(errors))

    def landmark_q(self, observation: Any) -> np.ndarray:
        """The landmark networks' Q-values for one observation, as (landmarks, primitive actions)."""
        observation = maybe_transpose(np.asarray(observation, self.observation_space.dtype), self.observation_space)
        if (key := observation.tobytes()) not in self._landmark_memo:  # the networks are frozen, and the grid finite
            with torch.no_grad():
                batch = self.policy.obs_to_tensor(observation)[0]
                self._landmark_memo[key] = torch.cat([net(batch)[:, :-1] for net in self.landmark_nets]).cpu().numpy()
        return self._landmark_memo[key]

    def get_structure(self) -> Structure:
        return super().get_structure() | landmark_structure(self.landmarks) | {"eta": np.array(self.eta)}

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        self.landmarks, self.eta = landmarks_from(structure, self.landmarks), float(structure["eta"])

    def _on_new_parameters(self, new_structure: bool) -> None:
        """The landmark networks may have changed, and with them the landmark that is nearest the goal."""
        super()._on_new_parameters(new_structure)
        self._landmark_memo.clear()
        for reflection in self.wrapped_envs:
            grid = reflection.unwrapped
            reflection.eta = self.eta
            reflection.set_goal(grid.observation_at(grid.goal))
        if self._last_obs is not None and self.env is not None:
            self.restart_episode()

    def _on_reset(self) -> None:
        super()._on_reset()
        self._landmark = self.env.get_attr("landmark")[0]  # type: ignore[union-attr]

    def _remember(self, masks: np.ndarray) -> None:
        """Masks follow from the landmark networks."""

    def _known_masks(self, batch: Any, size: int) -> np.ndarray:
        if self.env is not None and (landmark := self.env.get_attr("landmark")[0]) is not None:
            self._landmark = landmark
        masks = np.tile(np.arange(self.landmarks.q.shape[2] + 1) < self.landmarks.q.shape[2], (size, 1))
        if self._landmark is not None:
            values = np.array([self.landmark_q(one)[self._landmark].max() for one in batch.cpu().numpy()], float)
            masks ^= (-values - ROUNDING > self.eta)[:, None]
        return masks

    def _store_transition(
        self, replay_buffer: Any, buffer_action: Any, new_obs: Any, reward: Any, dones: Any, infos: Any
    ) -> None:
        """As in A.2.1, the primitive steps of a reflection are learnt from too."""
        info, primitives = infos[0], np.arange(self.landmarks.q.shape[2] + 1) < self.landmarks.q.shape[2]
        if not primitives[buffer_action[0]]:
            before = self._last_obs
            for k, observation in enumerate(info["observations"]):
                after = maybe_transpose(np.asarray(observation), self.observation_space)[None]
                done = dones & (k == info["duration"] - 1)
                replay_buffer.annotate(self.gamma, primitives)
                replay_buffer.add(before, after, np.array([info["actions"][k]]), [info["rewards"][k]], done, infos)
                before = after
        super()._store_transition(replay_buffer, buffer_action, new_obs, reward, dones, infos)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_landmark_memo"]

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        state_dicts, variables = super()._get_torch_save_params()
        return [*state_dicts, "landmark_nets"], variables
