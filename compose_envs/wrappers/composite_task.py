import contextlib
import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from compose_envs import _checks
from compose_envs.envs.observations import task_spaces
from compose_envs.envs.specs import plain_tasks
from compose_envs.grid import drawing
from compose_envs.mdp.table import CONTINUES, TabularMDP
from compose_envs.mdp.unwrap import has_own_numbers, longest_episode, observer_of
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.tasks.automaton import STEPS_WITHOUT_LIMIT, Step
from compose_envs.tasks.machine import RewardMachine
from compose_envs.tasks.product import Stages
from compose_envs.tasks.task_set import Tasks, TaskSet
from compose_envs.wrappers.actor import plain_action
from compose_envs.wrappers.base import Wrapper
from compose_envs.wrappers.extended_actions import find_extended
from compose_envs.wrappers.goal_tests import Goal

_STEP_REWARD, _SUCCESS_REWARD = -0.05, 1.0
_MOST_KNOWN_STAGES = 100_000


class _Stage(NamedTuple):
    """What a step needs to know of a task at some progress."""

    told: dict[str, Any]  # the observation's entries about it
    watched: tuple[str, ...]
    is_done: bool
    has_failed: bool
    steps: dict[tuple[str, ...], Step]  # by the watched goals that hold, as far as those have come up


class CompositeTask(Wrapper):
    """Replace an env's task with composite ones, one drawn for each episode.

    `goals` maps names to a set of observations, a `Box` around some, or a test of one. A test may also have the
    parameters `info` and `env`. `tasks` are strings or reward machines over those names, in a list or in a dict that
    gives their weights.

    The observation becomes `Dict(observation, progress, task)` or, with `obs_type="awaited"`,
    `Dict(observation, awaited, avoided)`. The keys of an inner `Dict` stand in for `observation`.

    Each step pays `step_reward`, and finishing the task adds `success_reward`. A reward machine pays its own rewards
    instead. If the task fails, or the inner env terminates first, `failure_reward` is added, which by default is low
    enough that failing is never the best plan. `keep_reward` adds the inner env's rewards.

    `reset(options={"task": ...})` picks a task, a list or a dict of them, for one episode or, with `"keep": True`, from
    now on. The attribute `context` has the number of the current task, and the progress through it.
    """

    def __init__(
        self,
        env: gym.Env,
        goals: Mapping[str, object],
        tasks: Tasks,
        step_reward: float = _STEP_REWARD,
        success_reward: float = _SUCCESS_REWARD,
        failure_reward: float | None = None,
        keep_reward: bool = False,
        obs_type: str = "augmented",
    ) -> None:
        super().__init__(env)
        if extended := find_extended(env):
            raise ValueError(
                f"CompositeTask cannot wrap {type(extended).__name__}: it would miss goals that are crossed in the "
                "middle of an action. Put CompositeTask inside."
            )
        if not isinstance(goals, Mapping) or not all(isinstance(name, str) and name.isidentifier() for name in goals):
            raise ValueError("goals must be a dict whose keys are names, such as 'A' or 'key'.")
        self._goals = {name: Goal(name, goal, env.observation_space) for name, goal in goals.items()}
        self.task_set = TaskSet(tasks, list(goals))
        self.step_reward = _checks.number("step_reward", step_reward)
        self.success_reward = _checks.number("success_reward", success_reward)
        if self.task_set.has_only_machines and (step_reward, success_reward) != (_STEP_REWARD, _SUCCESS_REWARD):
            _checks.no_effect("step_reward or success_reward", "a reward machine pays its own rewards")
        self.keep_reward = _checks.flag("keep_reward", keep_reward)
        self.obs_type = _checks.choice("obs_type", obs_type, ["augmented", "awaited"])
        self._penalties: dict[int, float] = {}
        self._given_penalty = None if failure_reward is None else _checks.number("failure_reward", failure_reward)
        self._record_arguments(
            goals={name: goal.recorded for name, goal in self._goals.items()},
            tasks=plain_tasks(tasks if isinstance(tasks, Mapping) else self.tasks),
            step_reward=step_reward,
            success_reward=success_reward,
            failure_reward=failure_reward,
            keep_reward=keep_reward,
            obs_type=obs_type,
        )
        self._is_dict = isinstance(env.observation_space, spaces.Dict)
        self.observation_space = self._augmented_space(env.observation_space)
        self.context = 0, 0
        self._known_stages: dict[tuple[int, int], _Stage] = {}
        self._kept_weights: np.ndarray | None = None
        if self.task_set.may_be_ambiguous:
            with contextlib.suppress(NoTableError):
                _ = self.stages  # it tries every set of goals that a state has, so a fault shows before the first step

    def _augmented_space(self, inner: spaces.Space) -> spaces.Dict:
        parts = dict(inner.spaces) if isinstance(inner, spaces.Dict) else {"observation": inner}
        added = task_spaces(self.task_set, self.obs_type)
        if added.keys() & parts.keys():
            raise ValueError("The env's observation already has a `{}` or a `{}`.".format(*added))
        return spaces.Dict(parts | added)

    @property
    def tasks(self) -> list[str | RewardMachine]:
        """Return the tasks, as they were given."""
        return list(self.task_set.given)

    @property
    def failure_reward(self) -> float:
        """By default, more than the cost of a whole episode, and more still if the table shows that slip needs it."""
        if self._given_penalty is not None:
            return self._given_penalty
        steps = longest_episode(self.env) or STEPS_WITHOUT_LIMIT  # some envs set their limit anew at each reset
        if steps not in self._penalties:
            self._penalties[steps] = self._default_failure_reward(steps)
        return self._penalties[steps]

    @failure_reward.setter
    def failure_reward(self, reward: float) -> None:
        self._given_penalty = _checks.number("failure_reward", reward)
        if "failure_reward" in self._saved_kwargs:  # what `spec` makes the wrapper from
            self._saved_kwargs["failure_reward"] = reward

    def _default_failure_reward(self, steps: int) -> float:
        penalty = -self.task_set.cost_of_waiting(steps, self.step_reward, self.success_reward)
        try:
            world, stages = TabularMDP.from_env(self.env), self.stages
        except ValueError:  # there is no table, or the tasks would make it too large
            return penalty
        can_fail = (world.ending != CONTINUES).any() or self.task_set.has_avoid
        if not can_fail or (self.step_reward >= 0 and not self.keep_reward):
            return penalty
        from compose_envs.solver.optimal_values import deterrent

        longest = stages.states_in_the_largest_task
        penalty = min(penalty, -self.task_set.cost_of_waiting(longest, self.step_reward, 0.0))
        if self.keep_reward:  # a path that fails may collect the best of them, and one that succeeds the worst
            on_the_way = np.ptp(np.append(world.reward[world.ending == CONTINUES], 0.0))
            penalty -= float(on_the_way * max(steps, longest) + np.ptp(np.append(world.reward, 0.0)))
        return deterrent(functools.partial(self._product, world), penalty)

    def _product(self, world: TabularMDP, failure_reward: float) -> TabularMDP:
        return self.stages.product(world, self.step_reward, self.success_reward, failure_reward, self.keep_reward)

    def _stage(self, context: tuple[int, int]) -> _Stage:
        if context not in self._known_stages:
            if len(self._known_stages) >= _MOST_KNOWN_STAGES:
                self._known_stages.clear()
            number, progress = context
            told: dict[str, Any] = {"progress": self.task_set.bits(progress), "task": number}
            if self.obs_type == "awaited":
                told = self.task_set.describe(number, progress)
            task = self.task_set[number]
            watched = tuple(task.watched(progress))
            self._known_stages[context] = _Stage(told, watched, task.done(progress), task.failed(progress), {})
        return self._known_stages[context]

    def _augment(self, observation: Any, stage: _Stage) -> dict[str, Any]:
        augmented = {**observation} if self._is_dict else {"observation": observation}
        for key, part in stage.told.items():
            augmented[key] = part if key == "task" else part.copy()
        return augmented

    def _draw_task(self, weights: np.ndarray | None) -> int:
        weights = self.task_set.weights if weights is None else weights
        if weights is None:
            return int(self.np_random.integers(len(self.task_set)))
        if np.count_nonzero(weights) == 1:
            return int(weights.argmax())
        return int(self.np_random.choice(len(weights), p=weights / weights.sum()))

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        weights = self._kept_weights
        if options and "task" in options:
            weights = None if options["task"] is None else self.task_set.weights_of(options["task"])
            if options.get("keep"):
                self._kept_weights = weights
            options = {name: value for name, value in options.items() if name != "task"}
        observation, info = self.env.reset(seed=seed, options=options)
        self.context = self._draw_task(weights), 0
        self._show()
        return self._augment(observation, self._stage(self.context)), info

    def step(self, action: object) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, inner_reward, ended, truncated, info = self.env.step(plain_action(action, self.action_space))
        (number, progress), stage = self.context, self._stage(self.context)
        visited = tuple([name for name in stage.watched if self._goals[name](observation, info, self.env)])
        if (step := stage.steps.get(visited)) is None:
            step = stage.steps[visited] = self.task_set[number].step(progress, set(visited))
        if step.progress != progress:
            self.context = number, step.progress
            stage = self._stage(self.context)
        is_over = stage.is_done or stage.has_failed
        reward = step.reward(self.step_reward, self.success_reward, self.failure_reward if step.fails else 0.0)
        if ended and not is_over:
            reward += self.failure_reward
        if self.keep_reward:
            reward += float(inner_reward)
        self._show()
        info = {**info, "is_success": stage.is_done}
        return self._augment(observation, stage), reward, bool(is_over or ended), truncated, info

    def _show(self) -> None:
        if self.render_mode and (overlay := getattr(self.unwrapped, "_overlay", None)):
            overlay.goals, overlay.task = drawing.task_view(self.task_set, *self.context, self._cells_of_goals)

    @functools.cached_property
    def _cells_of_goals(self) -> dict[str, np.ndarray]:
        with contextlib.suppress(NoTableError):
            if hasattr(self.unwrapped, "goal_free_mdp"):
                return self._places_in_states()
        return {}

    def _places(self, n_states: int, observe: Callable[[int], object]) -> dict[str, np.ndarray]:
        """Return the states in which each goal holds."""
        for name, goal in self._goals.items():
            if goal.extras:
                raise NoTableError(f"The test of goal {name} looks at info or the env, so there is no exact table.")
        holds = np.empty((n_states, len(self._goals)), bool)
        for state in range(n_states):
            observation = observe(state)
            holds[state] = [goal(observation, {}, self.env) for goal in self._goals.values()]
        return dict(zip(self._goals, map(np.flatnonzero, holds.T), strict=True))

    def _places_in_states(self) -> dict[str, np.ndarray]:
        return self._places(TabularMDP.from_env(self.env).n_states, observer_of(self.env))

    @functools.cached_property
    def stages_over_observations(self) -> Stages:
        """The stages, with the inner env's `Discrete` observations as the world's states. It needs no table."""
        space = self.env.observation_space
        if not isinstance(space, spaces.Discrete) or space.start != 0:
            raise NoTableError(f"This needs Discrete observations from 0 inside CompositeTask, not {space}.")
        return Stages(self.task_set, self._places(int(space.n), int), int(space.n))

    @functools.cached_property
    def stages(self) -> Stages:
        """The stages, over the states of the inner env's table."""
        if isinstance(self.env.observation_space, spaces.Discrete) and not has_own_numbers(self.env):
            return self.stages_over_observations
        return Stages(self.task_set, self._places_in_states(), TabularMDP.from_env(self.env).n_states)

    def outer_table(self, inner: TabularMDP) -> TabularMDP:
        """Return the inner env's table, with a copy of its states for each stage of each task."""
        table = self._product(inner, self.failure_reward)
        return table._replace(start=self.stages.start(inner.start, self._kept_weights))

    def outer_state(self, inner: int) -> int:
        """Return the state of `outer_table` that the inner state is at the current stage."""
        return self.stages.numbers[self.context] * self.stages.n_world_states + inner

    def take_state(self, outer: int) -> int:
        """Go to the stage of a state of `outer_table`, and return the inner state."""
        context, inner = divmod(outer, self.stages.n_world_states)
        self.context = self.stages.contexts[context]
        self._show()
        return inner

    def outer_observer(self, observe_inner: Callable[[int], object]) -> Callable[[int], Any]:
        """Return what the agent sees in each state of `outer_table`."""

        def observe(state: int) -> dict[str, Any]:
            context, inner = divmod(state, self.stages.n_world_states)
            return self._augment(observe_inner(inner), self._stage(self.stages.contexts[context]))

        return observe
