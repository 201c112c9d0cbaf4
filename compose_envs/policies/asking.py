"""What a trained model does at given observations."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from compose_envs.wrappers.actor import Model

_BATCH = 1024


class Decision(NamedTuple):
    chances: dict[int, float]  # of each action
    memory: Any = None  # the model's state afterwards


def _stacked(observations: list[Any], space: object) -> object:
    if isinstance(observations[0], dict):
        return {key: np.array([one[key] for one in observations]) for key in observations[0]}
    if isinstance(space, spaces.Tuple):
        return tuple(map(np.array, zip(*observations, strict=True)))
    return np.array(observations)


class Respondent:
    """Any object with SB3's `predict`. A maskable one gets masks, and one from under `VecNormalize` its statistics."""

    def __init__(self, model: Model, deterministic: bool, example: object) -> None:
        self.model, self.deterministic = model, deterministic
        self._takes_masks = "action_masks" in inspect.signature(model.predict).parameters
        self._normalizer = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
        self.has_memory = model.predict(self._batch([example]), deterministic=True)[1] is not None
        self._policy: Any = getattr(model, "policy", None)
        if not deterministic and (self.has_memory or not hasattr(self._policy, "get_distribution")):
            raise ValueError("deterministic=False needs an actor-critic without a memory, such as PPO or A2C.")

    def _batch(self, observations: list[object]) -> object:
        batch = _stacked(observations, getattr(self.model, "observation_space", None))
        return batch if self._normalizer is None else self._normalizer.normalize_obs(batch)

    def decide(
        self, observations: list[object], masks: list[np.ndarray | None], memories: list[object]
    ) -> list[Decision]:
        """A mask is None on an env without any, and a memory is None when an episode begins."""
        size, decisions = 1 if self.has_memory else _BATCH, list[Decision]()
        for first in range(0, len(observations), size):
            some = slice(first, first + size)
            arguments = {"action_masks": np.array(masks[some])} if self._takes_masks and masks[0] is not None else {}
            decisions += self._decide_batch(self._batch(observations[some]), memories[first], arguments)
        return decisions

    def _decide_batch(self, batch: object, memory: object, arguments: Mapping[str, object]) -> list[Decision]:
        if not self.deterministic:
            policy = self._policy
            policy.set_training_mode(False)
            distribution = policy.get_distribution(policy.obs_to_tensor(batch)[0], **arguments).distribution
            rows = distribution.probs.detach().cpu().numpy().astype(float)
            return [Decision({a: p for a, p in enumerate((row / row.sum()).tolist()) if p > 0}) for row in rows]
        if self.has_memory:
            arguments = {**arguments, "state": memory, "episode_start": np.array([memory is None])}
        actions, memory = self.model.predict(batch, deterministic=True, **arguments)
        return [Decision({int(action): 1.0}, memory) for action in actions]
