"""Singh's Simulation 3: one module learns the env's first task, then a second is added for its second."""

import numpy as np

from baselines.algorithms.cql.cq_learning import CQLearning
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.envs import on_recorded_env
from baselines.zoo.run.measuring import composite_paths
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.solver.optimal_values import solve
from compose_envs.wrappers import RecordRegret

METRICS = {
    "steps": Metric("training steps in the composite trials"),
    "decomposed": Metric("share of seeds in which the two stages pick different modules", "higher", "share of seeds"),
    "new_module_optimal": Metric(
        "share of starts from which the new module walks a shortest path to the new goal", "higher", "share"
    ),
    "first_module_dip": Metric(
        "share of starts from which the first module walks a shortest path, at its lowest", "higher", "share"
    ),
    "first_module_final": Metric(
        "share of starts from which the first module walks a shortest path, at the end", "higher", "share"
    ),
}
CURVES = {
    "train_steps": ("trial", "steps in a trial (mean of 50)"),
    "first_module": ("trial", "first module's share of shortest paths"),
}


class Settings(Model):
    first_trials: Count = 1000
    trials: Count = 2000
    freeze: bool = True


def check(run: Run) -> None:
    composite_paths.check(run)
    with dry_run.tried(run) as model:
        if len(model.env.get_attr("tasks")[0]) != 2 or not isinstance(model, CQLearning):
            raise ValueError('The protocol shaping needs cq-l, and two tasks such as ["C", "B > C"].')


@on_recorded_env
def run(run: Run, env: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    model = models.build(run, env, seed)
    judge = composite_paths.Judge(env)
    cells = judge.room.usual_start.nonzero()[0]
    exact = solve(judge.mdp).policy

    def share_shortest(module: int, task: int) -> float:
        """Measure a task's first stage, with the later ones played optimally."""
        policy = exact.copy()
        policy[task * judge.n_cells :][: judge.n_cells] = model.q_table[module].argmax(axis=1)
        return judge.share_shortest(policy, task * judge.n_cells + cells)

    model.new_task(task=0)
    first = model.learn_episodes(settings.first_trials).steps
    new = model.add_module()
    model.freeze_module(0, settings.freeze)
    model.new_task(task=1)
    stops, steps, shares = [*range(0, settings.trials, 25), settings.trials], [], [share_shortest(0, 0)]
    for size in np.diff(stops):
        steps += model.learn_episodes(size).steps.tolist()
        shares.append(share_shortest(0, 0))
    metrics = {
        "steps": sum(steps),
        "decomposed": judge.decomposed(model, model.greedy_policy(), task=1),
        "new_module_optimal": share_shortest(new, 1),
        "first_module_dip": min(shares),
        "first_module_final": shares[-1],
    }
    curves = {
        "train_steps": binned([*first, *steps], 50),
        "first_module": (settings.first_trials + np.array(stops), shares),
    }
    return Result(metrics, curves, {})
