"""Composite tasks until they are solved, by the same exact test for every learner."""

from typing import Any

import numpy as np

from baselines.zoo import models
from baselines.zoo.envs import make_env
from baselines.zoo.interfaces import HasModules
from baselines.zoo.protocols import Result, judging
from baselines.zoo.schema import Count, Model, Run

METRICS = {
    "steps_to_solve": "training steps at the first of the checks that count as solved; the whole budget, if none do",
    "solved": "share of seeds with greedy paths within 5% of optimal and the right module at every stage, over "
    "8 checks 25 trials apart",
}
CURVES: dict[str, tuple[str, str]] = {}
check = judging.check
_TRIALS_APART, _CHECKS, _TOLERANCE = 25, 8, 1.05


class Settings(Model):
    budget: Count = 1_000_000  # steps


def run(run: Run, seed: int) -> Result:
    with make_env(run.env, seed) as env:
        return _measure(run, env, seed)


def _measure(run: Run, env: Any, seed: int) -> Result:
    budget = Settings(**run.settings).budget
    model: Any = models.build(run, env, seed)
    judge, passed = judging.Judge(env.unwrapped), list[int]()
    while len(passed) < _CHECKS and (passed or model.num_timesteps < budget):
        model.learn_episodes(_TRIALS_APART)
        policy = model.greedy_policy()
        passes = judge.within(policy, _TOLERANCE)
        if passes and isinstance(model, HasModules):
            passes = judge.decomposed(model, policy)
        passed = [*passed, model.num_timesteps] if passes else []
    return Result({"solved": bool(passed), "steps_to_solve": np.min([budget, *passed])})
