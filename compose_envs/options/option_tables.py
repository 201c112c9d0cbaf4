"""Options, in any of the forms that `OptionActions` takes, as arrays over the states of an env's table."""

from collections.abc import Callable
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from compose_envs.mdp.table import TabularMDP
from compose_envs.mdp.unwrap import observer_of, wrappers_of
from compose_envs.options.task_free import primitive_env
from compose_envs.wrappers import Option, OptionActions
from compose_envs.wrappers.extended_actions import only_extended
from compose_envs.wrappers.option_actions import GivenOption, Options, OverStates

NO_ACTION = -1
_ASKED_TWICE = 100  # states, to notice a policy that draws random numbers


class OptionTables(NamedTuple):
    initiation: np.ndarray
    policy: np.ndarray  # NO_ACTION where the option names none
    termination: np.ndarray
    max_steps: int | None = None
    name: str = ""

    @property
    def label(self) -> str:
        return f"The option {self.name!r}" if self.name else "An option"


def primitive_as_option(action: int, n_states: int) -> OptionTables:
    return OptionTables(np.ones(n_states, bool), np.full(n_states, action), np.ones(n_states))


def option_wrapper(env: object) -> OptionActions | None:
    return next((wrapper for wrapper in wrappers_of(env) if isinstance(wrapper, OptionActions)), None)


def own_options(env: gym.Env, table: TabularMDP) -> list[OptionTables]:
    """Return the options of the env's `OptionActions`, if it has one. `table` is the env's, or its world's."""
    wrapper = option_wrapper(env)
    if wrapper is None:
        return []
    only_extended(env)
    reader = _Reader(wrapper, table)
    return [reader.tables(number) for number in range(len(wrapper.options))]


def given_options(env: gym.Env, options: Options, table: TabularMDP) -> list[OptionTables]:
    """Return options over the env's primitives. They may be among those of its own wrapper."""
    if isinstance(options, Option):
        raise ValueError("options takes a list. For one option, write [option].")
    wrapper = option_wrapper(env)
    if wrapper is not None and not isinstance(options, str):
        options = list(options)
        own = {id(option): number for number, option in enumerate(wrapper.options)}
        if options and all(id(option) in own for option in options):
            reader = _Reader(wrapper, table)
            return [reader.tables(own[id(option)]) for option in options]
    return own_options(OptionActions(primitive_env(env), options), table)


def given_option(env: gym.Env, option: GivenOption, table: TabularMDP) -> OptionTables:
    if isinstance(option, list) and any(isinstance(member, Option) for member in option):
        raise ValueError("This takes one option, not a list of them.")
    return given_options(env, [option], table)[0]


class _Reader:
    def __init__(self, wrapper: OptionActions, table: TabularMDP) -> None:
        self._observe = observer_of(wrapper.env)
        self._wrapper, self._states = wrapper, np.arange(table.n_states)
        self._goes_on = ~table.terminal
        space = wrapper.observation_space
        if wrapper.by_cell:
            self._positions = self._states % len(wrapper.options[0].policy)
        elif isinstance(space, gym.spaces.Discrete):
            self._positions = np.array([self._observe(state) for state in range(table.n_states)]) - space.start

    def _column(self, part: object, read: Callable[[object], float], states: np.ndarray) -> np.ndarray:
        if isinstance(part, np.ndarray):
            return part[self._positions[states]]
        if isinstance(part, OverStates):
            return part.at(states)
        return np.array([read(self._observe(state)) for state in states.tolist()])

    def tables(self, number: int) -> OptionTables:
        """The policy is asked only where the option may start or go on."""
        wrapper, option, action = self._wrapper, self._wrapper.options[number], self._wrapper.n_primitives + number

        def may_start(observation: object) -> bool:
            return bool(wrapper.read(option.initiation, observation))

        def choice(observation: object) -> int:
            is_missing = isinstance(option.policy, dict) and wrapper.read(option.policy, observation, None) is None
            return NO_ACTION if is_missing else wrapper.inner_action(action, None, observation)

        initiation = self._column(option.initiation, may_start, self._states).astype(bool)
        termination = self._column(option.termination, lambda seen: wrapper.ending_chance(action, seen), self._states)
        acts = self._states[(initiation | (termination < 1)) & self._goes_on]
        policy = np.where(self._goes_on, NO_ACTION, 0)
        policy[acts] = self._column(option.policy, choice, acts)
        some = acts[:_ASKED_TWICE]
        if (policy[some] != self._column(option.policy, choice, some)).any():
            raise ValueError("Exact answers need an option whose policy always takes the same action in a state.")
        max_steps = wrapper.planned_steps(action, self._observe(int(initiation.argmax())))
        return OptionTables(initiation, policy, termination, max_steps, option.name)
