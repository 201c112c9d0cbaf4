"""Hierarchical macro action chaining (Denis 2019, Chapter 2). docs/hmac.md says where it departs from the text."""

import math
from typing import Any

import numpy as np

from baselines.common.macro_owner import MacroOwner
from baselines.tabular.q_learning import QLearning, value_range
from baselines.tabular.rules.hmac_rules import ChainRule, Path, Recall, ReplayChainRule
from baselines.tabular.tables import MAX_ENTRIES
from compose_envs import _checks
from compose_envs.mdp.macros import check_macros

_REMEMBERED_STEPS = 20_000
_OUTCOMES_KEPT = 16
_UNTRIED = -1e12


class _Chaining(MacroOwner, QLearning):
    def _setup_model(self) -> None:
        check_macros(self._macros)
        if len(self._macros.lengths) != self._n_actions:
            raise ValueError("The saved macros do not fit the saved table.")
        super()._setup_model()

    def _note_start_mask(self, row: int, mask: np.ndarray) -> None:
        """The env gave this mask before the last episode's macro was added."""
        self._note_mask(row, np.append(mask[: self._n_primitives], self._macros.lengths[self._n_primitives :] > 0))

    def _refresh_mask(self, row: int) -> None:
        self._note_start_mask(row, self.policy.arrays["allowed"][row])

    def _base_rule(self) -> Any:
        if self.exploration == "ez-greedy":
            raise ValueError(f'{type(self).__name__} has only "epsilon-greedy" and "boltzmann" exploration.')
        return QLearning._rule(self)


class HMAC(_Chaining):
    """Q-learning that chains its last two decisions into a macro at each goal. It takes `QLearning`'s arguments.

    :param variant: "hmac"; "literal", the pseudo-code of A.1.1 with its ε test put right; or "intra", which also
        learns from the primitives in a macro, and chains only what beats the best value known.
    :param seed_values: give a new macro the return just seen where it began, and the least value everywhere else. If
        false, and in the literal variant, it has `q_init` everywhere.
    :param capacity: the number of macro slots. When they are full, chaining stops.
    :param max_length: the most primitive steps in a macro.
    """

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.1,
        gamma: float = 0.95,
        epsilon: float = 0.1,
        *,
        variant: str = "hmac",
        seed_values: bool = True,
        capacity: int = 1024,
        max_length: int = 512,
        **kwargs: Any,
    ) -> None:
        self.variant = _checks.choice("variant", variant, ["hmac", "literal", "intra"])
        self.seed_values = _checks.flag("seed_values", seed_values) and variant != "literal"
        kwargs = {"discount": "once" if variant == "literal" else "duration", "intra": variant == "intra"} | kwargs
        if self.seed_values:
            kwargs.setdefault("option_init", value_range("q_init", kwargs.get("q_init", 0.0))[0])
        super().__init__(
            policy, self._reserve_macros(env, capacity, max_length), learning_rate, gamma, epsilon, **kwargs
        )

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return super()._fixed_arrays(rng) | {"last_return": np.zeros(2)}

    def _rule(self) -> ChainRule:
        return ChainRule(
            self._base_rule(),
            self._macros,
            self.policy.arrays["last_return"],
            floor=value_range("q_init", self.q_init)[0],
            chains_whole=self.variant == "literal",
            seeds_values=bool(self.seed_values),
            chains_if_better=self.variant == "intra",
        )


class HMACPlus(_Chaining):
    """HMAC that replays each episode backwards, erases loops from its macros and evicts idle ones.

    It learns from every primitive step, explores with primitives only, and prefers a macro only where it is as good
    as the best primitive. It takes `QLearning`'s arguments, and `HMAC`'s `capacity` and `max_length`.

    :param replays: backward passes over each episode's last 20,000 steps. At each state, a pass averages over the last
        16 outcomes of every primitive.
    """

    _per_task = (*_Chaining._per_task, "recall_visits")

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.5,
        gamma: float = 1.0,
        epsilon: float = 0.01,
        *,
        replays: int = 1,
        capacity: int = 30,
        max_length: int = 512,
        **kwargs: Any,
    ) -> None:
        self.replays = replays
        env = self._reserve_macros(env, capacity, max_length)
        kwargs.setdefault("intra", True)
        kwargs.setdefault("option_init", _UNTRIED)
        super().__init__(policy, env, learning_rate, gamma, epsilon, **kwargs)

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        shape = self._index.block, self._n_primitives, _OUTCOMES_KEPT
        _checks.within_limit("entries in the model", math.prod(shape), MAX_ENTRIES)
        recall = Recall(np.zeros(shape, np.int32), np.zeros(shape, np.float32), np.zeros(shape[:2], np.int64))
        return super()._context_arrays(rng) | {f"recall_{name}": array for name, array in recall._asdict().items()}

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        path: dict[str, Any] = {f"path_{name}": np.zeros(_REMEMBERED_STEPS, np.int64) for name in ("rows", "actions")}
        path |= {"path_rewards": np.zeros(_REMEMBERED_STEPS), "path_kept": np.zeros(2_000, np.int64)}
        return super()._fixed_arrays(rng) | path | {"last_used": np.zeros(self._n_actions, np.int64)}

    def _forget_task(self) -> None:
        super()._forget_task()
        self.policy.arrays["last_used"][:] = 0  # episodes are counted from 0 again

    def _rule(self) -> ReplayChainRule:
        arrays, replays = self.policy.arrays, _checks.count("replays", self.replays, 0, 20)
        path = Path(*(arrays[f"path_{name}"] for name in Path._fields))
        base = self._base_rule()._replace(explores_primitives=True)
        recall = Recall(*(arrays[f"recall_{name}"] for name in Recall._fields))
        return ReplayChainRule(base, self._macros, path, recall, arrays["last_used"], _UNTRIED, replays)
