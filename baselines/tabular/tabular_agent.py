"""The SB3 agent around a learning rule."""

import inspect
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from baselines.agent_base.agent import Agent, gym_envs, make_env
from baselines.agent_base.constructor import constructor_defaults
from baselines.rule_compiler import dependencies
from baselines.rule_compiler.rule_runner import Runner
from baselines.rule_language.rule import Rule
from baselines.tabular.acting import Acting
from baselines.tabular.hyperparameters import (
    ConstructorSignature,
    bind,
    check_declarations,
    defaults_of,
    hyperparameters_of,
)
from baselines.tabular.loops.compiled_loop import Pace
from baselines.tabular.loops.monitor import CompactMonitor
from baselines.tabular.loops.session import new_records
from baselines.tabular.policy import TablePolicy
from baselines.tabular.row_index import RowIndex
from baselines.tabular.storing import Storing
from baselines.tabular.tables import RANDOM_STATES, Tables
from baselines.tabular.training import Training
from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers.extended import find_extended

_LARGEST_SEED = 2**32 - 1
_ATTRIBUTES = """
    action_noise action_space agent_class compiled debug device env ep_info_buffer ep_success_buffer episode_record
    format_version initial_mask_width is_success loop lr_schedule n_actions n_envs n_primitives num_timesteps
    observation_space policy policy_class policy_kwargs row_index runner sde_sample_freq seed sees_inner_steps
    start_time stats_window_size table_layout tables tensorboard_log test_rng use_sde verbose
"""  # the agent's own and SB3's, which a hyperparameter would clash with


class TabularAgent(Training, Acting, Storing, Agent, BaseAlgorithm):
    """An SB3 agent that learns by the class in its attribute `rule`. docs/rules.md is the tutorial.

    The rule's hyperparameters are arguments of the constructor, and then attributes that you may change.

    :param compiled: False forces the stepped loop. After training, `loop` says which ran, and `loop.reason` why.
    :param debug: run the rule as plain Python, where breakpoints work and an error shows its line.
    :param is_success: as in `Reflection`.
    :param device: it is accepted because SB3's scripts pass it to every algorithm. A table is always on the CPU.
    """

    rule: type[Rule] = Rule
    #: where `compose-zoo tune` looks, for those that the rule has
    search_space: dict[str, Any] = {
        "learning_rate": [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0],
        "epsilon": [0.0, 0.003, 0.01, 0.03, 0.1, 0.2],
        "gamma": [0.95, 0.99, 1.0],
        "q_init": [-60, -30, -20, -15, -10, -5, -1, 0, 0.5, 1],
    }
    needs_one_step_actions = False  #: if true, an env with macros or options is refused
    needs_flat_observations = False  #: if true, an env with several contexts is refused
    needs_inner_steps = False  #: if true, wrappers that hide the primitive steps of an action are refused
    plans_in_act = False  #: if true, `act` may change any table, so `predict` always calls `greedy`

    is_always_on_cpu = True
    policy_aliases = {"TablePolicy": TablePolicy}
    policy: TablePolicy
    __signature__ = ConstructorSignature()

    def __init__(
        self,
        policy: Any,
        env: Any,
        *args: Any,
        compiled: bool = True,
        debug: bool = False,
        is_success: Any = None,
        seed: int | None = None,
        verbose: int = 0,
        tensorboard_log: str | None = None,
        stats_window_size: int = 100,
        device: Any = "cpu",
        _init_setup_model: bool = True,
        **hyperparameters: Any,
    ) -> None:
        check_declarations(type(self), {*_ATTRIBUTES.split(), *dir(TabularAgent)})
        values = {"learning_rate": 0.0} | bind(type(self), args, hyperparameters)
        for name, value in values.items():
            setattr(self, name, value)
        if policy is not TablePolicy:
            _checks.choice("policy", policy, self.policy_aliases)
        self.compiled = _checks.flag("compiled", compiled)
        self.debug = _checks.flag("debug", debug)
        self.is_success = is_success
        seed = None if seed is None else _checks.count("seed", seed, 0, _LARGEST_SEED)
        self._check_n_envs(getattr(env, "num_envs", 1))
        BaseAlgorithm.__init__(
            self,
            policy,
            self._own(env),
            values["learning_rate"],
            stats_window_size=_checks.count("stats_window_size", stats_window_size),
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device="cpu",
            seed=seed,
        )
        self.loop = None
        self.episode_record = new_records(1)[0]
        self._pace = Pace()
        if _init_setup_model:
            self._describe_env()
            self._setup_model()
            self._refuse_idle_arguments(self._defaults())

    @classmethod
    def hyperparameters(cls) -> dict[str, Any]:
        """The rule's hyperparameters, with their defaults."""
        return defaults_of(cls.rule)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Of SB3's arguments, a tabular agent takes only those that its constructor names."""
        only_sb3s = constructor_defaults(BaseAlgorithm).keys() - inspect.signature(TabularAgent.__init__).parameters
        named = {name: default for name, default in super()._defaults().items() if name not in only_sb3s}
        return cls.hyperparameters() | named

    def _refuse_idle_arguments(self, names: Iterable[str]) -> None:
        if dependencies.is_ours(self.rule):  # a user's rule may have a use for what ours leaves idle
            super()._refuse_idle_arguments(names)

    def _own(self, env: Any) -> Any:
        """Observations that have no rows are refused first, since SB3 fails on some without saying why."""
        if isinstance(env := make_env(env), gym.Env | VecEnv):
            RowIndex(env.observation_space)
        return super()._own(env)

    def read_env(self) -> None:
        """Override this to check the env, or to note what the rule is `Given`. It is called whenever an env is set."""

    def check_stored(self) -> None:
        """Override this to refuse a damaged file whose attributes an unchecked rule would index out of bounds."""

    def forget_task(self) -> None:
        """Called when the goal has moved."""
        self.tables.forget_task()
        self.current_rule().new_task()

    def gym_env(self, who: str | None = None) -> gym.Env:
        """The training env with its wrappers, from inside SB3's `DummyVecEnv`."""
        return gym_envs(self.env, who or type(self).__name__)[0]

    @staticmethod
    def _wrap_env(env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> Any:
        if isinstance(env, gym.Env) and monitor_wrapper and not is_wrapped(env, Monitor):
            env = CompactMonitor(env)
        return BaseAlgorithm._wrap_env(env, verbose, monitor_wrapper)  # noqa: SLF001 (the method that this overrides)

    def _describe_env(self) -> None:
        """Note what must be known of the env when a saved model is loaded without one."""
        if self.env is None:
            raise ValueError("env must be a Gymnasium env, a VecEnv or an id.")
        if not isinstance(self.action_space, spaces.Discrete):
            raise ValueError(f"A table needs Discrete actions, not {self.action_space}.")
        self.row_index = RowIndex(self.observation_space)
        self.n_actions = self.n_primitives = int(self.action_space.n)
        if self.env.has_attr("n_primitives"):
            self.n_primitives = min(int(self.env.get_attr("n_primitives")[0]), self.n_actions)
        self.initial_mask_width = self.n_primitives if self.env.has_attr("add_macro") else self.n_actions
        self._check_env()

    def _check_env(self) -> None:
        name = type(self).__name__
        if self.needs_one_step_actions and self.n_primitives < self.n_actions:
            raise ValueError(f"{name} needs actions of one step. Pass the env without its action wrapper.")
        if self.needs_flat_observations and self.row_index.has_contexts:
            raise ValueError(f'{name} needs a flat observation, not {self.observation_space}. Try obs_type="index".')
        self.sees_inner_steps = self.steps_in_process and self._inner_steps_are_visible()
        self.read_env()

    def _inner_steps_are_visible(self) -> bool:
        """Whether the observations and actions that an action wrapper reports are the agent's own."""
        vec_env: Any = self.env
        extended = find_extended(vec_env.envs[0])
        if extended is None or not extended.n_primitives:  # the actions of a Box have no columns
            return False
        if extended.action_space == self.action_space and extended.n_primitives != self.n_primitives:
            raise ValueError(
                f"The agent has {self.n_primitives} primitive actions, but the env {extended.n_primitives}."
            )
        outside = [wrapper for wrapper in wrappers_of(vec_env.envs[0]) if find_extended(wrapper.env)]
        is_changed = any(isinstance(wrapper, gym.ObservationWrapper | gym.ActionWrapper) for wrapper in outside)
        return vec_env.unwrapped is vec_env and extended.observation_space == self.observation_space and not is_changed

    def _setup_model(self) -> None:
        super().set_random_seed(self.seed)
        self._check_hyperparameters()
        self._setup_lr_schedule()
        if self._is_at_file:
            self.tables = self._stored_tables()
            self.check_stored()
        else:
            self.tables = Tables(self, self._new_entropy(self.seed), max(len(self.row_index.contexts), 1))
        self.policy = TablePolicy(self.observation_space, self.action_space, self.predict, self.tables)
        self.runner = Runner(self)

    def _check_hyperparameters(self) -> None:
        """Before the tables, whose sizes may depend on them."""
        for name, field in hyperparameters_of(self.rule).items():
            field.checked(name, self.current_learning_rate if name == "learning_rate" else getattr(self, name))

    def _check_n_envs(self, n_envs: int) -> None:
        if n_envs > 1:
            raise ValueError(f"{type(self).__name__} learns on one env, not {n_envs}. Run seeds in parallel instead.")

    def _new_entropy(self, seed: int | None) -> Any:
        """What the tables draw from. It also seeds the env of the tests."""
        entropy: Any = np.random.SeedSequence(seed).entropy
        self.test_rng = np.random.default_rng([entropy, 3])
        return entropy

    def set_random_seed(self, seed: int | None = None) -> None:
        """As in SB3, and also for the agent's own exploration, its tests and the initial values still to be drawn."""
        if seed is not None:
            seed = _checks.count("seed", seed, 0, _LARGEST_SEED)
            super().set_random_seed(seed)
            self.tables.entropy = self._new_entropy(seed)
            for name, state in self.tables.fresh(RANDOM_STATES).items():
                self.tables.arrays[name][:] = state

    def _seed_after_load(self, is_new_seed: bool) -> None:
        """Without a new seed, exploration goes on with the random numbers that it would have had."""
        if is_new_seed:
            self.set_random_seed(self.seed)
        else:
            super().set_random_seed(self.seed)

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Go on in another env, with the same spaces. If it is refused, the agent keeps the env that it had."""
        before = dict(vars(self))
        try:
            super().set_env(env, force_reset or env is not self.env)
            self._check_env()
        except ValueError:
            self.__dict__.update(before)
            raise

    def _on_new_task(self, new_goal: bool) -> None:
        if new_goal:
            self.forget_task()
        self._on_reset()


def as_agent_class(algorithm: Any) -> Any:
    """The plain agent of a `Rule`. Anything else is returned as it is."""
    if not (isinstance(algorithm, type) and issubclass(algorithm, Rule)):
        return algorithm
    return type(algorithm.__name__, (TabularAgent,), {"rule": algorithm, "__module__": algorithm.__module__})
