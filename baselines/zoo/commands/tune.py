"""Hyperparameter search with Optuna."""

import functools
import inspect
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from baselines.catalogue import ALGORITHMS
from baselines.tabular.tabular_agent import TabularAgent
from baselines.zoo.commands import preflight, studies
from baselines.zoo.commands.train import experiment_for as experiment_for_training
from baselines.zoo.config import experiments, rl_zoo, yaml_files
from baselines.zoo.config.schema import SUITES, Arm, Experiment, Range, Run
from baselines.zoo.report import consoles
from baselines.zoo.results import folders
from baselines.zoo.run import execution, importer, protocols, provenance
from baselines.zoo.run.building import models
from baselines.zoo.run.building.dry_run import trial_model
from baselines.zoo.run.building.env_setup import KEYS, EnvSetup
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.importer import resolve
from baselines.zoo.run.protocols import train
from baselines.zoo.run.runs import runs_of
from baselines.zoo.run.suites import problems
from compose_envs import _checks, _files, _interrupts
from compose_envs.wrappers import RecordRegret

if TYPE_CHECKING:
    import optuna

Outcome = dict[str, float] | str  # a run's metrics, or its traceback
FIRST_SEED = 1_000_000  # above every seed that a report can use


def experiment_for(
    algo: str | None, env_id: str | None, name: str | None, arm: str | None, params: dict, env_kwargs: dict
) -> Experiment:
    """Return the experiment to tune. On a bare env, it goes for regret where that is exact, and else for return."""
    if name is not None and env_id is not None:
        raise ValueError("An experiment has its own env. Leave out --env, and change it with --env-arg.")
    if name is not None and None not in (arm, algo):
        raise ValueError("Give --arm or --algo with --experiment, not both.")
    if name is None and arm is not None:
        raise ValueError("--arm needs --experiment.")
    if name is not None:
        by_algo = functools.partial(experiments.arm_with, algo=algo or "")
        experiment = experiments.load_experiment_or_suite(name, by_algo if arm is None else lambda _: arm)
    elif algo is None or env_id is None:
        raise ValueError("Give --algo and --env, or --experiment and --arm.")
    else:
        experiment = experiment_for_training(algo, env_id, None, {}, env_kwargs)
        run = runs_of(experiment)[algo]
        for tuned in _usual_space(run):
            experiment.arms[algo].params.pop(tuned, None)
        with importer.importing(run), make_env(run.env, 0) as env:
            has_table = isinstance(train.with_regret(env), RecordRegret)
        experiment.metrics = ["regret", "return"] if has_table else ["return"]
    for one in experiment.arms.values():
        one.params, one.env_kwargs = one.params | params, one.env_kwargs | env_kwargs
        if both := sorted(one.search.keys() & params.keys()):
            raise ValueError(f"-p fixes {both[0]}, which the arm's `search` looks for.")
    return experiment


def read_space(space: Mapping[str, object]) -> dict[str, Range]:
    """Each parameter has a list of choices, or a dict with `low`, `high` and `log`."""
    if empty := [name for name, where in space.items() if where in ([], {})]:
        raise ValueError(f"The search for {empty[0]} has no values.")
    return {name: Range.read(where if isinstance(where, dict) else {"choices": where}) for name, where in space.items()}


def _listed_space(run: Run, algorithm: object) -> dict[str, Any]:
    """Return the space in search.yaml, whether the algorithm is given by its name or as MODULE:NAME."""
    spaces = yaml_files.read(yaml_files.SHIPPED / "search.yaml")
    return next((space for name, space in spaces.items() if name == run.algo or resolve(name) is algorithm), {})


def _usual_space(run: Run) -> dict[str, Range]:
    """Return the algorithm's attribute `search_space`, which every tabular agent has, or else ours for it."""
    with importer.importing(run):
        algorithm = models.algorithm_of(run)
    if not models.is_tabular(algorithm):
        space = getattr(algorithm, "search_space", None) or _listed_space(run, algorithm)
    else:
        fixed = ALGORITHMS[run.algo].params if run.algo in ALGORITHMS else {}
        space = {name: where for name, where in algorithm.search_space.items() if name not in fixed}
        if algorithm.search_space is TabularAgent.search_space:
            space = {name: where for name, where in space.items() if name in algorithm.hyperparameters()}
    return read_space(space)


def _idle_parameters(run: Run) -> list[str]:
    """Return what our agent would refuse beside the run's own parameters, as `epsilon` under Boltzmann exploration."""
    with importer.importing(run):
        algorithm = models.algorithm_of(run)
        if not (models.is_sb3_class(algorithm) and algorithm.__module__.startswith("baselines.")):
            return []
        if run.protocol in SUITES:
            with problems.make_problem(run.envs[0], run.settings["obs_type"], 0) as env:
                return list(trial_model(EnvSetup(run).run, env).idle_arguments())
        setup = EnvSetup(run)
        with setup.training_env(0) as env:
            return list(trial_model(setup.run, env).idle_arguments())


def _space(arm: Arm, run: Run) -> dict[str, Range]:
    """Return the arm's own `search`, or else the algorithm's usual one without the fixed or idle parameters."""
    left_out = [*arm.params, *_idle_parameters(run)]
    space = arm.search or {name: where for name, where in _usual_space(run).items() if name not in left_out}
    if not space:
        raise ValueError(
            f"There is nothing to tune for {arm.algo}. Give it the attribute `search_space`, pass --search to bench, "
            "or give its arm a `search` in an experiment's YAML."
        )
    for name, where in space.items():
        _check_range(name, where)
    return space


def _check_range(name: str, where: Range) -> None:
    if where.choices and where != Range(choices=where.choices):
        raise ValueError(f"The search for {name} takes `choices`, or else `low`, `high` and `log`.")
    if where.low > where.high or (where.log and where.low <= 0):
        raise ValueError(f"The search for {name} needs `low` at most `high`, and above 0 if `log` is set.")


def _check_space(space: dict[str, Range], run: Run) -> None:
    """Refuse a name that the algorithm does not take, with which every trial would fail."""
    with importer.importing(run):
        algorithm = models.algorithm_of(run)
    if models.is_sb3_class(algorithm):
        valid = [*models.arguments_of(algorithm), *models.OTHER_PARAMETERS, *rl_zoo.NOISE_KEYS, *KEYS]
    else:
        found = inspect.signature(algorithm).parameters.values()
        takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in found)
        valid = list(space) if takes_any else [parameter.name for parameter in found][3:]
    for name in space:
        _checks.choice("parameter in the search space", name, valid)


def _suggest(trial: "optuna.Trial", name: str, where: Range) -> Any:
    if where.choices:
        return where.choices[trial.suggest_int(name, 0, len(where.choices) - 1)]
    return float(f"{trial.suggest_float(name, where.low, where.high, log=where.log):.3g}")


def _loss(outcomes: list[Outcome], metric: str, sign: int, require: dict[str, float]) -> tuple[float, str]:
    if errors := [outcome for outcome in outcomes if isinstance(outcome, str)]:
        return math.inf, errors[0]
    runs = [outcome for outcome in outcomes if isinstance(outcome, dict)]
    _checks.choice("metric of a single arm", metric, runs[0])
    means = {name: float(np.mean([run[name] for run in runs])) for name in [metric, *require]}
    summary = ", ".join(f"{name} {mean:,.6g}" for name, mean in means.items())
    if any(means[name] < least for name, least in require.items()):
        return math.inf, summary
    return sign * means[metric], summary


@_interrupts.reliable()
def tune(
    experiment: Experiment,
    trials: int,
    seeds: int,
    jobs: int | None,
    out: Path,
    given: object = None,
    scheduler: str | None = None,
) -> Path:
    """Tune the experiment's one arm on its first metric. Returns the config with the best parameters.

    `given` is the arm's algorithm, if that is an object of this process.
    """
    optuna = _checks.require("optuna", "tune")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    trials, seeds = _checks.count("trials", trials), _checks.count("seeds", seeds, 1, 10_000)
    if len(experiment.arms) != 1:
        raise ValueError("An arm with a sweep cannot be tuned.")
    runs = runs_of(experiment, {} if given is None else dict.fromkeys(experiment.arms, given))
    ((name, run),) = runs.items()
    preflight.check(experiment, runs)
    space = _space(experiment.arms[name], run)
    _check_space(space, run)
    known = protocols.get(experiment.protocol).METRICS
    metric = (experiment.metrics or list(known))[0]
    sign = -1 if known[metric.partition("/")[0]].better == "higher" else 1
    stem = f"{folders.safe_name(experiment.name)}.{folders.safe_name(name)}"
    ranges = {key: where.model_dump() for key, where in space.items()}
    require = experiment.arms[name].require
    config = [run.model_dump(), ranges, metric, seeds, require]
    console = consoles.plain(soft_wrap=True)
    with (
        execution.workers(jobs, scheduler) as workers,
        folders.locked(out / stem),
        studies.opened(out / stem, config, provenance.code_digest(run), workers, console) as study,
    ):
        for broken in study.get_trials(states=[optuna.trial.TrialState.RUNNING]):
            study.tell(broken.number, state=optuna.trial.TrialState.FAIL)
        while len(done := study.get_trials(states=[optuna.trial.TrialState.COMPLETE])) < trials:
            trial, params = _ask(study, space, len(done))
            outcomes = _try(study, run.model_copy(update={"params": run.params | params}), seeds, workers)
            loss, summary = _loss(outcomes, metric, sign, require)
            trial.set_user_attr("params", params)
            trial.set_user_attr("has_raised", any(isinstance(outcome, str) for outcome in outcomes))
            study.tell(trial, loss)
            console.print(f"Trial {len(done) + 1}/{trials}: {summary} {params}")
        if math.isinf(study.best_value):
            raise ValueError("Every trial failed, or fell short of `require`.")
        console.print(f"Best: {metric} {sign * study.best_value:,.6g} {study.best_trial.user_attrs['params']}")
        arm = experiment.arms[name].model_copy(update={"params": run.params | study.best_trial.user_attrs["params"]})
        how = {"metric": metric, "best": sign * study.best_value, "trials": len(done), "seeds": seeds}
        tuned = experiment.model_copy(
            update={"name": f"{experiment.name}-tuned", "title": "", "summary": "", "arms": {name: arm}, "tuning": how}
        )
        _files.write(out / f"{stem}.yaml", yaml_files.dump(tuned.model_dump(exclude_defaults=True)))
    return out / f"{stem}.yaml"


def _try(study: "optuna.Study", run: Run, seeds: int, workers: execution.Workers) -> list[Outcome]:
    """Run each seed. The study keeps them, so that an interrupted trial loses no run."""
    params, latest = json.dumps(run.model_dump()["params"]), study.user_attrs.get("latest_trial", {})
    outcomes: list[Any] = latest["outcomes"] if latest.get("params") == params else [None] * seeds
    missing = [number for number, outcome in enumerate(outcomes) if not isinstance(outcome, dict)]
    for place, outcome in workers.execute_all([(run, FIRST_SEED + number) for number in missing]):
        metrics = outcome if isinstance(outcome, str) else {name: float(x) for name, x in outcome.metrics.items()}
        outcomes[missing[place]] = metrics
        with _interrupts.postponed():
            if not isinstance(outcome, str):
                studies.add_inputs(study, outcome.inputs)
            study.set_user_attr("latest_trial", {"params": params, "outcomes": outcomes})
    return outcomes


def _ask(study: "optuna.Study", space: dict[str, Range], n_done: int) -> tuple["optuna.Trial", dict[str, Any]]:
    """One parameter with a few choices is searched in order; anything else by TPE."""
    from optuna.samplers import TPESampler

    (name, where), *others = space.items()
    if not others and n_done < len(where.choices):
        study.enqueue_trial({name: n_done})
    study.sampler = TPESampler(seed=n_done)  # so that a resumed study is the same as an unbroken one
    trial = study.ask()
    return trial, {name: _suggest(trial, name, where) for name, where in space.items()}
