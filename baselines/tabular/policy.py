from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy

from baselines.migrations import old_models
from baselines.tabular.tables import Tables


class TablePolicy(BasePolicy):
    """It has a tabular agent's arrays as its state dict, so that SB3 saves and loads them like weights."""

    def __init__(
        self, observation_space: spaces.Space, action_space: spaces.Space, predict: Callable, tables: Tables
    ) -> None:
        super().__init__(observation_space, action_space)
        self._agent_predict = predict
        self._tables = tables

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self._tables.arrays

    def predict(self, *args: object, **kwargs: object) -> Any:
        return self._agent_predict(*args, **kwargs)

    def _predict(self, observation: object, deterministic: bool = False) -> torch.Tensor:
        return torch.as_tensor(self.predict(observation, deterministic=deterministic)[0])

    def save(self, path: str) -> None:
        raise NotImplementedError("A table cannot act without its agent. Save and load the whole model.")

    def get_extra_state(self) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(array.copy()) for name, array in self.arrays.items()}

    def set_extra_state(self, state: dict[str, torch.Tensor]) -> None:
        arrays = {name: tensor.cpu().numpy() for name, tensor in state.items()}
        self._tables.take_over(old_models.upgraded_tables(arrays, self.arrays))
