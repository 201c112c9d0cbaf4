"""From an experiment to the run of each arm, with all that a worker needs to carry it out."""

from collections.abc import Mapping
from pathlib import Path

from baselines.zoo.config import algorithm_names, user_code
from baselines.zoo.config.schema import Arm, EnvConfig, Experiment, Run
from baselines.zoo.run import protocols
from baselines.zoo.run.building import envs


def _for_arm(env: EnvConfig, arm: Arm) -> EnvConfig:
    return env.model_copy(update={"kwargs": env.kwargs | arm.env_kwargs, "wrappers": env.wrappers + arm.wrappers})


def runs_of(experiment: Experiment, given: Mapping[str, object] | None = None) -> dict[str, Run]:
    """`given` holds the arms whose algorithm is an object of this process."""
    protocol, runs = protocols.get(experiment.protocol), {}
    for name, arm in experiment.arms.items():
        try:
            settings = protocol.Settings.read(experiment.settings | arm.settings)
        except ValueError as error:
            raise ValueError(f"{experiment.name}: settings: {error}") from None
        for problem in getattr(settings, "problems", {}).values():
            problem.env = _for_arm(problem.env, arm)
        run = runs[name] = Run(
            protocol=experiment.protocol,
            env=experiment.env and _for_arm(experiment.env, arm),
            algo=arm.algo,
            params=arm.params,
            settings=settings.model_dump(),
            source=arm.source,
        )
        run.modules = user_code.collect(algorithm_names.modules_named_by(run), arm.folders or [Path()])
        run.specs = envs.specs_of(run.envs)
        if given and name in given:
            run.given, run.modules = given[name], {}  # the object brings the modules that it has imported
    return runs
