"""`train` and `enjoy`: one model, in a folder that is enough to rebuild its env."""

import io
import itertools
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image
from stable_baselines3.common.callbacks import CheckpointCallback

from baselines.zoo import algorithms, experiments, folders, yaml_files
from baselines.zoo.protocols import building, train
from baselines.zoo.schema import Arm, EnvConfig, Experiment, Run
from compose_envs import _checks
from compose_envs.wrappers.video import wrap_primitive_steps

_MOST_FRAMES = 600


def _hyperparameters(path: Path, env_id: str) -> dict[str, Any]:
    """RL Zoo's form: parameters and `n_timesteps` under each env id, or under `default`."""
    table = yaml_files.read(path)
    if not isinstance(entry := table.get(env_id, table.get("default")), dict):
        raise ValueError(f"{path} has no parameters under {env_id} or under `default`. It has: {', '.join(table)}.")
    return dict(entry)


def experiment_for(
    algo: str | None, env_id: str | None, config: Path | None, params: dict[str, Any], env_kwargs: dict[str, Any]
) -> Experiment:
    """An experiment of one arm, from a file that `tune` wrote or from hyperparameters keyed by env id."""
    if config is not None and "arms" in yaml_files.read(config):
        experiment = experiments.load(config)
        name = algo if algo in experiment.arms else next(iter(experiment.arms))
        arm = experiment.arms[name]
        if algo not in (None, name, arm.algo):
            raise ValueError(f"{config} is for {arm.algo}, not {algo}.")
        if env_id is not None and (experiment.env is None or env_id != experiment.env.id):
            experiment.env = EnvConfig(id=env_id)
        experiment.arms = {name: arm}
    elif algo is None or env_id is None:
        raise ValueError("Give --algo and --env, or a --config that `tune` wrote.")
    else:
        config = config or yaml_files.shipped("hyperparams").get(algo)
        arm = Arm(algo=algo, params={} if config is None else _hyperparameters(config, env_id))
        settings = {"steps": arm.params.pop("n_timesteps")} if "n_timesteps" in arm.params else {}
        name = folders.safe_name(env_id.removeprefix("Compose/").lower())
        experiment = Experiment(name=name, env=EnvConfig(id=env_id), settings=settings, arms={algo: arm})
    arm.params, arm.env_kwargs = arm.params | params, arm.env_kwargs | env_kwargs
    return experiments.resolve(experiment, Path())


def _new_folder(parent: Path, stem: str) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        try:
            (parent / f"{stem}_{number}").mkdir()
        except FileExistsError:
            continue
        return parent / f"{stem}_{number}"
    raise AssertionError


def train_model(
    experiment: Experiment, steps: float | None, seed: int, out: Path, checkpoint_every: float | None
) -> Path:
    """The model is saved also after Ctrl-C."""
    (run,) = experiments.runs_of(experiment).values()
    steps = _checks.count("steps", run.settings.get("steps", train.Settings().steps) if steps is None else steps)
    every = max(steps // 5, 1) if checkpoint_every is None else _checks.count("checkpoint_every", checkpoint_every)
    with building.make_env(run.env, _checks.count("seed", seed, 0, 2**32 - 1)) as env:
        model = algorithms.build(run, env, seed)
        folder = _new_folder(out / folders.safe_name(run.algo), folders.safe_name(experiment.name))
        folders.write(folder / "config.yaml", folders.stamped(run=run.model_dump(), seed=seed, steps=steps))
        model.tensorboard_log = str(folder / "tensorboard")
        try:
            model.learn(steps, CheckpointCallback(every, str(folder / "checkpoints"), "model"), progress_bar=True)
            model.dump_logs()
        finally:
            model.logger.close()
            model.save(content := io.BytesIO())
            folders.write(folder / "model.zip", content.getvalue())
    return folder


class _Camera(gym.wrappers.RenderCollection):
    """Keeps frames across episodes, up to a limit."""

    def step(self, action: Any) -> Any:
        return super().step(action) if len(self.frame_list) < _MOST_FRAMES else self.env.step(action)


def enjoy(folder: Path, episodes: int, seed: int, video: Path | None) -> tuple[list[float], Path]:
    """Greedy episodes of a trained model, on the env that it was trained on. Returns their returns and the video."""
    folder = folder.parent if folder.name == "model.zip" else folder
    if not (folder / "model.zip").is_file():
        raise ValueError(f"{folder} has no model.zip. Pass a folder that `train` made, such as runs/ppo/grid-v0_1.")
    video = video or folder / "enjoy.gif"
    _checks.choice("video format", video.suffix.lower(), [".gif", ".mp4"])
    config = folders.read_stamped(folder / "config.yaml", "run")
    run = Run.read(config["run"])
    model = algorithms.algorithm_of(run).load(folder / "model.zip", device="cpu")
    with building.make_env(run.env, config["seed"], render_mode="rgb_array") as plain:
        env = building.env_for(model, plain)
        env, camera = wrap_primitive_steps(env, lambda inner: _Camera(inner, reset_clean=False))
        env.reset(seed=seed)
        camera.frame_list.clear()
        returns = [building.play(model, env, 10_000)[0] for _ in range(_checks.count("episodes", episodes))]
    save_video(camera.frame_list, video, env.metadata.get("render_fps", 8))
    return returns, video


def save_video(frames: list[np.ndarray], path: Path, fps: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".gif":
        first, *rest = map(Image.fromarray, frames)
        first.save(path, save_all=True, append_images=rest, duration=1000 / fps, loop=0)
    else:
        from moviepy import ImageSequenceClip

        ImageSequenceClip(frames, fps=fps).write_videofile(str(path), logger=None)
