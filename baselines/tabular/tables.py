"""A tabular agent's arrays: making and growing them, and reading actions and values from them."""

from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from baselines.common.agent import Agent, Structure
from baselines.common.feedback import checked_mask
from baselines.tabular import kernel
from baselines.tabular.index import RowIndex
from baselines.tabular.rules.choosing import NONE, Masks
from baselines.tabular.rules.q_rule import EPISODES, MEMORY_SIZE
from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers.extended import find_extended, first_action

MAX_ENTRIES = 500_000_000
GENERATORS = ("random", "predict_random")  # the arrays that hold the state of a random stream


class Tables(Agent if TYPE_CHECKING else object):  # type: ignore[misc]
    """A subclass supplies `_rule`, the arrays that it keeps for each context, and those that it keeps once."""

    policy: Any
    _entropy: Any
    _last_obs: Any
    _known_rows: tuple[Any, Any] = (None, None)
    _primitives_only = False
    _needs_inner_steps = False
    _per_task: tuple[str, ...] = ("q", "allowed", "memory")

    def _rule(self) -> Any:
        """The rule over the current arrays, with checked parameters."""
        raise NotImplementedError

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """New arrays for one context. Those of all contexts are joined along the first axis."""
        return {"allowed": np.tile(np.arange(self._n_actions) < self._n_primitives, (self._index.block, 1))}

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return {
            "random": rng.integers(2**63, size=1),
            "predict_random": rng.integers(2**63, size=1),
            "memory": np.array([0] + [NONE] * (MEMORY_SIZE - 1)),
            "width": np.array([self._n_primitives if self._has_slots else self._n_actions]),
        }

    def _describe_env(self) -> None:
        """Note what must be known of the env when a saved model is loaded without one."""
        assert self.env is not None
        self._index, self._n_actions = RowIndex(self.observation_space), int(self.action_space.n)  # type: ignore[attr-defined]
        self._n_primitives = self._n_actions
        if self.env.has_attr("n_primitives"):
            self._n_primitives = min(int(self.env.get_attr("n_primitives")[0]), self._n_actions)
        self._has_slots = self.env.has_attr("add_macro")
        self._capacity, self._generation = max(len(self._index.contexts), 1), 0
        self._check_env()

    def _check_env(self) -> None:
        assert self.env is not None
        env = getattr(self.env, "envs", [None])[0]
        extended = None if env is None else find_extended(env)
        if self._primitives_only and self._n_primitives < self._n_actions:
            raise ValueError(
                f"{type(self).__name__} needs actions of one step. Pass the env without its action wrapper."
            )
        if extended and extended.action_space == self.action_space and extended.n_primitives != self._n_primitives:
            raise ValueError(
                f"The agent has {self._n_primitives} primitive actions, but the env {extended.n_primitives}."
            )
        outside = [w for w in wrappers_of(env) if find_extended(w.env)]  # type: ignore[arg-type]
        self._sees_inside = (
            extended is not None
            and self.env.unwrapped is self.env
            and extended.observation_space == self.observation_space
            and not any(isinstance(wrapper, gym.ObservationWrapper | gym.ActionWrapper) for wrapper in outside)
        )

    def _rng(self, *purpose: int) -> np.random.Generator:
        """A stream of its own for each block, so that initial values do not depend on when a table grew."""
        return np.random.default_rng([self._entropy, 4, self._generation, *purpose])

    def _blocks(self, first: int, last: int) -> dict[str, np.ndarray]:
        _checks.within_limit("entries in the Q-table", last * self._index.block * self._n_actions, MAX_ENTRIES)
        blocks = [self._context_arrays(self._rng(1, number)) for number in range(first, last)]
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    def _allocate(self) -> None:
        self.policy.arrays = self._blocks(0, self._capacity) | self._fixed_arrays(self._rng(0))

    def _reserve(self, n_contexts: int) -> None:
        if n_contexts > self._capacity:
            arrays, new = self.policy.arrays, self._blocks(self._capacity, n_contexts)
            self.policy.arrays = arrays | {name: np.concatenate([arrays[name], new[name]]) for name in new}
            self._capacity = n_contexts

    def _forget_task(self) -> None:
        self._generation += 1
        fresh = self._blocks(0, self._capacity) | Tables._fixed_arrays(self, self._rng(0))
        self.policy.arrays = self.policy.arrays | {name: fresh[name] for name in self._per_task}

    def _reseed_generators(self) -> None:
        fresh = Tables._fixed_arrays(self, self._rng(0))
        for name in GENERATORS:
            self.policy.arrays[name][:] = fresh[name]

    def _get_structure(self) -> Structure:
        if self._index.in_block.all():
            return super()._get_structure()
        return super()._get_structure() | {"contexts": self._index.listed(), "capacity": np.array(self._capacity)}

    def _set_structure(self, structure: Structure) -> None:
        super()._set_structure(structure)
        if not self._index.in_block.all():
            self._index.renumber(structure["contexts"])
            self._capacity = max(int(structure["capacity"]), len(self._index.contexts))
            self._known_rows = None, None
            self.policy.arrays = self.policy.arrays | self._blocks(0, self._capacity)

    def _on_new_parameters(self, new_structure: bool) -> None:
        super()._on_new_parameters(new_structure)
        self._forget_episode()
        if new_structure:
            self._last_obs = None  # its row and its mask may no longer hold

    def _forget_episode(self) -> None:
        self.policy.arrays["memory"][EPISODES + 1 :] = NONE

    def _check_finite(self) -> None:
        for name in ("q", "modules"):
            if name in self.policy.arrays and np.isnan(self.policy.arrays[name].sum()):
                raise ValueError("The values have diverged to NaN. Lower the learning rate or the size of the rewards.")

    def _row(self, observation: Any) -> int:
        row = self._index.add(observation)
        if len(self._index.contexts) > self._capacity:
            self._reserve(2 * self._capacity)
        return row

    def _masks(self) -> Masks:
        return Masks(self.policy.arrays["allowed"], self.policy.arrays["width"], self._n_primitives)

    def _note_mask(self, row: int, mask: np.ndarray) -> None:
        arrays = self.policy.arrays
        arrays["allowed"][row] = mask
        arrays["width"][0] = max(arrays["width"][0], len(mask) - mask[::-1].argmax())

    def _note_start_mask(self, row: int, mask: np.ndarray) -> None:
        self._note_mask(row, mask)

    def _flattened(self, inner: Any, states: np.ndarray) -> np.ndarray:
        return self._index.flatten(states if inner._observer is None else inner._observer.many(states))[0]

    def _rows_of(self, inner: Any) -> np.ndarray:
        """The row of each state of a table env, or NONE."""
        n_states, block = inner.mdp.n_states, self._index.block
        if getattr(inner, "obs_type", "index") not in ("index", "augmented"):
            return self._index.rows(self._flattened(inner, np.arange(n_states)))
        key = inner._observer, len(self._index.contexts)
        if self._known_rows[0] != key:
            firsts = self._index.rows(self._flattened(inner, np.arange(0, n_states, block)))[:, None]
            self._known_rows = key, np.where(firsts == NONE, NONE, firsts + np.arange(block)).ravel()
        return self._known_rows[1].copy()

    def _greedy(self, rows: np.ndarray) -> np.ndarray:
        actions = np.empty(len(rows), np.int64)
        kernel.greedy(self._rule(), rows, actions)
        return actions

    def _refresh_mask(self, row: int) -> None:
        """Bring a row's mask up to date, where the agent knows better than the last one seen."""

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[np.ndarray, Any]:
        """Without `action_masks`, it uses the mask last seen with this observation. Training is not disturbed."""
        flat, is_batch = self._index.flatten(observation)
        rows = self._index.rows(flat)
        masks: Any = [None] * len(rows)
        if action_masks is not None:
            masks = np.broadcast_to(checked_mask(action_masks, self._n_actions), (len(rows), self._n_actions))
        actions = np.array([self._predict_row(row, mask, deterministic) for row, mask in zip(rows, masks, strict=True)])
        actions += first_action(self.action_space)
        return (actions if is_batch else actions.squeeze(0)), state

    def _predict_row(self, row: int, mask: np.ndarray | None, deterministic: bool) -> int:
        if row == NONE:
            return 0 if mask is None else int(mask.argmax())
        arrays = self.policy.arrays
        kept = arrays["allowed"][row].copy()
        scratch = {
            "random": arrays["predict_random"],
            "memory": arrays["memory"].copy(),
            "width": arrays["width"].copy(),
        }
        self.policy.arrays = arrays | scratch
        try:
            self._forget_episode()
            self._refresh_mask(row) if mask is None else self._note_mask(row, mask)
            return int(self._greedy(np.array([row]))[0] if deterministic else kernel.act(self._rule(), row))
        finally:
            arrays["allowed"][row], self.policy.arrays = kept, arrays

    def _values(self, row: int) -> np.ndarray:
        return self.policy.arrays["q"][row].copy()

    def q_values(self, observation: Any) -> np.ndarray:
        """Every action's value, for one observation or a batch. It is NaN in a context that has not been seen."""
        flat, is_batch = self._index.flatten(observation)
        unseen = np.full(self._n_actions, np.nan)
        values = np.array([unseen if row == NONE else self._values(row) for row in self._index.rows(flat)])
        return values if is_batch else values[0]

    @property
    def q_table(self) -> np.ndarray:
        """The live table, `[row, action]`. Over a `Dict`, it has a block of rows for each context seen so far."""
        return self.policy.arrays["q"][: len(self._index.contexts) * self._index.block]

    def greedy_policy(self) -> np.ndarray:
        """The greedy action in each state of the env's table, as `compose_envs.evaluate` takes it."""
        inner = getattr(self.env, "envs", [gym.Env()])[0].unwrapped
        if not hasattr(inner, "mdp") or inner.observation_space != self.observation_space:
            if not self._index.is_discrete:
                raise ValueError("greedy_policy needs Discrete observations, or one of our finite envs.")
            return first_action(self.action_space) + self._greedy(np.arange(self._index.block))
        return self._greedy(self._rows_of(inner))
