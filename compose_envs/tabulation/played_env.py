"""Any env, with its observations numbered and its time limit noted as it is played."""

from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs.tabulation.env_graph import ending_of
from compose_envs.tabulation.trials import Outcome
from compose_envs.tabulation.views import Views

Step = tuple[Any, Any, bool, bool, dict[str, Any]]


class TimeLimitFinder:
    """Works an env's own time limit out from when it truncates."""

    def __init__(self) -> None:
        self.limit: int | None = None
        self._longest_untruncated = 0

    def note(self, time: int, is_truncated: bool) -> None:
        if is_truncated:
            self.limit = min(self.limit or time, time)
        else:
            self._longest_untruncated = max(self._longest_untruncated, time)
        if self.limit and self.limit <= self._longest_untruncated:
            raise ValueError(
                f"The env truncated one episode at step {self.limit:,}, and let another go on. A table can keep only "
                "a time limit that is the same for all episodes. Let the env terminate there instead."
            )


class PlayedEnv:
    """A *view* is an observation, with the action mask if the env has one.

    :param outer_limit: the time limit of the wrappers that have been taken off the env.
    """

    def __init__(self, env: gym.Env, seeds: list[int], outer_limit: int | None) -> None:
        self.env = env
        self.seeds = seeds
        self.outer_limit = outer_limit
        self.n_actions = int(env.action_space.n)  # type: ignore[attr-defined]
        self.time_limit = TimeLimitFinder()
        self.reports_success = False
        self._masks: dict[int, np.ndarray] = {}  # of each view
        self._time = 0

        _, info = env.reset(seed=seeds[0])
        _ = env.unwrapped.np_random  # which makes it, if the env's reset has not
        has_mask_at_once = env.has_wrapper_attr("action_masks") or "action_mask" in info
        self.has_masks = has_mask_at_once or "action_mask" in env.step(0)[4]
        with_mask = gym.spaces.Tuple([env.observation_space, gym.spaces.MultiBinary(self.n_actions)])
        self.views = Views(with_mask if self.has_masks else env.observation_space)

    def _view(self, observation: object, info: dict[str, Any]) -> int:
        if not self.has_masks:
            return self.views.number(observation)
        mask = info.get("action_mask")
        if mask is None and self.env.has_wrapper_attr("action_masks"):
            mask = self.env.get_wrapper_attr("action_masks")()
        mask = np.array(mask, bool) if mask is not None and np.any(mask) else np.ones(self.n_actions, bool)
        view = self.views.number((observation, mask))
        self._masks[view] = mask
        return view

    def is_masked(self, view: int, action: int) -> bool:
        return self.has_masks and not self._masks[view][action]

    def outcome_of(self, step: Step, time: int) -> tuple[Outcome, bool]:
        """Read what the env's `step` has returned, and say too whether the episode is truncated."""
        observation, reward, terminated, truncated, info = step
        if terminated:
            self.reports_success |= "is_success" in info
        else:
            self.time_limit.note(time, bool(truncated))
        ending = ending_of(terminated, info.get("is_success", False))
        return Outcome(self._view(observation, info), float(reward), ending), truncated or time == self.outer_limit

    def begin(self, level: int) -> int:
        self._time = 0
        return self._view(*self.env.reset(seed=self.seeds[level]))

    def play(self, action: int) -> tuple[Outcome, bool]:
        self._time += 1
        return self.outcome_of(self.env.step(action), self._time)

    def describe(self, view: int, action: int) -> str:
        observation = self.views.observer(np.array([view])).one(0)
        text = " ".join(repr(observation[0] if self.has_masks else observation).split())
        return f"action {action} at the observation {text:.120}"

    def chance_at(self, view: int, action: int) -> str:
        return (
            f"The env moves by chance: {self.describe(view, action)} did not always do the same. Only a deterministic "
            "env can be tabulated. If you know its probabilities, use TabularMDP.from_transitions."
        )
