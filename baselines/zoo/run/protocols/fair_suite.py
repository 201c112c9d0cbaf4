"""A benchmark suite: each problem is played for a fixed number of primitive steps, and scored on the env's side."""

from baselines.zoo.config.schema import Run
from baselines.zoo.run import progress
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.suites import accounts, players
from baselines.zoo.run.suites.problems import Settings, check_offered, make_problem, tasks_of

METRICS = accounts.METRICS | {
    "backups": Metric("action values that planning has computed or examined"),
    "route_backups": Metric("the backups that planned routes to known goals, or kept landmarks, and not a search"),
}
CURVES: dict[str, tuple[str, str]] = {}


def check(run: Run) -> None:
    settings = Settings(**run.settings)
    check_offered(settings.obs_type, run.envs)
    for name, problem in settings.problems.items():
        with make_problem(problem.env, settings.obs_type, 0) as env:
            tasks_of(problem, env, 0)
            players.check(settings.run_on(name, run), env)


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    result = Result({}, {}, {})
    for name, problem in settings.problems.items():
        own = settings.run_on(name, run)
        with make_problem(problem.env, settings.obs_type, seed) as env:
            referee = players.referee_for(own, env, tasks_of(problem, env, seed), problem.steps, seed)
            with progress.measured_by(settings.meter(name, referee)):
                played = players.play(own, referee, seed)
        accounts.add_problem(result, name, referee, played.backups)
    accounts.add_geometric_mean(result, "geometric_regret", settings.problems)
    return result
