"""What the methods for reward machines share: they are told the tasks, and so know what a step does at any stage."""

import contextlib
from typing import NamedTuple

import numpy as np

from baselines.rules import Experience, Given, Parameter, Part, Rule, Stages, TabularAgent, Use, task_rewards
from compose_envs import TabularMDP


class Machines(Part):
    """The env's tasks. A context is one of their stages, and has the number that `Stages` gives it."""

    successors = Given()  # as [context, label]
    stage_rewards = Given()  # the same
    label_of = Given()  # each observation's
    is_over = Given()
    potentials = Given()
    is_deadly = Given()  # the observations at which the world itself ends
    failure_reward = Given()
    keeps_reward = Given()

    def split(self, row: int) -> tuple[int, int]:
        """Return a row's context and observation."""
        return divmod(row, len(self.label_of))

    def row(self, context: int, observation: int) -> int:
        return context * len(self.label_of) + observation

    def step_to(self, context: int, y: int, world_ends: bool) -> tuple[int, float, bool]:
        """Return what a step to y does in a context: the next context, the reward, and whether the episode ends."""
        label = self.label_of[y]
        following, reward = self.successors[context, label], self.stage_rewards[context, label]
        if world_ends and not self.is_over[following]:
            return following, reward + self.failure_reward, True
        return following, reward, self.is_over[following]

    def shaping(self, context: int, following: int, ends: bool, gamma: float) -> float:
        """Return the term that potential-based shaping adds (Ng, Harada and Russell 1999)."""
        return (0.0 if ends else gamma * self.potentials[following]) - self.potentials[context]


class Imagined(NamedTuple):
    """What a step from the observation x to y would have done in some context."""

    context: int
    x: int
    y: int
    following: int  # the next context
    reward: float
    ends: bool


class ImaginingRule(Rule):
    """Learns what each step would have done in every context that is not over."""

    gamma: Parameter
    shaping = Parameter(False)
    machines = Use(Machines)

    def learn(self, experience: Experience) -> None:
        machines = self.machines
        real_context, x = machines.split(experience.row)
        next_context, y = machines.split(experience.next_row)
        world_ends = machines.is_deadly[y] or (experience.terminated and not machines.is_over[next_context])
        _, tasks_reward, _ = machines.step_to(real_context, y, world_ends)
        worlds_reward = experience.reward - tasks_reward if machines.keeps_reward else 0.0
        for context in range(len(machines.is_over)):
            if not machines.is_over[context]:
                following, reward, ends = machines.step_to(context, y, world_ends)
                reward += worlds_reward
                if self.shaping:
                    reward += machines.shaping(context, following, ends, self.gamma)
                self.learn_imagined(Imagined(context, x, y, following, reward, ends), experience)

    def learn_imagined(self, step: Imagined, experience: Experience) -> None:
        raise NotImplementedError


def number_contexts_as_stages(agent: TabularAgent) -> Stages:
    """Give the agent's contexts the numbers of its env's stages, which it returns."""
    env, index, name = agent.gym_env(), agent.row_index, type(agent).__name__
    if not (env.has_wrapper_attr("task_set") and index.keys == ["observation", "progress", "task"]):
        raise ValueError(f"{name} needs a composite env with the augmented state, or CompositeTask.")
    is_wrapped = env.has_wrapper_attr("stages_over_observations")
    stages = env.get_wrapper_attr("stages_over_observations" if is_wrapped else "stages")
    one_of_each = {"observation": np.zeros_like(stages.task), "progress": stages.bits, "task": stages.task}
    contexts = index.flatten(one_of_each)[0][:, ~index.in_block]
    if not index.contexts:
        index.renumber(contexts)
    elif not np.array_equal(contexts, index.listed()):
        raise ValueError(f"The tables of this {name} were laid out for other tasks. Make a new agent for this env.")
    return stages


class MachineAgent(TabularAgent):
    """An agent whose rule uses `Machines`."""

    needs_one_step_actions = True

    def read_env(self) -> None:
        stages = number_contexts_as_stages(self)
        env = self.gym_env()
        step, success, self.failure_reward = map(float, task_rewards(env))
        self.successors, self.label_of, self.is_over = stages.successors, stages.label_of, stages.over
        self.stage_rewards = stages.rewards(step, success, self.failure_reward)
        self.potentials = stages.potentials(self.stage_rewards)
        self.keeps_reward = env.has_wrapper_attr("keep_reward") and env.get_wrapper_attr("keep_reward")
        self.is_deadly = np.zeros(stages.n_world_states, bool)
        with contextlib.suppress(ValueError):  # the env has no table
            if env.get_wrapper_attr("stages") is stages:
                self.is_deadly = TabularMDP.from_env(env).terminal[: stages.n_world_states].copy()
