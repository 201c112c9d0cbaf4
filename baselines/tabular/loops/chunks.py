"""Both loops run in chunks, which end where a callback has something to do."""

from typing import NamedTuple

from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback, EvalCallback

from baselines.agent_base.callbacks import StepsCheckpoint, callbacks_in, unknown_callback
from baselines.tabular.loops.session import NEVER, Session


class Budget(NamedTuple):
    """A chunk of training stops when any of these is spent."""

    steps: int
    decisions: int
    episodes: int


def _period_of(callback: BaseCallback) -> int:
    """Return the decisions between the calls in which it acts, or 0 if it counts none."""
    if isinstance(callback, EvalCallback):
        return callback.eval_freq
    return callback.save_freq if isinstance(callback, CheckpointCallback) else 0


class Callbacks:
    """They are called once for each chunk. One that we do not know needs the budget `each_decision`."""

    def __init__(self, callback: BaseCallback) -> None:
        self._callback = callback
        self._all = callbacks_in(callback)
        self.each_decision = Budget(1, 1, 1) if unknown_callback(callback) else None

    def budget(self, session: Session, step: int, most_steps: int, most_episodes: int) -> Budget:
        checkpoints = [found.due for found in self._all if type(found) is StepsCheckpoint]
        periods = [(period, found.n_calls) for found in self._all if (period := _period_of(found)) > 0]
        return Budget(
            steps=min(min([session.last_step, *checkpoints]) - step, most_steps),
            decisions=min((int(period - n_calls % period) for period, n_calls in periods), default=NEVER),
            episodes=min(session.n_episodes - session.episodes_done, most_episodes),
        )

    def call(self, decisions: int) -> bool:
        """Return whether training goes on."""
        for found in self._all if decisions != 1 else ():
            found.n_calls += decisions - 1  # `on_step` adds the last
        return self._callback.on_step()
