import itertools
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs import TabularEnv
from compose_envs.grid.hallways import hallway_layout, hallway_options
from compose_envs.mdp.table import world_of
from compose_envs.wrappers.actor import Actor
from compose_envs.wrappers.base import checked_observation, hashable
from compose_envs.wrappers.extended_actions import ExtendedActions, Plan, box_action
from compose_envs.wrappers.mask_cache import Mask
from compose_envs.wrappers.skills import Skill, step_limit_of


class Option(NamedTuple):
    """An option of Sutton, Precup and Singh (1999). Each part is a function of the observation, or a table over it.

    - `initiation`: also a set of observations, or `None` for everywhere.
    - `policy`: also one action, or a model with `predict`, which is asked for its deterministic action. A recurrent
      model starts each run of the option with a new state, and a maskable one gets the inner env's masks. A `Skill`
      gives a model its own observations and a step limit.
    - `termination`: the probability of ending after a step. Also one number, or the set of observations where it ends.
    """

    initiation: Any
    policy: Any
    termination: Any
    name: str = ""


class OverStates:
    """A part of an option that reads the env's state. Discovery gives these where different states look alike."""

    def __init__(self, values: np.ndarray, env: gym.Env) -> None:
        self._values = values
        self._fingerprint = world_of(env.unwrapped).fingerprint

    def check_fits(self, env: gym.Env) -> None:
        if not isinstance(env.unwrapped, TabularEnv) or world_of(env.unwrapped).fingerprint != self._fingerprint:
            raise ValueError("This option reads the states of another env. Discover options on the env that runs them.")

    def at(self, states: Any) -> Any:
        return self._values[states % len(self._values)]


GivenOption = Option | Sequence[object] | Mapping[str, object]
Options = Iterable[GivenOption] | str


class OptionActions(ExtendedActions):
    """The env's own actions, then `options`: `Option` objects, plain triples, or "hallways" on a grid of rooms.

    An option takes at least one step, and is masked outside its initiation set. Its termination draws from the env's
    `np_random`. With `primitives=False`, the env's own actions are masked wherever an option can start. Over a Box,
    the options are the only actions.
    """

    def __init__(self, env: gym.Env, options: Options, primitives: bool = True) -> None:
        super().__init__(env)
        space = env.observation_space
        self.primitives = _checks.flag("primitives", primitives)
        self._n_states, self._first_state = None, 0
        if isinstance(space, gym.spaces.Discrete):
            self._n_states, self._first_state = int(space.n), int(space.start)
        self.by_cell = isinstance(options, str)  # the tables are then over the map's cells, whatever is observed
        if isinstance(options, str):
            _checks.choice("options", options, ["hallways"])
            layout = hallway_layout(env)
            self._n_states = len(layout.cells)
            self.options = list(map(self._checked, hallway_options(layout)))
        else:
            self.options = list(map(self._checked, options))
            options = [[part.tolist() if isinstance(part, np.ndarray) else part for part in o] for o in self.options]
        self._record_arguments(options=options, primitives=primitives)
        self._add_actions(len(self.options))
        self._starts_are_fixed = all(isinstance(option.initiation, np.ndarray | int) for option in self.options)

    def _checked(self, option: Any) -> Option:
        try:
            option = Option(**option) if isinstance(option, Mapping) else Option(*option)
        except TypeError:
            raise ValueError("An option is (initiation, policy, termination), with an optional name.") from None
        return Option(
            self._table("initiation", True if option.initiation is None else option.initiation, 0, 1),
            self._policy(option.policy),
            self._table("termination", option.termination, 0, 1),
            option.name,
        )

    def _policy(self, policy: object) -> Any:
        if not self.is_over_a_box or callable(policy) or hasattr(policy, "predict") or isinstance(policy, Mapping):
            return self._table("policy", policy, self._first, self._first + self._n_inner - 1)
        return tuple(self._checked_action(policy).ravel().tolist())

    def _table(self, name: str, part: object, low: int, high: int) -> Any:
        """Return a part as an array over observations, where it can be one."""
        if isinstance(part, OverStates):
            part.check_fits(self.env)
            return part
        if callable(part) or hasattr(part, "predict"):
            return part
        size, whole = self._n_states, name != "termination"
        if isinstance(part, Set | range) and name != "policy":
            if size is None:
                return self._observations(name, part)
            members = [_checks.index(f"An observation in {name}", one, size, self._first_state) for one in part]
            part = np.isin(np.arange(size), members)
        if isinstance(part, Mapping):
            self._observations(name, part)
            return dict(part)
        if size is None and not isinstance(part, numbers.Real):
            raise ValueError(f"An option's {name} can be a table only with Discrete observations. Pass a function.")
        table = np.asarray(part, float)
        if table.shape not in ((), (size,)):
            raise ValueError(f"An option's {name} table needs {size} entries, one for each observation, or be a set.")
        if not ((table >= low) & (table <= high) & ((table % 1 == 0) | (not whole))).all():
            raise ValueError(f"An option's {name} must hold {'integers' if whole else 'numbers'} from {low} to {high}.")
        table = table.astype(np.int64 if whole else float)
        return table.item() if size is None else np.broadcast_to(table, size).copy()

    def _observations(self, name: str, members: Iterable[object]) -> frozenset:
        what, space = f"An option's {name}", self.observation_space
        if isinstance(space, gym.spaces.Dict):
            raise ValueError(f"{what} cannot list Dict observations. Pass a function of the observation.")
        return frozenset(checked_observation(what, member, space) for member in members)

    def _position(self, observation: object) -> int:
        """Return where the options' tables have the entry of an observation."""
        size: Any = self._n_states
        if self.by_cell:
            return self._inner.state % size
        return _checks.index("An observation", observation, size, self._first_state)

    def read(self, part: object, observation: object, missing: object = 0) -> Any:
        """Return what a part of one of `options` says at an observation. A dict that lacks it says `missing`."""
        if isinstance(part, np.ndarray):
            return part.item(self._position(observation))
        if isinstance(part, OverStates):
            return part.at(self._inner.state)
        if hasattr(part, "predict"):
            return part.predict(observation, deterministic=True)[0]
        if callable(part):
            return part(observation)
        if isinstance(part, frozenset | dict):
            key = hashable(observation)
            return key in part if isinstance(part, frozenset) else part.get(key, missing)
        return part

    def own_mask(self, observation: object) -> np.ndarray:
        if observation is None:
            return np.ones(self._n_actions, bool)
        starts = [bool(self.read(option.initiation, observation)) for option in self.options]
        return np.array([self.primitives or not any(starts)] * self._n_inner + starts)

    def _current_mask(self) -> Mask:
        if not self._starts_are_fixed:
            return self._new_mask(None)
        key = self.primitives, self._n_states and self._position(self._observation)
        return self._masks.get(key) or self._new_mask(key)

    def _plan(self, action: int) -> Plan:
        policy = self.options[action - self._n_inner].policy
        choose = self._chooser(policy)
        for _ in itertools.islice(itertools.count(), step_limit_of(policy)):
            choice = self._checked_action(choose(self._observation))
            yield choice if self.is_over_a_box else self._first + choice
            ends = self.ending_chance(action, self._observation)
            if ends == 1 or (ends > 0 and self.np_random.random() < ends):
                return

    def _chooser(self, policy: object) -> Callable[[Any], Any]:
        """Return the policy as a function of the observation, for one run of its option."""
        if not hasattr(policy, "predict"):
            return lambda observation: self.read(policy, observation, None)
        skill = policy if isinstance(policy, Skill) else None
        actor = Actor(skill.model if skill else policy, self.env)
        return lambda observation: actor.act(skill.adapted(observation) if skill else observation, self._inner_info)

    def _checked_action(self, choice: object) -> Any:
        if self.is_over_a_box:
            return box_action("An option's action", choice, self.env.action_space)
        return _checks.index("An option's action", choice, self._n_inner, self._first)

    def planned_steps(self, action: int, observation: object) -> int | None:
        policy = self.options[action - self._n_inner].policy
        if hasattr(policy, "predict") and policy.predict(observation, deterministic=True)[1] is not None:
            raise ValueError("An option whose policy has a memory cannot be evaluated exactly.")
        return step_limit_of(policy)

    def inner_action(self, action: int, steps_left: int | None, observation: object) -> int:
        return self._checked_action(self.read(self.options[action - self._n_inner].policy, observation, None))

    def ending_chance(self, action: int, observation: object) -> float:
        termination = self.options[action - self._n_inner].termination
        chance = float(self.read(termination, observation))
        return chance if 0 <= chance <= 1 else _checks.number("An option's termination", chance, 0, 1)

    def _name(self, action: int) -> str:
        return f"option {self._first + action}: {self.options[action - self._n_inner].name}".removesuffix(": ")

    def tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """Return initiation, policy and termination as [option, observation] arrays from 0, if all are tables."""
        size = getattr(self.observation_space, "n", None)
        parts = [part for option in self.options for part in option[:3]]
        if not parts or not all(isinstance(part, np.ndarray) and len(part) == size for part in parts):
            return None
        return np.array(parts[0::3], bool), np.array(parts[1::3]) - self._first, np.array(parts[2::3])
