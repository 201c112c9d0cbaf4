"""The SB3 agent around a learning rule."""

import inspect
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.type_aliases import GymEnv, MaybeCallback, Schedule
from stable_baselines3.common.vec_env import VecEnv

from baselines.agent_base.agent import Agent, gym_envs
from baselines.agent_base.callbacks import unknown_callback
from baselines.agent_base.constructor import constructor_defaults
from baselines.agent_base.masks_and_rewards import MaskReader, checked_mask
from baselines.agent_base.model_files import File
from baselines.agent_base.stored_agent import Device, Structure
from baselines.rule_compiler import dependencies
from baselines.rule_language import calls
from baselines.rule_language.choosing import NONE
from baselines.rule_language.rule import Rule
from baselines.tabular import rule_arguments as declared
from baselines.tabular.loops.compiled_loop import CompiledLoop, Pace
from baselines.tabular.loops.monitor import CompactMonitor
from baselines.tabular.loops.obstacles import Loop, obstacle
from baselines.tabular.loops.session import NEVER, Episodes, Session, new_records
from baselines.tabular.loops.stepped_loop import SteppedLoop, shows_inner_steps
from baselines.tabular.policy import TablePolicy
from baselines.tabular.row_index import RowIndex
from baselines.tabular.rule_runner import Runner, State
from baselines.tabular.tables import RANDOM_STATES, Tables
from compose_envs import _checks, _interrupts
from compose_envs.envs import TabularEnv
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.wrappers.extended_actions import SuccessTest, first_action

T = TypeVar("T", bound="TabularAgent")
MAX_TEST_STEPS = 10_000_000
_USUAL_TEST_LIMIT = 10_000
_LARGEST_SEED = 2**32 - 1
_BUILT_AGAIN = ("row_index", "tables", "runner", "loop", "lr_schedule", "sees_inner_steps", "_pace")


class TabularAgent(Agent):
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
    ep_info_buffer: deque
    ep_success_buffer: deque
    __signature__ = declared.ConstructorSignature()

    if TYPE_CHECKING:  # the rule's fields name further attributes

        def __getattr__(self, name: str) -> Any: ...

    def __init__(
        self,
        policy: str | type[TablePolicy],
        env: GymEnv | str | None,
        learning_rate: float | Schedule | None = None,
        *,
        compiled: bool = True,
        debug: bool = False,
        is_success: SuccessTest | None = None,
        seed: int | None = None,
        verbose: int = 0,
        tensorboard_log: str | None = None,
        stats_window_size: int = 100,
        device: Device = "cpu",
        _init_setup_model: bool = True,
        **hyperparameters: object,
    ) -> None:
        declared.check_declarations(self.rule, type(self).__name__, dir(TabularAgent))
        self._check_n_envs(getattr(env, "num_envs", 1))
        if policy is not TablePolicy:
            _checks.choice("policy", policy, self.policy_aliases)

        # The settings come first, since the agent's own wrapper may read them.
        if learning_rate is not None:
            hyperparameters["learning_rate"] = learning_rate
        for name, value in declared.with_defaults(self.rule, hyperparameters, type(self).__name__).items():
            setattr(self, name, value)
        self.compiled = _checks.flag("compiled", compiled)
        self.debug = _checks.flag("debug", debug)
        self.is_success = is_success

        super().__init__(
            policy,
            self._own(env),
            learning_rate=getattr(self, "learning_rate", 0.0),  # SB3 needs one even if the rule has none
            stats_window_size=_checks.count("stats_window_size", stats_window_size),
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device="cpu",
            seed=None if seed is None else _checks.count("seed", seed, 0, _LARGEST_SEED),
        )
        self.loop: Loop | None = None
        self.episode_record = new_records(1)[0]
        self._pace = Pace()

        if _init_setup_model:  # `load` takes the sizes from its file, and then calls `_setup_model`
            self._measure_env()
            self._check_env()
            self._setup_model()
            self._refuse_idle_arguments(self._defaults())

    @classmethod
    def hyperparameters(cls) -> dict[str, Any]:
        """Return the rule's hyperparameters, with their defaults."""
        return declared.defaults_of(cls.rule)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Of SB3's arguments, a tabular agent takes only those that its constructor names as keywords."""
        keywords = inspect.getfullargspec(TabularAgent.__init__).kwonlyargs
        only_sb3s = constructor_defaults(BaseAlgorithm).keys() - keywords
        named = {name: default for name, default in super()._defaults().items() if name not in only_sb3s}
        return cls.hyperparameters() | named

    def _refuse_idle_arguments(self, names: Iterable[str]) -> None:
        if dependencies.is_ours(self.rule):  # a user's rule may have a use for what ours leaves idle
            super()._refuse_idle_arguments(names)

    def _setup_model(self) -> None:
        super().set_random_seed(self.seed)
        for name, field in declared.hyperparameters_of(self.rule).items():  # the tables' sizes may depend on them
            field.checked(name, self.current_learning_rate if name == "learning_rate" else getattr(self, name))
        self._setup_lr_schedule()
        if self._is_at_file:
            self.row_index = RowIndex(self.observation_space)
            self.tables = Tables(self, **vars(self).pop("table_layout"))
            self.check_stored()
        else:
            self.tables = Tables(self, self._new_entropy(self.seed))
        self.policy = TablePolicy(self.observation_space, self.action_space, self.predict, self.tables)
        self.runner = Runner(self, self.tables)

    def _new_entropy(self, seed: int | None) -> int:
        """Return what the tables draw from. It also seeds the env of the tests."""
        entropy: Any = np.random.SeedSequence(seed).entropy
        self.test_rng = np.random.default_rng([entropy, 3])
        return entropy

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seed what SB3 does, and the agent's exploration, its tests and the initial values still to be drawn."""
        if seed is not None:
            seed = _checks.count("seed", seed, 0, _LARGEST_SEED)
            super().set_random_seed(seed)
            self.tables.entropy = self._new_entropy(seed)
            for name, state in self.tables.fresh(RANDOM_STATES).items():
                self.tables.arrays[name][:] = state

    # The env

    def read_env(self) -> None:
        """Override this to check the env, or to note what the rule is `Given`. It is called whenever an env is set."""

    def gym_env(self) -> gym.Env:
        """Return the training env with its wrappers, from inside SB3's `DummyVecEnv`."""
        return gym_envs(self.env, type(self).__name__)[0]

    def _wrap_vec_env(self, env: VecEnv) -> VecEnv:
        if self.wraps_env:
            gym_envs(env, type(self).__name__)  # which refuses one that would hide the steps inside an action
        return super()._wrap_vec_env(env)

    def table_env(self) -> TabularEnv | None:
        """Return the `TabularEnv` under the wrappers, if there is one and the agent sees its own observations."""
        inner = self._local_envs[0].unwrapped if self.steps_in_process else None
        return inner if isinstance(inner, TabularEnv) and inner.observation_space == self.observation_space else None

    def set_env(self, env: GymEnv | str, force_reset: bool = True) -> None:
        """Go on in another env, with the same spaces. If it is refused, the agent keeps the env that it had."""
        before = dict(vars(self))
        try:
            super().set_env(env, force_reset or env is not self.env)
            self._check_env()
        except ValueError:
            vars(self).update(before)
            raise

    @staticmethod
    def _wrap_env(env: GymEnv, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        if isinstance(env, gym.Env | VecEnv):
            RowIndex(env.observation_space)  # it says why it refuses a space, where SB3 would fail without a word
        if isinstance(env, gym.Env) and monitor_wrapper and not is_wrapped(env, Monitor):
            env = CompactMonitor(env)
        return BaseAlgorithm._wrap_env(env, verbose, monitor_wrapper)  # noqa: SLF001 (the method that this overrides)

    def _measure_env(self) -> None:
        """Note what must be known of the env when a saved model is loaded without one."""
        if self.env is None:
            raise ValueError("env must be a Gymnasium env, a VecEnv or an id.")
        if not isinstance(self.action_space, gym.spaces.Discrete):
            raise ValueError(f"A table needs Discrete actions, not {self.action_space}.")
        self.row_index = RowIndex(self.observation_space)
        self.n_actions = self.n_primitives = int(self.action_space.n)
        if self.env.has_attr("n_primitives"):
            self.n_primitives = min(int(self.env.get_attr("n_primitives")[0]), self.n_actions)
        self.initial_mask_width = self.n_primitives if self.env.has_attr("add_macro") else self.n_actions

    def _check_env(self) -> None:
        name = type(self).__name__
        if self.needs_one_step_actions and self.n_primitives < self.n_actions:
            raise ValueError(f"{name} needs actions of one step. Pass the env without its action wrapper.")
        if self.needs_flat_observations and self.row_index.has_contexts:
            raise ValueError(f'{name} needs a flat observation, not {self.observation_space}. Try obs_type="index".')
        vec_env = self._require_env()
        self.sees_inner_steps = any(shows_inner_steps(vec_env, env, self.n_primitives) for env in self._local_envs)
        self.read_env()

    def _check_n_envs(self, n_envs: int) -> None:
        if n_envs > 1:
            raise ValueError(f"{type(self).__name__} learns on one env, not {n_envs}. Run seeds in parallel instead.")

    # Training

    def learn(
        self: T,
        total_timesteps: int,
        callback: MaybeCallback = None,
        log_interval: int | None = 100,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> T:
        """Train as in SB3, counting primitive steps. The compiled loop logs at most once for each chunk of steps."""
        session = Session(_checks.count("total_timesteps", total_timesteps, 0, NEVER), log_interval=log_interval)
        self._train(session, callback, tb_log_name or type(self).__name__, reset_num_timesteps, progress_bar)
        return self

    def learn_episodes(
        self,
        n_episodes: int,
        test_every: int | None = None,
        test_limit: int | None = None,
        callback: MaybeCallback = None,
    ) -> Episodes:
        """Go on for `n_episodes`, with a greedy test after every `test_every` of them, cut at `test_limit` steps."""
        if callable(self.learning_rate):
            _checks.no_effect("A schedule for learning_rate", "it needs the number of steps that `learn` is given")
        if test_every is None and test_limit is not None:
            _checks.no_effect("test_limit", "there are no tests without test_every")
        session = Session(
            last_step=NEVER,
            n_episodes=_checks.count("n_episodes", n_episodes, 0, NEVER - 1),
            test_every=NEVER if test_every is None else _checks.count("test_every", test_every),
            test_limit=self._test_limit(test_limit),
        )
        self._train(session, callback, type(self).__name__, False, False)
        return Episodes.from_records(session.records)._replace(tests=Episodes.from_records(session.test_records))

    @_interrupts.reliable()
    def test(self, n_episodes: int = 1, limit: int | None = None) -> Episodes:
        """Play greedy episodes, which leave the training env as it is."""
        _, loop = self._pick_loop()
        return Episodes.from_records([loop.test(_checks.count("n_episodes", n_episodes), self._test_limit(limit))])

    def _test_limit(self, limit: int | None) -> int:
        if limit is None:
            env_limit = time_limit_of(self._local_envs[0]) if self.steps_in_process else None
            limit = min(env_limit or _USUAL_TEST_LIMIT, MAX_TEST_STEPS)
        return _checks.count("A test's limit", limit, 1, MAX_TEST_STEPS)

    @_interrupts.reliable()
    def _train(self, session: Session, callback: MaybeCallback, name: str, resets: bool, progress_bar: bool) -> None:
        starts_anew = self._starts_anew(resets)
        is_quiet = not (self._custom_logger or self.verbose or self.tensorboard_log)
        if is_quiet:  # SB3 would make a temporary folder at each call
            self.set_logger(Logger(None, []))
        total_timesteps, callback = self._setup_learn(session.last_step, callback, resets, name, progress_bar)
        session.last_step = total_timesteps
        self._custom_logger &= not is_quiet
        if starts_anew:
            self._on_reset()
        callback.on_training_start(locals(), globals())  # SB3's progress bar reads `total_timesteps`
        try:
            callback.on_rollout_start()
            self.loop, loop = self._pick_loop(unknown_callback(callback))
            loop.train(session, callback)
            callback.on_rollout_end()
        except BaseException:
            self._last_obs = None  # the env may be half a step ahead
            raise
        finally:
            callback.on_training_end()
        self.tables.refuse_nan()

    def _pick_loop(self, callback_obstacle: str | None = None) -> tuple[Loop, CompiledLoop | SteppedLoop]:
        env = self._require_env()
        # The compiled loop cannot add contexts to a table. All loops make room first, so a rule sees the same sizes.
        if inner := self.table_env():
            n_contexts = len(self.row_index.contexts) + self.row_index.count_unseen_contexts(inner)
            if n_contexts > self.tables.n_contexts:
                self.tables.resize(n_contexts)
        self.runner.look_at_code_again()
        if self.runner.is_plain_python:
            return Loop("python").because("debug=True"), SteppedLoop(self, env)
        if reason := self._own_obstacle() or obstacle(env) or callback_obstacle:
            return Loop("stepped").because(reason), SteppedLoop(self, env)
        reason = "the env, its wrappers and the callbacks are all known"
        return Loop("compiled").because(reason), CompiledLoop(self, self.gym_env(), self._pace)

    def _own_obstacle(self) -> str | None:
        if not self.compiled:
            return "compiled=False"
        is_python = callable(self.learning_rate) or self.is_success is not None
        return "a learning-rate schedule or is_success is Python code" if is_python else None

    def forget_task(self) -> None:
        """Forget what lasts for a task. This is called when the goal has moved."""
        self.tables.forget_task()
        self.current_rule().new_task()

    def forget_hidden_goal(self) -> None:
        """Forget the task when the goal has moved unseen by the agent's own wrapper, as it does in a suite."""
        self.forget_task()

    def _on_new_task(self, new_goal: bool) -> None:
        if new_goal:
            self.forget_task()
        self._on_reset()

    def _on_reset(self) -> None:
        self.episode_record = new_records(1)[0]
        self.tables.forget_episode()
        self.tables.note_mask(self.row_of(self._last_obs), MaskReader(self._require_env()).current()[0])

    @property
    def last_observation(self) -> Any:
        """Return the observation that training goes on from, as a batch of one."""
        return self._last_obs

    @last_observation.setter
    def last_observation(self, observation: object) -> None:
        self._last_obs = observation

    @property
    def current_learning_rate(self) -> float:
        rate = self.learning_rate
        return rate(self._current_progress_remaining) if callable(rate) else rate

    @property
    def episodes_trained(self) -> int:
        return self._episode_num

    def count_steps(self, steps: int) -> None:
        self.num_timesteps += steps
        self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)

    def count_episodes(self, records: np.ndarray, session: Session) -> None:
        session.add(records)
        self._episode_num += len(records)
        if session.log_interval and self._episode_num % session.log_interval < len(records):
            self.dump_logs()

    # Rows, actions and values

    def row_of(self, observation: object) -> int:
        """Return the row of one observation. A context that is new gets its rows."""
        row = self.row_index.add(observation)
        if len(self.row_index.contexts) > self.tables.n_contexts:
            self.tables.resize(2 * self.tables.n_contexts)
        return row

    def state_rows(self) -> np.ndarray:
        """Return the row of each state of the env's table. It is -1 in a context that has not been seen."""
        if inner := self.table_env():
            return self.row_index.rows_of_states(inner)
        if not self.row_index.is_discrete:
            raise ValueError("This needs Discrete observations, or one of our finite envs.")
        return np.arange(self.row_index.block)

    def updated_mask(self, row: int, mask: np.ndarray) -> np.ndarray:
        """Override this if the agent's own wrapper may allow other actions now than when it gave `mask`."""
        return mask

    def predict(
        self,
        observation: object,
        state: State = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[np.ndarray, State]:
        """Without `action_masks`, it uses the mask last seen with this observation. Training is not disturbed.

        If the rule's `greedy` has a memory, that is returned as the state. Pass it back, as for a recurrent policy.
        """
        rows, is_batch = self.row_index.look_up(observation)
        is_greedy = deterministic or self.plans_in_act
        has_own_masks = action_masks is not None or type(self).updated_mask is not TabularAgent.updated_mask
        if is_greedy and not (has_own_masks or self.runner.has_memory):
            actions = self.runner.memoryless_actions(rows)
        else:
            masks: Iterable[np.ndarray] = map(self._last_mask, rows.tolist())
            if action_masks is not None:
                masks = np.broadcast_to(checked_mask(action_masks, self.n_actions), (len(rows), self.n_actions))
            choose = calls.greedy if is_greedy else calls.act
            actions, state = self.runner.predict(choose, rows.tolist(), masks, state, episode_start)
        if first := first_action(self.action_space):
            actions += first
        return (actions if is_batch else actions.reshape(())), state

    def _last_mask(self, row: int) -> np.ndarray:
        if row == NONE:
            return np.ones(self.n_actions, bool)
        return self.updated_mask(row, self.tables.arrays["allowed"][row].copy())

    def greedy_policy(self) -> np.ndarray:
        """Return the greedy action in each state of the env's table, as `compose_envs.evaluate` takes it."""
        return first_action(self.action_space) + self.runner.greedy_actions(self.state_rows())

    def q_values(self, observation: object) -> np.ndarray:
        """Return every action's value, for one observation or a batch. It is NaN in a context that is unseen."""
        rows, is_batch = self.row_index.look_up(observation)
        rule = self.current_rule()
        unseen = np.full(self.n_actions, np.nan)
        values = np.array([unseen if row == NONE else rule.action_values(row) for row in rows])
        return values if is_batch else values[0]

    @property
    def q_table(self) -> np.ndarray:
        """Return the live table `q`, as `[row, action]`. Over a `Dict`, it has rows for each context seen so far."""
        return self.current_rule().q[: len(self.row_index.contexts) * self.row_index.block]

    def current_rule(self) -> Any:
        """Return the rule as a plain object, on the live arrays. Ask again after training, which may replace them."""
        self.runner.refresh()
        return self.runner.rule

    def run_compiled(self, function: Callable, *arguments: object) -> None:
        """Call `function(rule, *arguments)`, compiled like the rule. It gives its results by filling arrays."""
        self.runner.refresh()
        self.runner.call_any(function, *arguments)

    # Files and parameters

    def save(self, path: File, exclude: Iterable[str] | None = None, include: Iterable[str] | None = None) -> None:
        """Write the model with its tables as a zip file, which `load` opens."""
        self.table_layout = self.tables.layout()
        try:
            super().save(path, exclude, include)
        finally:
            del self.table_layout

    def check_stored(self) -> None:
        """Override this to refuse a damaged file whose attributes an unchecked rule would index out of bounds."""

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), *_BUILT_AGAIN]

    def get_structure(self) -> Structure:
        contexts = {"contexts": self.row_index.listed(), "capacity": np.array(self.tables.n_contexts)}
        return super().get_structure() | (contexts if self.row_index.has_contexts else {})

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        if self.row_index.has_contexts:
            self.row_index.renumber(structure["contexts"])
            self.tables.resize(max(int(structure["capacity"]), len(self.row_index.contexts)))

    def set_parameters(self, load_path_or_dict: File | dict, exact_match: bool = True, device: Device = "auto") -> None:
        """Copy what has been learnt. The agent keeps its own random numbers, so copies explore apart."""
        own = {} if self._is_at_file else {name: self.tables.arrays[name].copy() for name in RANDOM_STATES}
        super().set_parameters(load_path_or_dict, exact_match, "cpu")
        for name, state in own.items():
            self.tables.arrays[name][:] = state

    def _on_new_parameters(self, new_structure: bool) -> None:
        super()._on_new_parameters(new_structure)
        self.tables.forget_episode()
        if new_structure:
            self._last_obs = None  # its row and its mask may no longer hold


def as_agent_class(algorithm: object) -> Any:
    """Return the plain agent of a `Rule`, and anything else as it is."""
    if not (isinstance(algorithm, type) and issubclass(algorithm, Rule)):
        return algorithm
    return type(algorithm.__name__, (TabularAgent,), {"rule": algorithm, "__module__": algorithm.__module__})
