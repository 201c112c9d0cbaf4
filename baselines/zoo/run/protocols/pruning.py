"""Does pruning by landmark bounds (Denis 2019, Chapter 4) remove optimal actions? Every goal is tried."""

import numpy as np

from baselines.algorithms.lovr.lovr_plus import LOVRPlus
from baselines.zoo.config.schema import Model, Run
from baselines.zoo.run.building import models
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.protocols import phase_one
from compose_envs import Landmarks
from compose_envs.solver.hitting import toward
from compose_envs.solver.optimal_values import action_values, optimal_values

METRICS = {
    "is_safe": Metric("share of seeds in which no optimal action is pruned, for any goal", "higher", "share of seeds"),
    "optimal_pruned": Metric("optimal actions that are pruned, over all states and goals"),
    "states_misled": Metric("pairs of a state and a goal in which the mask leaves only actions that are not optimal"),
    "worst_loss": Metric("the most steps that the best action left loses against an optimal one"),
    "others_pruned": Metric("share of the other actions that are pruned", "higher", "share"),
}
CURVES: dict[str, tuple[str, str]] = {}
_TIE = 1e-9


class Settings(Model):
    exact: bool = False  # give the agent the exact values of its landmarks


def check(run: Run) -> None:
    phase_one.check_landmark_agent(run, LOVRPlus)


def run(run: Run, seed: int) -> Result:
    with make_env(run.env, seed) as env:
        model = models.build(run, env, seed)
        if Settings(**run.settings).exact:
            model.landmarks = Landmarks.solve(env, model.landmarks.states)
        world = env.unwrapped.goal_free_mdp
        states = np.flatnonzero(~world.terminal)
        losses = np.zeros((len(states), len(states) - 1, world.n_actions))
        pruned = np.zeros(losses.shape, bool)
        for number, goal in enumerate(states.tolist()):
            task, others = toward(world, goal), states[states != goal]
            q = action_values(task, optimal_values(task), 1.0)[others]
            losses[number] = q.max(axis=1, keepdims=True) - q
            pruned[number] = model.pruned_actions(goal)[others]
    optimal = losses <= _TIE
    left = ~pruned | pruned.all(axis=2, keepdims=True)  # the agent ignores a pruning that leaves nothing
    metrics = {
        "is_safe": not (optimal & pruned).any(),
        "optimal_pruned": (optimal & pruned).sum(),
        "states_misled": (~(optimal & left).any(axis=2)).sum(),
        "worst_loss": np.where(left, losses, np.inf).min(axis=2).max(),
        "others_pruned": pruned[~optimal].mean(),
    }
    return Result(metrics, {}, {})
