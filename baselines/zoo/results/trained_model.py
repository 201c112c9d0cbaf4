"""A model that `train` saved, with the config of its run."""

from pathlib import Path

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from baselines.agent_base.callbacks import statistics_beside
from baselines.zoo.config import algorithm_names, user_code
from baselines.zoo.config.schema import Run
from baselines.zoo.results import folders
from baselines.zoo.run.building import models
from compose_envs import _checks


class Trained:
    """`path` is a run's folder, its `model.zip` or one of its checkpoints."""

    def __init__(self, path: Path) -> None:
        self.file = path / "model.zip" if path.is_dir() or path.suffix.lower() != ".zip" else path
        if not self.file.is_file():
            raise ValueError(
                f"{self.file.parent} has no {self.file.name}. Pass a folder that `train` made, such as "
                "runs/ppo/grid-v0_1, or a file in its folder checkpoints."
            )
        parent = self.file.parent
        self.folder = parent.resolve().parent if parent.resolve().name == "checkpoints" else parent
        if not (self.folder / "config.yaml").is_file():
            raise ValueError(f"{self.file} is not in a folder that `train` made, so its env is not known.")
        config = folders.read_stamped(self.folder / "config.yaml", "run")
        with folders.reading(self.folder / "config.yaml", "Without it, the model's env is not known."):
            self.run = Run.read(config["run"])
            self.seed = _checks.count("seed", config["seed"], 0)
            self.steps = _checks.count("steps", config["steps"])
        with folders.reading(self.file, "Use a file in the run's folder checkpoints."):
            folders.check_zip(self.file.read_bytes())
        places = algorithm_names.folders_of(self.run.algo, Path())
        self.run.modules = user_code.collect(algorithm_names.modules_named_by(self.run), places)

    def restore_normalizer(self, env: VecEnv) -> VecNormalize:
        with folders.reading(path := statistics_beside(self.file), "Use another of the run's checkpoints."):
            return VecNormalize.load(str(path), env)

    def check_is(self, algo: str | None, env_id: str | None, seed: int | None) -> None:
        """Refuse flags that contradict the run."""
        algo = algo and algorithm_names.public_name(algo)
        own_id = self.run.envs[0].id
        for flag, given, own in (("algo", algo, self.run.algo), ("env", env_id, own_id), ("seed", seed, self.seed)):
            if given not in (None, own):
                raise ValueError(f"{self.folder} was trained with --{flag} {own}, not {given}.")

    def load(self, env: GymEnv | None = None, device: str = "cpu") -> BaseAlgorithm:
        """Without an env, the model is only to act. It then gets a tiny, plain replay buffer: HER's needs the env."""
        plain_buffer: dict[str, object] = {
            "buffer_size": 1,
            "replay_buffer_class": None,
            "replay_buffer_kwargs": {},
            "optimize_memory_usage": False,
        }
        replaced = plain_buffer if env is None else None
        return models.algorithm_of(self.run).load(self.file, env, device=device, custom_objects=replaced)
