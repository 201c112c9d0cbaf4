"""What the methods for reward machines share: they are told the tasks, and so know what a step does at any stage."""

from typing import Any

import numpy as np

from baselines.rules import Experience, Given, Part, TabularAgent
from compose_envs import TabularMDP
from compose_envs.mdp.unwrap import NoTableError
from compose_envs.tasks.product import Stages
from compose_envs.wrappers.reward_shaping import task_rewards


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
        """A row's context and observation."""
        return divmod(row, len(self.label_of))

    def row(self, context: int, observation: int) -> int:
        return context * len(self.label_of) + observation

    def worlds_part(self, experience: Experience) -> tuple[int, bool, float]:
        """What a step does in every context: the next observation, whether the world ends, and the world's reward."""
        context, _ = self.split(experience.row)
        next_context, y = self.split(experience.next_row)
        world_ends = self.is_deadly[y] or (experience.terminated and not self.is_over[next_context])
        if not self.keeps_reward:
            return y, world_ends, 0.0
        _, tasks_reward, _ = self.tasks_part(context, y, world_ends)
        return y, world_ends, experience.reward - tasks_reward

    def tasks_part(self, context: int, y: int, world_ends: bool) -> tuple[int, float, bool]:
        """What a step to y would do in a context: the next context, the reward, and whether the episode ends."""
        label = self.label_of[y]
        following, reward = self.successors[context, label], self.stage_rewards[context, label]
        if world_ends and not self.is_over[following]:
            return following, reward + self.failure_reward, True
        return following, reward, self.is_over[following]

    def imagine(self, rule: Any, context: int, worlds_part: tuple[int, bool, float]) -> tuple[int, float, bool]:
        """The same with the world's reward and, if the rule has `shaping` on, with that too."""
        y, world_ends, worlds_reward = worlds_part
        following, reward, ends = self.tasks_part(context, y, world_ends)
        reward += worlds_reward
        if rule.shaping:
            reward += self.shaping(context, following, ends, rule.gamma)
        return following, reward, ends

    def shaping(self, context: int, following: int, ends: bool, gamma: float) -> float:
        """The term that potential-based shaping adds (Ng, Harada and Russell 1999)."""
        return (0.0 if ends else gamma * self.potentials[following]) - self.potentials[context]


def number_contexts_as_stages(agent: TabularAgent) -> Stages:
    """Give the agent's contexts the numbers of its env's stages, which it returns."""
    env, index, name = agent.gym_env(), agent.row_index, type(agent).__name__
    if not (env.has_wrapper_attr("task_set") and index.keys == ["observation", "progress", "task"]):
        raise ValueError(f"{name} needs a composite env with the augmented state, or CompositeTask.")
    stages = env.get_wrapper_attr("stages")
    one_of_each = {"observation": np.zeros_like(stages.task), "progress": stages.bits, "task": stages.task}
    contexts = index.flatten(one_of_each)[0][:, ~index.in_block]
    if not index.contexts:
        index.renumber(contexts)
    elif not np.array_equal(contexts, index.listed()):
        raise ValueError(f"The tables of this {name} were laid out for other tasks. Make a new agent for this env.")
    return stages


def tell_tasks(agent: Any) -> Stages:
    """Set the attributes that `Machines` is given, from the agent's env."""
    stages, env = number_contexts_as_stages(agent), agent.gym_env()
    step, success, agent.failure_reward = map(float, task_rewards(env))
    agent.successors, agent.label_of, agent.is_over = stages.successors, stages.label_of, stages.over
    agent.stage_rewards = stages.rewards(step, success, agent.failure_reward)
    agent.potentials = stages.potentials(agent.stage_rewards)
    agent.keeps_reward = env.has_wrapper_attr("keep_reward") and env.get_wrapper_attr("keep_reward")
    try:
        agent.is_deadly = TabularMDP.from_env(env).terminal[: stages.n_world_states].copy()
    except NoTableError:
        agent.is_deadly = np.zeros(stages.n_world_states, bool)
    return stages
