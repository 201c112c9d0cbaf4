from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from compose_envs import _checks
from compose_envs.grid import drawing
from compose_envs.mdp.product import Stages
from compose_envs.mdp.table import CONTINUES, TabularMDP
from compose_envs.mdp.tasks import TaskSet
from compose_envs.mdp.unwrap import NoTableError, longest_episode, table_of
from compose_envs.wrappers.actor import plain_action
from compose_envs.wrappers.base import Wrapper, checked_observations, hashable
from compose_envs.wrappers.extended import find_extended

_STEPS_WITHOUT_LIMIT = 10_000


class CompositeTask(Wrapper, gym.utils.RecordConstructorArgs):
    """Replace an env's task with composite ones, one drawn for each episode.

    `goals` maps names to a set of observations, or to a test of one. `tasks` are strings over those names. The
    observation becomes `Dict(observation, progress, task)`; the keys of an inner `Dict` stand in for `observation`.

    Each step pays `step_reward`. Finishing the task adds `success_reward`. If the inner env terminates first,
    `failure_reward` is added, which by default is low enough that failing is never the best plan.
    `reset(options={"task": ...})` picks a task for one episode or, with `"keep": True`, from now on.
    """

    def __init__(
        self,
        env: gym.Env,
        goals: Mapping[str, Any],
        tasks: Iterable[str],
        step_reward: float = -0.05,
        success_reward: float = 1.0,
        failure_reward: float | None = None,
    ) -> None:
        Wrapper.__init__(self, env)
        if extended := find_extended(env):
            raise ValueError(
                f"CompositeTask cannot wrap {type(extended).__name__}: it would miss goals that are crossed in the "
                "middle of an action. Put CompositeTask inside."
            )
        if not isinstance(goals, Mapping) or not all(isinstance(name, str) and name.isidentifier() for name in goals):
            raise ValueError("goals must be a dict whose keys are names, such as 'A' or 'key'.")
        self._goals = {name: self._checked_goal(name, goal) for name, goal in goals.items()}
        self.task_set = TaskSet(tasks, list(goals))
        self.step_reward = _checks.number("step_reward", step_reward)
        self.success_reward = _checks.number("success_reward", success_reward)
        self._penalties: dict[int, float] = {}
        self._given_failure_reward: float | None = None
        if failure_reward is not None:
            self.failure_reward = failure_reward
        gym.utils.RecordConstructorArgs.__init__(
            self,
            goals={name: goal if callable(goal) else sorted(goal) for name, goal in self._goals.items()},
            tasks=self.tasks,
            step_reward=step_reward,
            success_reward=success_reward,
            failure_reward=failure_reward,
            _disable_deepcopy=True,
        )
        inner = env.observation_space
        parts = dict(inner.spaces) if isinstance(inner, spaces.Dict) else {"observation": inner}
        if {"progress", "task"} & set(parts):
            raise ValueError("The env's observation already has a `progress` or a `task`.")
        self._is_dict = isinstance(inner, spaces.Dict)
        progress, task = spaces.MultiBinary(len(self.task_set.bit_names)), spaces.Discrete(len(self.tasks))
        self.observation_space = spaces.Dict({**parts, "progress": progress, "task": task})
        self._task, self._progress = 0, 0
        self._kept_task: int | None = None

    def _checked_goal(self, name: str, goal: Any) -> Any:
        if callable(goal):
            return goal
        members = goal if np.iterable(goal) and not isinstance(goal, Mapping) else [goal]
        if not (members := checked_observations(f"Goal {name}", members, self.env.observation_space)):
            raise ValueError(f"Goal {name} must be a test of an observation, or a set of at least one.")
        return members

    @property
    def tasks(self) -> list[str]:
        return list(self.task_set.texts)

    @property
    def failure_reward(self) -> float:
        """By default, more than the cost of a whole episode, and more still if the table shows that slip needs it."""
        if self._given_failure_reward is not None:
            return self._given_failure_reward
        steps = longest_episode(self.env) or _STEPS_WITHOUT_LIMIT  # some envs set their limit anew at each reset
        if steps not in self._penalties:
            self._penalties[steps] = self._default_failure_reward(steps)
        return self._penalties[steps]

    @failure_reward.setter
    def failure_reward(self, reward: float) -> None:
        self._given_failure_reward = _checks.number("failure_reward", reward)
        if "failure_reward" in getattr(self, "_saved_kwargs", ()):  # what `spec` makes the wrapper from
            self._saved_kwargs["failure_reward"] = reward

    def _default_failure_reward(self, steps: int) -> float:
        penalty = -(abs(self.step_reward) * steps + abs(self.success_reward))
        try:
            world, stages = table_of(self.env), self.stages
        except NoTableError:
            return penalty
        if (world.ending == CONTINUES).all() or self.step_reward >= 0:
            return penalty
        from compose_envs.mdp.solver import deterrent

        longest = np.bincount(stages.task).max() * world.n_states
        return deterrent(
            lambda failure: stages.product(world, self.step_reward, self.success_reward, failure),
            min(penalty, float(self.step_reward * longest)),
        )

    def _reached(self, name: str, observation: Any) -> bool:
        goal = self._goals[name]
        return bool(goal(observation)) if callable(goal) else hashable(observation) in goal

    def _augment(self, observation: Any) -> dict[str, Any]:
        inner = observation if self._is_dict else {"observation": observation}
        return {**inner, "progress": self.task_set.bits(self._progress), "task": self._task}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        task = self._kept_task
        if options and "task" in options:
            task = None if options["task"] is None else self.task_set.index(options["task"])
            if options.get("keep"):
                self._kept_task = task
            options = {name: value for name, value in options.items() if name != "task"}
        observation, info = self.env.reset(seed=seed, options=options)
        self._task = int(self.np_random.integers(len(self.task_set.texts))) if task is None else task
        self._progress = 0
        self._show()
        return self._augment(observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, ended, truncated, info = self.env.step(plain_action(action, self.action_space))
        for node in self.task_set.waiting(self._task, self._progress):
            if self._reached(node.symbol, observation):
                self._progress |= node.bit
        success = self.task_set.done(self._task, self._progress)
        reward = self.step_reward + (self.success_reward if success else self.failure_reward if ended else 0.0)
        self._show()
        return self._augment(observation), reward, bool(success or ended), truncated, {**info, "is_success": success}

    def _show(self) -> None:
        if self.render_mode and (overlay := getattr(self.unwrapped, "_overlay", None)):
            on_cells = isinstance(self.env.observation_space, spaces.Discrete) and hasattr(
                self.unwrapped, "goal_free_mdp"
            )
            places = self._places if on_cells else {}
            overlay.goals, overlay.task = drawing.task_view(self.task_set, self._task, self._progress, places)

    @cached_property
    def _places(self) -> dict[str, np.ndarray]:
        space = self.env.observation_space
        if not isinstance(space, spaces.Discrete) or space.start != 0:
            raise NoTableError(f"CompositeTask has a table only over Discrete observations from 0, not {space}.")
        return {name: np.flatnonzero([self._reached(name, s) for s in range(space.n)]) for name in self._goals}

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.task_set, self._places, int(self.env.observation_space.n))  # type: ignore[attr-defined]

    def outer_table(self, inner: TabularMDP) -> TabularMDP:
        table = self.stages.product(inner, self.step_reward, self.success_reward, self.failure_reward)
        return table._replace(start=self.stages.start(inner.start, self._kept_task))

    def outer_state(self, inner: int) -> int:
        return self.stages.numbers[self._task, self._progress] * self.stages.next_context.shape[1] + inner
