"""Regret relative to a suite's reference. No run can know it, so it is added when the runs are read."""

import numpy as np

from baselines.zoo.config.schema import Experiment
from baselines.zoo.run.measuring.records import Result

Runs = dict[str, dict[int, Result]]
_OWN = "geometric_regret"


def reference_of(experiment: Experiment, runs: Runs) -> str | None:
    """Return the best flat planner or learner, or else the arm that discovers no options, or else the best of all arms.

    It is one arm for the whole suite, since the luckiest arm on each seed would be better than any real one.
    """
    flat = [name for name, arm in experiment.arms.items() if arm.is_flat_planner or arm.is_flat_learner]
    without_options = [name for name, arm in experiment.arms.items() if arm.algo == "no-options"]
    mean_logarithms = {}
    for name in flat or without_options or experiment.arms:
        if regrets := [run.metrics[_OWN] for run in runs.get(name, {}).values() if _OWN in run.metrics]:
            mean_logarithms[name] = np.log(regrets).mean()
    return min(mean_logarithms, key=mean_logarithms.__getitem__, default=None)


def add_relative_regret(runs: Runs, reference: str) -> None:
    """Add it to each run whose seed the reference has too, for the whole suite and for each problem."""
    for own_runs in runs.values():
        for seed in own_runs.keys() & runs[reference].keys():
            own = own_runs[seed].metrics
            for name in [name for name in own if name.partition("/")[0] == _OWN]:
                own[name.replace(_OWN, "relative_regret", 1)] = own[name] / runs[reference][seed].metrics[name]
