"""LOVR2 over DQN (Denis 2019, Chapter 3)."""

import weakref

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.preprocessing import maybe_transpose
from stable_baselines3.common.type_aliases import PyTorchObs

from baselines.agent_base.stored_agent import Structure
from baselines.algorithms.lovr.parts.landmark_agent import landmark_structure, landmarks_from
from baselines.algorithms.lovr.parts.pretrained_dqn import Pretrained
from baselines.deep.buffers import SMDPBuffer
from baselines.deep.smdp_dqn import VecStep
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers import Reflection
from compose_envs.wrappers.reflection import reflection_mask


class LOVRDQN(Pretrained):
    """Reflects to the ball around the goal's nearest landmark, and learns the rest with a new DQN for each goal.

    Phase I fits one network for each landmark, shaped like the policy's. `eta` is computed from their values. It takes
    the arguments of `SMDPDQN`, and `landmarks`, `phase_one_steps`, `phase_one_epochs`, `phase_one_batch_size` and
    `phase_one_learning_rate`.
    """

    eta = 0.0
    _fitted = "landmark_nets"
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

    def landmark_q(self, observation: np.ndarray | int) -> np.ndarray:
        """Return the landmark networks' Q-values for one observation, as (landmarks, primitive actions)."""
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
        self.landmarks = landmarks_from(structure, self.landmarks)
        self.eta = float(structure["eta"])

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

    def _known_masks(self, batch: PyTorchObs, size: int) -> np.ndarray:
        if self.env is not None and (landmark := self.env.get_attr("landmark")[0]) is not None:
            self._landmark = landmark
        if self._landmark is None:
            return np.tile(self._primitives, (size, 1))
        values = (self.landmark_q(one).max(axis=1).astype(float) for one in torch.as_tensor(batch).cpu().numpy())
        n_primitives = self.landmarks.q.shape[2]
        return np.array([reflection_mask(one, self._landmark, "lovr2", self.eta, n_primitives) for one in values])

    @property
    def _primitives(self) -> np.ndarray:
        return np.arange(self.action_space.n) < self.landmarks.q.shape[2]

    def _store(self, buffer: SMDPBuffer, step: VecStep) -> None:
        """As in A.2.1, the primitive steps of a reflection are learnt from too."""
        (info,) = step.infos
        if not self._primitives[step.actions[0]]:
            before = self._last_obs
            for k, observation in enumerate(info["observations"]):
                after = maybe_transpose(np.asarray(observation), self.observation_space)[None]
                done = step.dones & (k == info["duration"] - 1)
                buffer.annotate(self.gamma, self._primitives)
                buffer.add(before, after, np.array([info["actions"][k]]), [info["rewards"][k]], done, step.infos)
                before = after
        super()._store(buffer, step)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_landmark_memo"]
