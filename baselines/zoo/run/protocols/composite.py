"""Singh's Simulations 1 and 2: trials of tasks drawn at random."""

import numpy as np

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import models
from baselines.zoo.run.building.algorithm_interfaces import HasGate, HasModules
from baselines.zoo.run.building.envs import on_recorded_env
from baselines.zoo.run.measuring import composite_paths
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.wrappers import RecordRegret

METRICS = {
    "steps": Metric("training steps"),
    "regret": Metric("the optimum's expected return less the return earned, summed over the training trials"),
    "decomposed": Metric(
        "share of seeds in which each goal has its own module, which every stage picks", "higher", "share of seeds"
    ),
    "optimal_starts": Metric("share of task and start pairs with a shortest greedy path", "higher", "share"),
    "path_ratio": Metric("mean length of greedy paths, each cut at 100 steps, over that of the shortest"),
}
CURVES = {"train_steps": ("trial", "steps in a trial (mean of 50)")}
check = composite_paths.check


class Settings(Model):
    trials: Count = 10_000


@on_recorded_env
def run(run: Run, env: RecordRegret, seed: int) -> Result:
    trials = Settings(**run.settings).trials
    model = models.build(run, env, seed)
    judge = composite_paths.Judge(env)
    room = judge.room
    draws = seed == 0 and isinstance(model, HasGate)
    beginnings = np.arange(len(room.tasks)) * judge.n_cells
    steps, gates = [], []
    for size in np.diff([*range(0, trials, 10 if draws else trials), trials]):
        if draws:
            gates.append(model.state_gates(beginnings))
        steps += model.learn_episodes(size).steps.tolist()
    policy = model.greedy_policy()
    metrics = {
        "steps": sum(steps),
        "regret": sum(env.regrets),
        "optimal_starts": judge.share_shortest(policy),
        "path_ratio": judge.path_ratio(policy, cut=100),
    }
    if isinstance(model, HasModules):
        metrics["decomposed"] = judge.decomposed(model, policy)
    extras = {"gates": np.array(gates, np.float32), "tasks": np.array(room.task_set.texts)} if draws else {}
    for task, beginning in enumerate(beginnings if draws else ()):
        starts = beginning + room.usual_start.nonzero()[0]
        states = judge.path(policy, starts[np.nan_to_num(judge.lengths(policy)[starts], posinf=0).argmax()])
        extras[f"trial/{task}"] = model.state_gates(states)
    return Result(metrics, {"train_steps": binned(steps, 50)}, extras)
