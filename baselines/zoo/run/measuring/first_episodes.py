"""One budget of episodes, however many envs play them."""

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback


class FirstEpisodes(BaseCallback):
    """Records the first `count` episodes that start, in that order, and stops training once they have all ended.

    The first to end would be the short ones, which flatters an agent that has many envs.
    """

    def __init__(self, count: int) -> None:
        super().__init__()
        self.starts = np.zeros(count, int)  # states
        self.returns = np.zeros(count)
        self.lengths = np.zeros(count, int)  # in primitive steps
        self._n_started = 0

    def _on_training_start(self) -> None:
        self._playing = np.zeros(self.training_env.num_envs, int)  # the number of each env's episode
        self._start(np.arange(len(self._playing)))

    def _start(self, envs: np.ndarray) -> None:
        self._playing[envs] = self._n_started + np.arange(len(envs))
        self._n_started += len(envs)
        counted = envs[self._playing[envs] < len(self.starts)]
        self.starts[self._playing[counted]] = self.training_env.get_attr("state", counted.tolist())

    def _on_step(self) -> bool:
        counted = self._playing < len(self.starts)
        episodes = self._playing[counted]
        self.returns[episodes] += self.locals["rewards"][counted]
        self.lengths[episodes] += self.locals["step"].durations[counted]
        if len(ended := np.flatnonzero(self.locals["dones"])):
            self._start(ended)
        return bool(self._playing.min() < len(self.starts))
