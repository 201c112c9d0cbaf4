"""HMAC over DQN (Denis 2019, Chapter 2). docs/hmac.md describes both variants."""

from typing import Any, Literal

import gymnasium as gym
import numpy as np

from baselines.agent_base.agent import make_env
from baselines.agent_base.macro_owner import MacroOwner
from baselines.agent_base.stored_agent import Structure
from baselines.algorithms.hmac.parts.chaining import NONE, chain
from baselines.deep.buffers import Observations, SMDPBuffer
from baselines.deep.decisions import Decisions
from baselines.deep.defaults import with_defaults
from baselines.deep.smdp_dqn import SMDPDQN, Env, Policy
from compose_envs import _checks
from compose_envs.wrappers.extended_actions import SuccessTest, succeeded

_DEFAULTS = {"gamma": 0.9, "learning_rate": 1e-3, "n_steps": 3, "recall": 1.0}
_THESIS_CAPACITY, _THESIS_GREEDY_EVERY = 64, 10


class HMACDQN(MacroOwner, SMDPDQN):
    """`SMDPDQN` that makes macros of its successes. It takes the arguments of `SMDPDQN`.

    :param variant: with "explore", a macro is a successful episode without its loops. When the agent goes in circles, it
        runs the rest of a macro that has passed through the same observation. The network has only primitive actions.
        With "thesis", it chains its last two decisions whenever a greedy episode succeeds, and each macro is an action.
    :param capacity: the number of macros that it keeps: by default 1,000, and 64 for "thesis".
    :param max_length: the most primitive steps for which a macro runs.
    :param greedy_every: play one training episode in this many greedily: by default none, and 10 for "thesis". With
        None, only `greedy_episode` chains.
    :param is_success: as in `Reflection`.
    """

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        variant: str = "explore",
        capacity: int | None = None,
        max_length: int = 512,
        greedy_every: int | Literal["default"] | None = "default",
        is_success: SuccessTest | None = None,
        **kwargs: Any,
    ) -> None:
        self.variant = _checks.choice("variant", variant, ["explore", "thesis"])
        if greedy_every == "default":
            greedy_every = _THESIS_GREEDY_EVERY if self.wraps_env else None
        self.greedy_every = None if greedy_every is None else _checks.count("greedy_every", greedy_every)
        self.is_success = is_success
        if self.wraps_env:
            env = self.reserve_macros(env, _THESIS_CAPACITY if capacity is None else capacity, max_length)
        else:
            env = make_env(env)
            self.max_length = _checks.count("max_length", max_length)
            self._most_paths = self._most_paths if capacity is None else _checks.count("capacity", capacity, 0)
            kwargs = with_defaults(_DEFAULTS, env, args, kwargs)
        super().__init__(policy, env, *args, **kwargs)

    @property
    def wraps_env(self) -> bool:  # type: ignore[override]
        return self.variant == "thesis"

    def idle_arguments(self) -> dict[str, str]:
        idle = {"recall": 'the macros of variant="thesis" are actions'} if self.wraps_env else {}
        return super().idle_arguments() | idle

    @property
    def macros(self) -> list[list[int]]:
        """Return each macro as primitive actions, the oldest first."""
        return super().macros if self.wraps_env else [list(path.actions) for path in self._paths.in_use()]

    @property
    def macro_parents(self) -> list[tuple[int, int]]:
        """Return the two actions that each macro was chained from, or (-1, -1). The second may be cut short."""
        return super().macro_parents if self.wraps_env else [(NONE, NONE)] * len(self.macros)

    def _on_reset(self) -> None:
        super()._on_reset()
        self._previous = np.full(self.n_envs, NONE)
        self._greedy = np.zeros(self.n_envs, bool)

    def set_structure(self, structure: Structure) -> None:
        old = self.macros
        super().set_structure(structure)
        self._keeps_old_macros = self.macros[: len(old)] == old

    def _on_new_parameters(self, new_structure: bool) -> None:
        """Stored transitions name macros by their slots, which may now hold others."""
        super()._on_new_parameters(new_structure)
        if not self.wraps_env:
            return
        if new_structure and not self._keeps_old_macros:
            self.replay_buffer.reset()
        if new_structure and self._last_obs is not None and self.env is not None:
            self.restart_episode()

    def _chain(self, first: int, second: int, observation: object, terminated: bool, info: dict[str, Any]) -> None:
        won = self.wraps_env and succeeded(self.is_success, observation, info["rewards"][-1], terminated, info)
        if won and first != NONE and chain(self.macro_set, int(first), int(second), info["duration"])[1]:
            self.replay_buffer.forget_values()

    def greedy_episode(self, env: gym.Env, seed: int | None = None) -> list[dict[str, Any]]:
        """Play greedily on an env from `wrap_env`, and return each decision's info. The thesis's variant chains too."""
        observation, info = env.reset(seed=seed)
        previous = NONE
        infos = []
        while True:
            action = int(self.predict(observation, deterministic=True, action_masks=info.get("action_mask"))[0])
            observation, _, terminated, truncated, info = env.step(action)
            infos.append(info)
            if terminated or truncated:
                self._chain(previous, action, observation, terminated, info)
                return infos
            previous = action

    def _sample_action(self, learning_starts: int, action_noise: object = None, n_envs: int = 1) -> Any:
        actions, _ = super()._sample_action(learning_starts, action_noise, n_envs)
        if self._greedy.any():
            greedy = self._greedy_actions(self._masks)
            actions = np.where(self._greedy, greedy, actions)
            self._is_greedy = self._is_greedy | self._greedy
        return actions, actions

    def _store(self, buffer: SMDPBuffer, step: Decisions) -> None:
        super()._store(buffer, step)
        for count, env in enumerate(np.flatnonzero(step.dones).tolist(), self._episode_num + 1):
            info = step.infos[env]
            if self._greedy[env]:
                terminated = not step.truncated[env]
                self._chain(self._previous[env], step.actions[env], info["terminal_observation"], terminated, info)
            self._greedy[env] = self.greedy_every is not None and count % self.greedy_every == 0
        self._previous = np.where(step.dones, NONE, step.actions)
        if self.wraps_env:
            self.logger.record("rollout/macros", self.macro_set.filled[0] - self.macro_set.n_primitives)

    def _target_masks(self, stored: np.ndarray) -> np.ndarray:
        """Old transitions bootstrap from today's macros."""
        return stored | (self.macro_set.lengths > 1) if self.wraps_env else stored

    def _remember(self, masks: np.ndarray) -> None:
        if self.wraps_env:
            masks = masks | (np.arange(masks.shape[1]) >= self.macro_set.n_primitives)
        super()._remember(masks)

    def _known_masks(self, batch: Observations, size: int) -> np.ndarray:
        masks = super()._known_masks(batch, size)
        return masks & (self.macro_set.lengths > 0) if self.wraps_env else masks
