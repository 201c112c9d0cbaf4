"""HMAC over DQN (Denis 2019, Chapter 2). docs/hmac.md describes both variants."""

from typing import Any, Literal, NamedTuple

import gymnasium as gym
import numpy as np

from baselines.agent_base.macro_owner import MacroOwner
from baselines.agent_base.stored_agent import Structure
from baselines.algorithms.hmac.parts.chaining import NONE, chain
from baselines.algorithms.hmac.parts.mining import MacroRunner, mine
from baselines.deep.buffers import Observations, SMDPBuffer
from baselines.deep.decisions import Decisions
from baselines.deep.defaults import with_defaults
from baselines.deep.recall import without_loops
from baselines.deep.smdp_dqn import SMDPDQN, Env, Policy
from compose_envs import _checks
from compose_envs.wrappers.extended_actions import SuccessTest, succeeded

_DEFAULTS = {"gamma": 0.9, "learning_rate": 1e-3, "n_steps": 3, "recall": 1.0}
_SOONEST_MINING = 1000  # steps
_MINING_GROWTH = 0.05  # it mines again after this share of the steps so far
_FEWEST_SUCCESSES = 3  # until it has had so many, it mines the episodes that are going on
_MINED_STEPS = 200  # at the end of each path


class _Variant(NamedTuple):
    capacity: int
    max_length: int
    greedy_every: int | None


_VARIANTS = {"explore": _Variant(12, 4, None), "thesis": _Variant(64, 512, 10)}


class HMACDQN(MacroOwner, SMDPDQN):
    """`SMDPDQN` that chains actions into macros. It takes the arguments of `SMDPDQN`.

    :param variant: with "explore", it chains the actions that most often follow each other in its latest successes, and
        runs such a macro wherever it would take a random action. Its network has only the env's actions. With "thesis",
        it chains its last two decisions whenever a greedy episode succeeds, and each macro is an action of the network.
    :param capacity: the most macros: by default 12, and 64 for "thesis".
    :param max_length: the most primitive steps in a macro: by default 4, and 512 for "thesis".
    :param greedy_every: play one training episode in this many greedily: by default none, and 10 for "thesis". With
        None, that variant chains only in `greedy_episode`.
    :param is_success: as in `Reflection`.
    """

    _shares: np.ndarray | None = None  # the probability of each action and macro, when it explores with them
    _are_macros_proven = False  # whether they come from successes
    _next_mining = _SOONEST_MINING

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        variant: str = "explore",
        capacity: int | None = None,
        max_length: int | None = None,
        greedy_every: int | Literal["default"] | None = "default",
        is_success: SuccessTest | None = None,
        **kwargs: Any,
    ) -> None:
        self.variant = _checks.choice("variant", variant, _VARIANTS)
        usual = _VARIANTS[variant]
        greedy_every = usual.greedy_every if greedy_every == "default" else greedy_every
        self.greedy_every = None if greedy_every is None else _checks.count("greedy_every", greedy_every)
        self.is_success = is_success
        capacity = usual.capacity if capacity is None else capacity
        max_length = usual.max_length if max_length is None else max_length
        own = self.reserve_macros(env, capacity, max_length)
        if variant == "explore":
            kwargs = with_defaults(_DEFAULTS, own, args, kwargs)
        super().__init__(policy, own, *args, **kwargs)

    @property
    def wraps_env(self) -> bool:  # type: ignore[override]
        """The thesis's network has an output for every slot from the start, and an empty slot's is masked."""
        return self.variant == "thesis"

    def idle_arguments(self) -> dict[str, str]:
        idle = super().idle_arguments()
        if "discount" in idle and self.variant == "explore":
            idle["discount"] = 'a macro is an action of the network only with variant="thesis"'
        return idle

    @property
    def _records_episodes(self) -> bool:
        return super()._records_episodes or self.variant == "explore"

    @property
    def macro_shares(self) -> list[float]:
        """Return, for each of `macros`, the probability that it is the one drawn when the agent explores."""
        first, end = self.macro_set.n_primitives, self.macro_set.filled[0]
        return [0.0] * (end - first) if self._shares is None else self._shares[first:end].tolist()

    def _on_reset(self) -> None:
        super()._on_reset()
        self._previous = np.full(self.n_envs, NONE)
        self._greedy = np.zeros(self.n_envs, bool)  # the envs whose whole episode is greedy
        self._runner = MacroRunner(self.n_envs)
        self._next_mining = min(self._next_mining, self.num_timesteps + _SOONEST_MINING)

    def get_structure(self) -> Structure:
        return super().get_structure() | ({} if self._shares is None else {"macro_shares": self._shares})

    def set_structure(self, structure: Structure) -> None:
        old = self.macros
        super().set_structure(structure)
        self._shares = structure.get("macro_shares")
        self._are_macros_proven = self._shares is not None
        self._keeps_old_macros = self.macros[: len(old)] == old

    def _on_new_parameters(self, new_structure: bool) -> None:
        """The thesis's stored transitions name macros by their slots, which may now hold others."""
        super()._on_new_parameters(new_structure)
        if new_structure and self.wraps_env:
            if not self._keeps_old_macros:
                self.replay_buffer.reset()
            if self._last_obs is not None and self.env is not None:
                self.restart_episode()

    def _chain(self, first: int, second: int, observation: object, terminated: bool, info: dict[str, Any]) -> None:
        won = self.wraps_env and succeeded(self.is_success, observation, info["rewards"][-1], terminated, info)
        if won and first != NONE and chain(self.macro_set, int(first), int(second), info["duration"])[1]:
            self.replay_buffer.forget_values()

    def _mine(self) -> None:
        """Erasing loops leaves the actions that have led somewhere, also in an episode that has not succeeded.

        Macros from earlier successes, as of another task or before `load`, stay until there are new successes.
        """
        self._next_mining = self.num_timesteps + max(int(_MINING_GROWTH * self.num_timesteps), _SOONEST_MINING)
        paths = list(self._recall.successes)
        if len(paths) >= _FEWEST_SUCCESSES:
            self._are_macros_proven = True
        elif self._are_macros_proven:
            return
        else:
            paths += [list(without_loops(episode).values()) for episode in self._recall.episodes]
        self._shares = mine((path[-_MINED_STEPS:] for path in paths), self.macro_set)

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
        if self._shares is not None:
            self._runner.stop(self._is_recalled)
            drawn = self._shares.cumsum()[:-1].searchsorted(np.random.rand(self.n_envs))
            of_macros = self._runner.actions(self.macro_set, drawn, np.logical_not(self._is_greedy), self._masks)
            actions = np.where(of_macros == NONE, actions, of_macros)
            self._is_greedy = self._is_greedy & (of_macros == NONE)
        if self._greedy.any():
            actions = np.where(self._greedy, self._greedy_actions(self._masks), actions)
            self._is_greedy = self._is_greedy | self._greedy
        return actions, actions

    def _store(self, buffer: SMDPBuffer, step: Decisions) -> None:
        super()._store(buffer, step)
        for count, env in enumerate(np.flatnonzero(step.dones).tolist(), self._episode_num + 1):
            if self._greedy[env]:
                info, terminated = step.infos[env], not step.truncated[env]
                self._chain(self._previous[env], step.actions[env], info["terminal_observation"], terminated, info)
            self._greedy[env] = self.greedy_every is not None and count % self.greedy_every == 0
        self._previous = np.where(step.dones, NONE, step.actions)
        self._runner.stop(step.dones)
        if self.variant == "explore" and self.num_timesteps >= self._next_mining:
            self._mine()
        self.logger.record("rollout/macros", self.macro_set.filled[0] - self.macro_set.n_primitives)

    def _target_masks(self, stored: np.ndarray) -> np.ndarray:
        """Old transitions bootstrap from today's macros."""
        return stored | (self.macro_set.lengths > 1) if self.wraps_env else stored

    def _remember(self, masks: np.ndarray) -> None:
        super()._remember(masks | (np.arange(masks.shape[1]) >= self.macro_set.n_primitives))

    def _known_masks(self, batch: Observations, size: int) -> np.ndarray:
        return super()._known_masks(batch, size) & (self.macro_set.lengths[: self.action_space.n] > 0)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_runner"]

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        self._runner = MacroRunner(self.n_envs)
        return super()._setup_learn(*args, **kwargs)
