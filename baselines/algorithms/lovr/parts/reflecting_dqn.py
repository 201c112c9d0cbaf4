"""LOVR2 over DQN (Denis 2019, Chapter 3)."""

import weakref
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first, maybe_transpose
from stable_baselines3.common.vec_env import VecEnv, VecTransposeImage

from baselines.agent_base.stored_agent import Structure
from baselines.algorithms.lovr.parts.landmark_agent import landmark_structure, landmarks_from
from baselines.algorithms.lovr.parts.pretrained_dqn import Pretrained
from baselines.deep.as_seen import as_seen, can_be_told, shows_frames_as_they_are
from baselines.deep.buffers import SMDPBuffer, Transitions
from baselines.deep.decisions import Decisions
from baselines.deep.networks import fit
from baselines.deep.smdp_dqn import Env, Policy
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers import Reflection
from compose_envs.wrappers.reflection import goal_observation, reflection_mask


class ReflectingDQN(Pretrained):
    """Reflects to the ball around the goal's nearest landmark, and learns the rest with a new DQN for each goal.

    Phase I fits one network for each landmark, shaped like the policy's. `eta` is computed from their values. Without
    `has_phase_one`, this class adds nothing to `SMDPDQN`.
    """

    eta = 0.0
    frame_space: spaces.Space | None = None  # what the landmark networks see, if the policy sees something else
    _fitted = "landmark_nets"
    _landmark: int | None = None

    def __init__(self, policy: Policy, env: Env, *args: object, **kwargs: Any) -> None:
        if self.has_phase_one and isinstance(env, VecEnv) and not shows_frames_as_they_are(env):
            space: Any = env.unwrapped.observation_space
            is_transposed = is_image_space(space) and not is_image_space_channels_first(space)
            self.frame_space = VecTransposeImage.transpose_space(space) if is_transposed else space
        super().__init__(policy, env, *args, **kwargs)

    def idle_arguments(self) -> dict[str, str]:
        idle = {"n_steps": "the steps within a reflection are stored between the decisions"}
        return super().idle_arguments() | (idle if self.has_phase_one else {})

    def _setup_model(self) -> None:
        super()._setup_model()
        if not self.has_phase_one:
            return
        self._frame_policy: Any = self.policy
        if self.frame_space is not None:
            arguments = self.policy_kwargs | {"normalize_images": True}
            policy = self.policy_class(self.frame_space, self.action_space, self.lr_schedule, **arguments)
            self._frame_policy = policy.to(self.device)
        self.landmark_nets = torch.nn.ModuleList(self._frame_policy.make_q_net() for _ in self.landmarks.states)
        self._landmark_memo: dict[bytes, np.ndarray] = {}

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        if not self.has_phase_one:
            return env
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

    def _fit(self, network: torch.nn.Module, observations: np.ndarray, q: np.ndarray) -> float:
        known = np.isfinite(q).all(axis=1)
        inputs = self._frame_policy.obs_to_tensor(observations[known])[0]
        return fit(network, lambda: inputs, q[known], *self._fitting)

    def landmark_q(self, observation: np.ndarray | int) -> np.ndarray:
        """Return the landmark networks' Q-values for one observation, as (landmarks, primitive actions)."""
        space = self._frame_policy.observation_space
        observation = maybe_transpose(np.asarray(observation, space.dtype), space)
        if (key := observation.tobytes()) not in self._landmark_memo:  # the networks are frozen, and the grid finite
            with torch.no_grad():
                batch = self._frame_policy.obs_to_tensor(observation)[0]
                self._landmark_memo[key] = torch.cat([net(batch)[:, :-1] for net in self.landmark_nets]).cpu().numpy()
        return self._landmark_memo[key]

    def get_structure(self) -> Structure:
        if not self.has_phase_one:
            return super().get_structure()
        return super().get_structure() | landmark_structure(self.landmarks) | {"eta": np.array(self.eta)}

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        if self.has_phase_one:
            self.landmarks = landmarks_from(structure, self.landmarks)
            self.eta = float(structure["eta"])

    def _on_new_parameters(self, new_structure: bool) -> None:
        """The landmark networks may have changed, and with them the landmark that is nearest the goal."""
        super()._on_new_parameters(new_structure)
        if not self.has_phase_one:
            return
        self._landmark_memo.clear()
        for reflection in self.wrapped_envs:
            reflection.eta = self.eta
            reflection.set_goal(goal_observation(reflection.env))
        if self._last_obs is not None and self.env is not None:
            self.restart_episode()

    def _on_reset(self) -> None:
        super()._on_reset()
        if self.has_phase_one:
            self._landmark = self._require_env().get_attr("landmark", 0)[0]

    def _remember(self, masks: np.ndarray) -> None:
        """Masks follow from the landmark networks."""
        if not self.has_phase_one:
            super()._remember(masks)

    def _known_masks(self, batch: Any, size: int) -> np.ndarray:
        """Where they are not known, a primitive will do: outside the ball, the wrapper reflects in its place."""
        if not self.has_phase_one:
            return super()._known_masks(batch, size)
        if self.env is not None and (landmark := self.env.get_attr("landmark", 0)[0]) is not None:
            self._landmark = landmark
        if self._landmark is None or self.frame_space is not None:
            return np.tile(self._primitives, (size, 1))
        values = (self.landmark_q(one).max(axis=1).astype(float) for one in batch)
        n_primitives = self.landmarks.q.shape[2]
        return np.array([reflection_mask(one, self._landmark, "lovr2", self.eta, n_primitives) for one in values])

    @property
    def _primitives(self) -> np.ndarray:
        return np.arange(self.action_space.n) < self.landmarks.q.shape[2]

    def _store(self, buffer: SMDPBuffer, step: Decisions) -> None:
        """As in A.2.1, the primitive steps of a reflection are learnt from too."""
        if self.has_phase_one:
            reflecting = np.flatnonzero(step.actions == self.landmarks.q.shape[2])
            if len(reflecting) and can_be_told(self._require_env()):
                buffer.extend_by(self._inner_steps(step, reflecting))
        super()._store(buffer, step)

    def _inner_steps(self, step: Decisions, envs: np.ndarray) -> Transitions:
        infos = [step.infos[env] for env in envs.tolist()]
        frames, actions, rewards = (
            np.array([entry for info in infos for entry in info[key]]) for key in ("observations", "actions", "rewards")
        )
        durations = step.durations[envs]
        firsts = durations.cumsum() - durations

        def history(ago: int) -> np.ndarray:
            return frames[np.maximum(np.arange(len(frames)) - ago, firsts.repeat(durations))]

        after = as_seen(self._require_env(), history, unless=self._observation_normalizer)
        before = np.roll(after, 1, axis=0)
        before[firsts] = self._last_stored_obs[envs]
        dones = np.zeros(len(frames), bool)
        dones[firsts + durations - 1] = step.dones[envs]
        timeouts = dones & step.truncated[envs].repeat(durations)
        return Transitions(before, after, actions, rewards, dones, timeouts, self.gamma, self._primitives)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_landmark_memo", "_frame_policy"]
