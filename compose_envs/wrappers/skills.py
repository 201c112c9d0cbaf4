"""A trained model as an option's policy."""

import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.wrappers.actor import Model
from compose_envs.wrappers.extended_actions import MAX_DURATION


class Skill:
    """A trained model, with what it needs to act in another env than its own. Use it as an `Option`'s policy.

    :param model: anything with SB3's `predict`. It is asked for its deterministic action.
    :param observe: turns the env's observation into one of the env that the model was trained on.
    :param normalize: the `VecNormalize` that it was trained under, or the file that one was saved to. By default the
        model's own, which a loaded model no longer has. The statistics are copied, so they stay as they are now. The
        file is a pickle: load only one that you trust.
    :param max_steps: the option ends after this many steps, if its termination has not ended it sooner.
    """

    def __init__(
        self,
        model: Model,
        observe: Callable[[Any], Any] | None = None,
        normalize: object = None,
        max_steps: int | None = None,
    ) -> None:
        if isinstance(model, type) or not hasattr(model, "predict"):
            raise ValueError(f"A skill needs a trained model with SB3's method predict, not {model!r:.80}.")
        if not (observe is None or callable(observe)):
            raise ValueError(f"observe must be a function of the env's observation, not {observe!r:.80}.")
        self.model, self.observe = model, observe
        self.max_steps = None if max_steps is None else _checks.count("max_steps", max_steps, 1, MAX_DURATION)
        if normalize is None and hasattr(model, "get_vec_normalize_env"):
            normalize = model.get_vec_normalize_env()
        self.normalizer = None if normalize is None else _copy_of(normalize)

    def adapted(self, observation: Any) -> Any:
        """Return the env's observation as the model saw such ones in training."""
        if self.observe is not None:
            observation = self.observe(observation)
        if self.normalizer is None:
            return observation
        if (shape := self.normalizer.observation_space.shape) not in (None, np.shape(observation)):
            raise ValueError(
                f"This skill was trained on observations of the shape {shape}, not {np.shape(observation)}. Its "
                "`observe` must turn the env's into those."
            )
        return self.normalizer.normalize_obs(observation)

    def predict(self, observation: object, *args: object, **kwargs: object) -> Any:
        """Return the model's own `predict`, for one observation of the env."""
        return self.model.predict(self.adapted(observation), *args, **kwargs)

    def __deepcopy__(self, memo: dict) -> "Skill":
        return self  # Gymnasium copies a wrapper's arguments into its spec


def _copy_of(normalize: object) -> Any:
    """A pickled `VecNormalize` has its statistics, but not its envs."""
    if isinstance(normalize, str | os.PathLike):
        try:
            return pickle.loads(Path(normalize).expanduser().read_bytes())
        except (pickle.UnpicklingError, EOFError):
            raise ValueError(f"{normalize} is not a file that VecNormalize.save has written.") from None
    if not hasattr(normalize, "normalize_obs"):
        raise ValueError(f"normalize must be a VecNormalize or the path of a saved one, not {normalize!r:.80}.")
    return pickle.loads(pickle.dumps(normalize))


def step_limit_of(policy: object) -> int | None:
    return policy.max_steps if isinstance(policy, Skill) else None
