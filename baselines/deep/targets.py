"""What a Q-network is to learn from a batch of stored transitions: multi-step returns, and returns in hindsight."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from baselines.deep.buffers import Observations, Slots, SMDPBuffer

BestValues = Callable[[Observations, np.ndarray], np.ndarray]  # from observations and masks, by the target network
_COUNTABLE = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary


def lambda_returns(
    rewards: np.ndarray, discounts: np.ndarray, next_values: np.ndarray, traces: np.ndarray
) -> np.ndarray:
    """Return G₁ of Gₜ = rₜ + γₜ((1 - λₜ)Vₜ₊₁ + λₜGₜ₊₁) (Sutton and Barto 2018, Equation 12.18).

    The arguments are by [step, sample]. `traces` is λ, and 0 on the last step that counts.
    """
    returns = np.zeros(rewards.shape[1], rewards.dtype)
    for step in reversed(range(len(rewards))):
        future = (1 - traces[step]) * next_values[step] + traces[step] * returns
        returns = rewards[step] + discounts[step] * future
    return returns


def tells_goals(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Dict) and {"achieved_goal", "desired_goal"} <= space.keys()


def check_goals(who: str, space: Any) -> None:
    if not tells_goals(space):
        raise ValueError(f"{who} needs a Dict observation with achieved_goal and desired_goal, as SB3's HER does.")
    if not isinstance(space["desired_goal"], _COUNTABLE):
        raise ValueError(f"{who} needs goals that can be hit exactly: Discrete, MultiDiscrete or MultiBinary.")


def later_goals(buffer: SMDPBuffer, slots: Slots, within: int | None = None) -> np.ndarray:
    """Draw a goal that each transition's episode came to: by that step, or by one of up to `within` more."""
    rows, envs = slots
    ahead = np.random.randint(buffer.steps_left(slots).clip(0, within) + 1)
    after: Any = buffer.next_observations
    return after["achieved_goal"][(rows + ahead) % buffer.buffer_size, envs]


class Hindsight:
    """Transitions as if their goal had been one that their episode came to later (Andrychowicz et al. 2017).

    Coming to that goal ends the episode. Each gets a return of one step, since the next steps had another aim.
    """

    def __init__(self, buffer: SMDPBuffer, slots: Slots, normalizer: VecNormalize | None) -> None:
        self._buffer, self._slots, self._normalizer = buffer, slots, normalizer
        self.goals = later_goals(buffer, slots)

    def targets(self, env: VecEnv, best_values: BestValues, normalizer: VecNormalize | None) -> np.ndarray:
        buffer, slots = self._buffer, self._slots
        after: Any = buffer.batch(buffer.next_observations, slots, self._normalizer)
        after["desired_goal"] = self.goals
        achieved = after["achieved_goal"]
        infos: list[dict[str, object]] = [{}] * len(achieved)
        (rewards,) = env.env_method("compute_reward", achieved, self.goals, infos, indices=[0])
        rewards = np.asarray(rewards, np.float32).reshape(len(achieved))
        has_arrived = (achieved == self.goals).reshape(len(achieved), -1).all(axis=1)
        future = ~has_arrived * buffer.discounts[slots] * best_values(after, buffer.next_masks[slots])
        return (normalizer.normalize_reward(rewards) if normalizer else rewards) + future
