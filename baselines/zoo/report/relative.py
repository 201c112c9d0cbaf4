"""Regret relative to the best flat planner. No run can know it, so it is added when the runs are read."""

import numpy as np

from baselines.zoo.config.schema import Experiment
from baselines.zoo.run.protocols import Result

Runs = dict[str, dict[int, Result]]
_OWN, _RELATIVE = "geometric_regret", "relative_regret"
GEOMETRIC = (_OWN, _RELATIVE, "diffusion_time")  # the metrics whose mean over seeds is geometric too


def best_flat_planner(experiment: Experiment, runs: Runs) -> str | None:
    """One arm for the whole suite, since the luckiest arm on each seed would be better than any real one."""
    mean_logarithms = {}
    for name, arm in experiment.arms.items():
        regrets = [run.metrics[_OWN] for run in runs.get(name, {}).values() if _OWN in run.metrics]
        if (arm.is_flat_planner or arm.is_reference) and regrets:
            mean_logarithms[name] = np.log(regrets).mean()
    return min(mean_logarithms, key=mean_logarithms.__getitem__, default=None)


def add_relative_regret(runs: Runs, reference: str) -> None:
    """To each run whose seed the reference has too, for the whole suite and for each problem."""
    for own_runs in runs.values():
        for seed in own_runs.keys() & runs[reference].keys():
            own, flat = own_runs[seed].metrics, runs[reference][seed].metrics
            for name in [name for name in own if name.startswith(_OWN)]:
                own[name.replace(_OWN, _RELATIVE, 1)] = own[name] / flat[name]
