"""The measure of work on reward machines: a training episode's reward per step, as a share of the optimum's."""

import gymnasium as gym
import numpy as np
from pydantic import Field

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.envs import make_env, on_recorded_env
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.mdp.table import CONTINUES, TabularMDP
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.solver.optimal_values import solve
from compose_envs.wrappers import RecordRegret

METRICS = {
    "mean_rate": Metric(
        "the mean over training of the rate: reward per step in the latest episodes, where 1 is what an "
        "optimal policy earns on the same task with the same exploration",
        "higher",
    ),
    "early_rate": Metric("the rate after a fifth of the training", "higher"),
    "final_rate": Metric("the rate at the end of training", "higher"),
}
CURVES = {"rate": ("steps", "reward per step ÷ the optimum's")}
_POINTS = 100
_NEGLIGIBLE = 1e-12


class Settings(Model):
    """The yardstick is optimal for `gamma`, but takes a random action with probability `epsilon`."""

    steps: Count = 100_000
    window: Count = 400  # episodes
    gamma: float = Field(default=0.9, ge=0, le=1)
    epsilon: float = Field(default=0.1, ge=0, le=1)


def yardstick_rates(env: gym.Env, settings: Settings) -> np.ndarray:
    """Return, for each state, the yardstick's expected return ÷ length in an episode of that state's task."""
    mdp, limit = TabularMDP.from_env(env), time_limit_of(env)
    if limit is None or not env.has_wrapper_attr("task_set"):
        raise ValueError("The protocol reward-rate needs a composite env, or CompositeTask, with a time limit.")
    stages = env.get_wrapper_attr("stages")
    task = np.repeat(stages.task, stages.n_world_states)
    greedy = solve(mdp, settings.gamma).policy[:, None] == np.arange(mdp.n_actions)
    policy = (1 - settings.epsilon) * greedy + settings.epsilon / mdp.n_actions
    chance, sources = np.repeat(policy.ravel(), np.diff(mdp.indptr)) * mdp.probability, mdp.sources

    here: np.ndarray = mdp.start  # the probability of each state
    earned: np.ndarray = np.zeros(mdp.n_states)  # that times the return so far
    rates = np.zeros(stages.n_tasks)
    for length in range(1, limit + 1):
        flow = chance * here[sources]
        earnings = chance * earned[sources] + flow * mdp.reward
        ends = (mdp.ending != CONTINUES) | (length == limit)
        rates += np.bincount(task[sources], earnings * ends, stages.n_tasks) / length
        here, earned = (np.bincount(mdp.next_state, moved * ~ends, mdp.n_states) for moved in (flow, earnings))
        if here.sum() < _NEGLIGIBLE:
            break
    shares = np.bincount(task, mdp.start)
    if (rates[shares > 0] <= 0).any():
        raise ValueError("The protocol reward-rate needs tasks whose optimal return is positive.")
    return np.divide(rates, shares, out=np.ones_like(rates), where=shares > 0)[task]


def check(run: Run) -> None:
    with make_env(run.env, 0) as env:
        yardstick_rates(env, Settings(**run.settings))
        dry_run.trial_model(run, env)


@on_recorded_env
def run(run: Run, env: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    equal_steps.learn(models.build(run, env, seed), settings.steps)
    returns = env.optimal_values()[env.starts] - env.regrets
    totals = np.append(0.0, np.cumsum(returns / env.lengths / yardstick_rates(env, settings)[env.starts]))
    times = np.linspace(0, settings.steps, _POINTS + 1)[1:]
    ended = np.searchsorted(np.cumsum(env.lengths), times, "right")
    first = np.maximum(ended - settings.window, 0)
    rates = (totals[ended] - totals[first]) / np.maximum(ended - first, 1)
    metrics = {"mean_rate": rates.mean(), "early_rate": rates[_POINTS // 5 - 1], "final_rate": rates[-1]}
    return Result(metrics, {"rate": (times, rates)}, {})
