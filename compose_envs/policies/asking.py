"""What a trained model does at given observations."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs.wrappers.actor import Model

BATCH = 1024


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
        self._normalizer: Any = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
        if hasattr(model, "normalize_obs"):  # it adds something to what the statistics are of
            self._normalizer = model
        self.has_memory = (
            model.predict(self._arguments(self.batch_of([example]), None)[0], deterministic=True)[1] is not None
        )
        self._policy: Any = getattr(model, "policy", None)
        if not deterministic and (self.has_memory or not hasattr(self._policy, "get_distribution")):
            raise ValueError("deterministic=False needs an actor-critic without a memory, such as PPO or A2C.")

    @property
    def is_sb3s(self) -> bool:
        """Whether it is a model of SB3's kind, which has an answer for any observation."""
        return hasattr(self._policy, "obs_to_tensor")

    def batch_of(self, observations: list[object]) -> object:
        return _stacked(observations, getattr(self.model, "observation_space", None))

    def _arguments(self, batch: object, masks: ArrayLike | None) -> tuple[object, dict[str, object]]:
        batch = batch if self._normalizer is None else self._normalizer.normalize_obs(batch)
        return batch, {"action_masks": np.array(masks)} if self._takes_masks and masks is not None else {}

    def _probabilities(self, batch: object, arguments: Mapping[str, object]) -> np.ndarray:
        policy = self._policy
        policy.set_training_mode(False)
        distribution = policy.get_distribution(policy.obs_to_tensor(batch)[0], **arguments).distribution
        rows = distribution.probs.detach().cpu().numpy().astype(float)
        return rows / rows.sum(axis=1, keepdims=True)

    def chances(self, batch: object, masks: np.ndarray | None, n_actions: int) -> np.ndarray:
        """Return a row with the chance of each action, for each observation. The model must have no memory."""
        batch, arguments = self._arguments(batch, masks)
        if not self.deterministic:
            rows = self._probabilities(batch, arguments)
            _checks.index("The model's action", rows.nonzero()[1].max(), n_actions)
            return np.pad(rows[:, :n_actions], [(0, 0), (0, max(n_actions - rows.shape[1], 0))])
        actions = np.asarray(self.model.predict(batch, deterministic=True, **arguments)[0]).astype(int).ravel()
        for action in (actions.min(), actions.max()):
            _checks.index("The model's action", int(action), n_actions)
        return actions[:, None] == np.arange(n_actions)

    def decide(self, observations: list[object], masks: list[Any], memories: list[object]) -> list[Decision]:
        """A mask is None on an env without any, and a memory is None when an episode begins."""
        size, decisions = 1 if self.has_memory else BATCH, list[Decision]()
        for first in range(0, len(observations), size):
            some = slice(first, first + size)
            batch, arguments = self._arguments(
                self.batch_of(observations[some]), None if masks[0] is None else masks[some]
            )
            decisions += self._decide_batch(batch, memories[first], arguments)
        return decisions

    def _decide_batch(self, batch: object, memory: object, arguments: Mapping[str, object]) -> list[Decision]:
        if not self.deterministic:
            rows = self._probabilities(batch, arguments).tolist()
            return [Decision({action: p for action, p in enumerate(row) if p > 0}) for row in rows]
        if self.has_memory:
            arguments = {**arguments, "state": memory, "episode_start": np.array([memory is None])}
        actions, memory = self.model.predict(batch, deterministic=True, **arguments)
        return [Decision({int(action): 1.0}, memory) for action in actions]
