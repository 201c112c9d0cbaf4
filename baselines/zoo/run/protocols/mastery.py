"""Composite tasks until they are solved, by the same exact test for every learner."""

from baselines.tabular.tabular_agent import TabularAgent
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import models
from baselines.zoo.run.building.algorithm_interfaces import HasModules
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import composite_paths
from baselines.zoo.run.measuring.records import Metric, Result

METRICS = {
    "steps_to_solve": Metric(
        "training steps at the first of the checks that count as solved; the whole budget, if none do"
    ),
    "solved": Metric(
        "share of seeds with greedy paths within 5% of optimal and the right module at every stage, over "
        "8 checks 25 trials apart",
        "higher",
        "share of seeds",
    ),
}
CURVES: dict[str, tuple[str, str]] = {}
_TRIALS_APART, _CHECKS, _TOLERANCE = 25, 8, 1.05


class Phase(Model):
    tasks: list[int | str]
    steps: Count


class Settings(Model):
    budget: Count = 1_000_000  # steps
    phases: list[Phase] = []  # these come first, and then all the tasks are mixed


def check(run: Run) -> None:
    composite_paths.check(run)
    with make_env(run.env, 0) as env:
        for phase in Settings(**run.settings).phases:
            env.reset(options={"task": phase.tasks})


def _train_in_phases(model: TabularAgent, phases: list[Phase]) -> None:
    for phase in phases:
        model.new_task(task=phase.tasks)
        model.learn(phase.steps, reset_num_timesteps=False)
    if phases:
        model.new_task(task=None)


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    passed: list[int] = []  # the steps at each of the checks that it has passed in a row
    with make_env(run.env, seed) as env:
        model = models.build(run, env, seed)
        _train_in_phases(model, settings.phases)
        judge = composite_paths.Judge(env)
        while len(passed) < _CHECKS and (passed or model.num_timesteps < settings.budget):
            model.learn_episodes(_TRIALS_APART)
            policy = model.greedy_policy()
            passes = judge.within(policy, _TOLERANCE)
            if passes and isinstance(model, HasModules):
                passes = judge.decomposed(model, policy)
            passed = [*passed, model.num_timesteps] if passes else []
    return Result({"solved": bool(passed), "steps_to_solve": min([settings.budget, *passed])}, {}, {})
