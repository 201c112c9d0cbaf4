"""A benchmark suite: each problem is played for a fixed number of primitive steps, and scored on the env's side."""

from baselines.zoo.config.schema import Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.suites import accounts, players
from baselines.zoo.run.suites.problems import Settings, make_problem, referee_of
from baselines.zoo.run.suites.referee import SealedEnv

METRICS = accounts.METRICS | {
    "backups": Metric("action values that planning has computed or examined"),
    "route_backups": Metric("the backups that planned routes to known goals, or kept landmarks, and not a search"),
}
CURVES: dict[str, tuple[str, str]] = {}
_ENDLESS = 2**60


def check(run: Run) -> None:
    settings = Settings(**run.settings)
    is_class = models.is_sb3_class(models.algorithm_of(run))
    for name, problem in settings.problems.items():
        with make_problem(problem.env, settings.obs_type, 0) as env:
            referee = referee_of(problem.model_copy(update={"steps": _ENDLESS}), env, 0)
            if is_class:
                seen = SealedEnv(referee) if players.is_sealed(run) else referee.env
                model = dry_run.trial_model(settings.run_on(name, run), seen)
                if getattr(model, "reads_the_goal", False):
                    raise ValueError(f"{run.algo} has to be told where the goal is, and a suite tells no algorithm.")
    if not is_class:
        players.check_function(run, "an SB3 class or a function f(env, seed, total_steps)")


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    result = Result({}, {})
    for name, problem in settings.problems.items():
        with make_problem(problem.env, settings.obs_type, seed) as env:
            referee = referee_of(problem, env, seed)
            backups = players.play(settings.run_on(name, run), referee, seed)
        accounts.add_problem(result, name, referee, backups)
    accounts.add_geometric_mean(result, "geometric_regret", settings.problems)
    return result
