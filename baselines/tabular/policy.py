from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy

from baselines.migrations import models_1, models_2
from baselines.tabular.tables import Tables

_NEEDS_AGENT = "A table cannot act without its agent. Save and load the whole model."


class TablePolicy(BasePolicy):
    """Has a tabular agent's arrays as its state dict, so that SB3 saves and loads them like weights."""

    def __init__(
        self, observation_space: spaces.Space, action_space: spaces.Space, predict: Any, tables: Tables
    ) -> None:
        super().__init__(observation_space, action_space)
        self._agent_predict, self._tables = predict, tables

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self._tables.arrays

    def predict(self, *args: Any, **kwargs: Any) -> Any:
        return self._agent_predict(*args, **kwargs)

    def _predict(self, observation: Any, deterministic: bool = False) -> torch.Tensor:
        return torch.as_tensor(self.predict(observation, deterministic=deterministic)[0])

    def save(self, path: str) -> None:
        raise NotImplementedError(_NEEDS_AGENT)

    @classmethod
    def load(cls, path: str, device: Any = "auto") -> "TablePolicy":
        raise NotImplementedError(_NEEDS_AGENT)

    def get_extra_state(self) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(array.copy()) for name, array in self.arrays.items()}

    def set_extra_state(self, state: dict[str, torch.Tensor]) -> None:
        arrays = {name: tensor.cpu().numpy() for name, tensor in state.items()}
        if models_1.has_tables(arrays):
            arrays = models_1.upgraded_tables(arrays, self.arrays)
        if models_2.has_tables(arrays, self.arrays):
            arrays = models_2.upgraded_tables(arrays, self.arrays)
        for name in self._tables.lasting("episode"):  # another kind of agent may remember other things
            arrays.setdefault(name, self.arrays[name])
        for name in self.arrays:
            other = arrays.get(name)
            if other is None or not self._tables.fits(name, other) or (other != other).any():
                raise RuntimeError(f"The saved table {name!r} does not fit this agent, or holds NaN.")
        self._tables.grow_like(arrays)
        for name, own in self.arrays.items():
            own[...] = arrays[name]
