"""An agent that never learns. It shows how much of a task a single action solves."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, MaybeCallback, PyTorchObs

from compose_envs import _checks


class FixedPolicy(BasePolicy):
    action = 0

    def _predict(self, observation: PyTorchObs, deterministic: bool = False) -> torch.Tensor:
        batch = next(iter(observation.values())) if isinstance(observation, dict) else observation
        return torch.full((len(batch),), self.action)


class FixedAction(BaseAlgorithm):
    """Takes the same `action`, whatever it sees."""

    policy_aliases = dict.fromkeys(["MlpPolicy", "CnnPolicy", "MultiInputPolicy"], FixedPolicy)

    def __init__(
        self,
        policy: str,
        env: GymEnv | None,
        action: int = 0,
        seed: int | None = None,
        device: str = "cpu",
        _init_setup_model: bool = True,
    ) -> None:
        kinds = (spaces.Discrete,)
        super().__init__(
            policy, env, 0.0, device=device, support_multi_env=True, seed=seed, supported_action_spaces=kinds
        )
        self.action = action
        if _init_setup_model:
            self._setup_model()

    def _setup_model(self) -> None:
        assert isinstance(self.action_space, spaces.Discrete)
        self.set_random_seed(self.seed)
        self.policy = policy = FixedPolicy(self.observation_space, self.action_space)
        policy.action = _checks.index("action", self.action, int(self.action_space.n))

    def learn(  # type: ignore[override]
        self, total_timesteps: int, callback: MaybeCallback = None, reset_num_timesteps: bool = True, **_: Any
    ) -> "FixedAction":
        """Play for so many steps, so that whatever watches the env can count its regret."""
        last_step, callback = self._setup_learn(total_timesteps, callback, reset_num_timesteps)
        assert self.env is not None
        callback.on_training_start(locals(), globals())
        while self.num_timesteps < last_step:
            self._last_obs, rewards, dones, infos = self.env.step(np.full(self.n_envs, self.action))  # type: ignore[assignment]
            self.num_timesteps += self.n_envs
            callback.update_locals({"rewards": rewards, "dones": dones, "infos": infos})
            if not callback.on_step():
                break
        callback.on_training_end()
        return self
