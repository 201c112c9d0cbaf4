"""`train`: one model, in a folder that is enough to rebuild its env."""

import importlib
from collections.abc import Iterable
from pathlib import Path

import gymnasium as gym
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.utils import configure_logger

from baselines.agent_base.callbacks import StepsCheckpoint, save_whole
from baselines.zoo.config import algorithm_names, experiments, rl_zoo, user_code, yaml_files
from baselines.zoo.config.schema import Arm, EnvConfig, Experiment, Run
from baselines.zoo.results import folders
from baselines.zoo.results.trained_model import Trained
from baselines.zoo.run import importer, inputs
from baselines.zoo.run.building import envs, models
from baselines.zoo.run.building.env_setup import EnvSetup
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.protocols import train
from baselines.zoo.run.runs import runs_of
from compose_envs import _checks, _files, _interrupts

_USUAL_WARM_UP = 100  # SB3's default learning_starts


def _hyperparameters(path: Path, env_id: str) -> dict[str, object]:
    """Read RL Zoo's form, which has parameters and `n_timesteps` under each env id, or under `default`."""
    table = yaml_files.read(path)
    for key in table:
        if key.lower().startswith("compose/") and key not in gym.registry:
            raise ValueError(f"{path}: {_checks.unknown('env id', key, envs.our_ids())}")
    bare_id = env_id.rpartition(":")[2]
    is_atari = bare_id.startswith("ALE/") or "NoFrameskip-" in bare_id
    keys = [env_id, bare_id, *(["atari"] if is_atari else []), "default"]
    if not isinstance(entry := next((table[key] for key in keys if key in table), None), dict):
        raise ValueError(f"{path} has no parameters under {env_id} or under `default`. It has: {', '.join(table)}.")
    return dict(entry)


def qualified_id(env_id: str, packages: Iterable[str]) -> str:
    """Return `PACKAGE:ID`, with the one of `packages` that registers the id, so that `enjoy` finds it again."""
    registrars = []
    for package in packages:
        with importer.from_text(user_code.collect([package], [Path()])):
            importlib.import_module(package)
        if env_id in gym.registry and not env_id.startswith("Compose/"):
            registrars.append(package)
    return f"{registrars[0]}:{env_id}" if registrars else env_id


def experiment_for(
    algo: str | None, env_id: str | None, config: Path | None, params: dict[str, object], env_kwargs: dict[str, object]
) -> Experiment:
    """Return an experiment of one arm, from a file that `tune` wrote or from hyperparameters keyed by env id."""
    if config is not None and "arms" in yaml_files.read(config):
        experiment = experiments.load(config)
        if algo is None and len(experiment.arms) > 1:
            raise ValueError(f"{config} has several arms. Pick one with --algo: {', '.join(experiment.arms)}.")
        name = next(iter(experiment.arms)) if algo is None else experiments.arm_with(experiment, algo)
        arm = experiment.arms[name]
        if env_id is not None and (experiment.env is None or env_id != experiment.env.id):
            experiment.env = EnvConfig(id=env_id)
        experiment.arms = {name: arm}
    elif algo is None or env_id is None:
        raise ValueError("Give --algo and --env, or a --config that `tune` wrote.")
    else:
        config = config or yaml_files.shipped("hyperparams").get(algo)
        arm = Arm(algo=algo, params={} if config is None else _hyperparameters(config, env_id))
        name = folders.safe_name(env_id.rpartition(":")[2].removeprefix("Compose/").lower())
        experiment = Experiment(name=name, env=EnvConfig(id=env_id), arms={algo: arm})
    arm.algo = algorithm_names.public_name(arm.algo)
    arm.params |= params
    if "n_timesteps" in arm.params:
        experiment.settings["steps"] = arm.params.pop("n_timesteps")
    arm.env_kwargs |= rl_zoo.mapping("env_kwargs", arm.params.pop("env_kwargs", None) or {}) | env_kwargs
    return experiments.resolve(experiment, Path())


def train_model(
    experiment: Experiment, steps: float | None, seed: int, out: Path, checkpoint_every: float | None
) -> Path:
    """Return the run's new folder."""
    runs = runs_of(experiment)
    if len(runs) > 1:
        raise ValueError("`train` makes one model, and this arm has a sweep. Use `reproduce`.")
    (run,) = runs.values()
    steps = _checks.count("steps", run.settings.get("steps", train.Settings().steps) if steps is None else steps)
    with importer.importing(run):
        setup = EnvSetup(run)
        with setup.training_env(_checks.count("seed", seed, 0, 2**32 - 1)) as env:
            model = models.build(setup.run, env, seed)
            stem = out / folders.safe_name(run.algo) / folders.safe_name(experiment.name)
            return _learn(model, run, seed, steps, stem, checkpoint_every)


def resume(trained: Trained, steps: float | None, out: Path, checkpoint_every: float | None) -> Path:
    """Go on from a checkpoint or a final model, in a new folder, until `steps` have been taken in all."""
    run = trained.run
    steps = _checks.count("steps", trained.steps if steps is None else steps)
    with importer.importing(run), EnvSetup(run).training_env(trained.seed, None, trained.restore_normalizer) as env:
        model = trained.load(env, run.params.get("device", "cpu"))
        if model.num_timesteps >= steps:
            raise ValueError(f"This model has taken {model.num_timesteps:,} steps already. Pass a larger --steps.")
        if isinstance(model, OffPolicyAlgorithm):  # the replay buffer is not saved, and has to fill again
            model.learning_starts = model.num_timesteps + run.params.get("learning_starts", _USUAL_WARM_UP)
        stem = out / folders.safe_name(run.algo) / (trained.folder.resolve().name.rpartition("_")[0] or "resumed")
        return _learn(model, run, trained.seed, steps, stem, checkpoint_every)


def _learn(model: BaseAlgorithm, run: Run, seed: int, steps: int, stem: Path, checkpoint_every: float | None) -> Path:
    """The model is saved also after Ctrl-C, which waits for the logs: within them it can make TensorBoard hang."""
    every = max(steps // 5, 1) if checkpoint_every is None else _checks.count("checkpoint_every", checkpoint_every)
    callbacks = EnvSetup(run).callbacks()
    folder = folders.new_folder(stem.parent, stem.name)
    config = folders.stamped(inputs.versions_of(), run=run.model_dump(), seed=seed, steps=steps)
    _files.write(folder / "config.yaml", config)
    model.tensorboard_log = run.params.get("tensorboard_log") or str(folder / "tensorboard")
    logger = configure_logger(model.verbose, model.tensorboard_log, type(model).__name__, model.num_timesteps == 0)
    logger.dump = _interrupts.postponed()(logger.dump)  # type: ignore[method-assign]
    model.set_logger(logger)
    try:
        equal_steps.learn(model, steps, [*callbacks, StepsCheckpoint(every, folder / "checkpoints")], True)
        model.dump_logs()
    finally:
        save_whole(model, folder / "model.zip")
        logger.close()
    return folder
