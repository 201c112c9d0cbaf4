"""Callbacks that count primitive steps, where SB3's count decisions."""

import io
import pickle
from pathlib import Path

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import (
    BaseCallback,
    CallbackList,
    CheckpointCallback,
    ConvertCallback,
    EvalCallback,
    ProgressBarCallback,
)

from compose_envs import _interrupts
from compose_envs._files import replacing, write


def callbacks_in(callback: BaseCallback) -> list[BaseCallback]:
    """Return a callback, and every one that lists hold below it."""
    children = callback.callbacks if type(callback) is CallbackList else []
    return [callback, *(found for child in children for found in callbacks_in(child))]


class StepsProgressBar(ProgressBarCallback):
    """SB3's bar counts calls, and this one primitive steps."""

    def _on_training_start(self) -> None:
        super()._on_training_start()
        self._shown = self.model.num_timesteps

    def _on_step(self) -> bool:
        self.pbar.update(self.model.num_timesteps - self._shown)
        self._shown = self.model.num_timesteps
        return True


class StepsCheckpoint(BaseCallback):
    """It saves the model at the first decision that ends on or after each multiple of `every` primitive steps."""

    def __init__(self, every: int, folder: Path) -> None:
        super().__init__()
        self.every = every
        self.folder = folder

    def _on_training_start(self) -> None:
        self._plan_next()

    def _plan_next(self) -> None:
        self.due = (self.model.num_timesteps // self.every + 1) * self.every

    def _on_step(self) -> bool:
        if self.model.num_timesteps >= self.due:
            save_whole(self.model, self.folder / f"model_{self.model.num_timesteps}_steps.zip")
            self._plan_next()
        return True


_KNOWN_CALLBACKS = (CallbackList, CheckpointCallback, EvalCallback, StepsCheckpoint, StepsProgressBar)


def unknown_callback(callback: BaseCallback) -> str | None:
    """Return why a loop has to stop for the callbacks after each decision, if it has to."""
    for found in callbacks_in(callback):
        is_empty = type(found) is ConvertCallback and found.callback is None
        if not is_empty and type(found) not in _KNOWN_CALLBACKS:
            return f"the callback {type(found).__name__} must see every step"
    return None


@_interrupts.postponed()  # torch turns Ctrl-C within a save into a RuntimeError
def save_whole(model: BaseAlgorithm, path: Path) -> None:
    """Write the file whole or not at all. The statistics of a `VecNormalize` go beside it."""
    model.save(content := io.BytesIO())
    with replacing(path, suffix=".partial") as temporary:
        temporary.write_bytes(content.getvalue())
        if normalizer := model.get_vec_normalize_env():  # last, so that new statistics never join an old model
            write(statistics_beside(path), pickle.dumps(normalizer))


def statistics_beside(model: Path) -> Path:
    return model.with_suffix(".vecnormalize.pkl")
