"""Result folders. Every file is written whole or not at all, and none holds a pickle."""

import contextlib
import csv
import hashlib
import io
import itertools
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

from baselines.migrations import result_folders
from baselines.zoo.config import yaml_files
from baselines.zoo.config.schema import Experiment, Run
from baselines.zoo.run import inputs, provenance
from baselines.zoo.run.execution import Workers
from baselines.zoo.run.inputs import Inputs
from baselines.zoo.run.measuring.records import Result
from baselines.zoo.run.processes import Pool
from compose_envs._files import write

FORMAT_VERSION = 2
CURE_FOR_A_CONFIG = "Restore it, or move its folder away."
_DEVICE_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def safe_name(name: str) -> str:
    """Return a file name for any text. Plain names stay, and a digest keeps the others apart, in any letter case."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name):
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
        name = f"{slug or 'name'}.{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
    return f"_{name}" if _DEVICE_ON_WINDOWS.fullmatch(name) else name


@contextlib.contextmanager
def reading(path: Path, cure: str) -> Iterator[None]:
    """Name the file in whatever goes wrong, since readers of zip files and pickles raise errors of any kind."""
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0].rstrip(".")
        raise ValueError(f"{path} is damaged ({cause[:200] or type(error).__name__}). {cure}") from error


def check_zip(content: bytes) -> None:
    """NumPy and SB3 compare only the checksums of the members that they read to the end."""
    if broken := zipfile.ZipFile(io.BytesIO(content)).testzip():
        raise ValueError(f"the checksum of {broken} is wrong")


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    check_zip(content := path.read_bytes())
    return dict(np.load(io.BytesIO(content)))


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text, rows = io.StringIO(), [header, *rows]
    escaped = ([f"'{c}" if isinstance(c, str) and c.lstrip()[:1] in tuple("=+-@") else c for c in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(escaped)
    write(path, text.getvalue().encode())


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The operating system drops the lock with its process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"{folder} is in use by another process. Wait for it, or pass another --out.") from None
    with lock:
        yield


def new_folder(parent: Path, stem: str) -> Path:
    """Make `stem_1`, or the first such name that is free."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (parent / f"{stem}_{number}").mkdir()
            break
    return parent / f"{stem}_{number}"


def stamped(versions: dict[str, str], **content: object) -> bytes:
    versions = inputs.versions_of(["compose-envs"]) | versions
    return yaml_files.dump({"format_version": FORMAT_VERSION, "versions": versions, **content})


def read_stamped(path: Path, key: str) -> dict[str, Any]:
    data = yaml_files.read(path)
    if not isinstance(data.get("format_version"), int) or key not in data:
        raise ValueError(f"{path} is damaged, or is not the config of one of compose-zoo's {key} folders.")
    if data["format_version"] > FORMAT_VERSION:
        raise ValueError(f"{path} has format_version {data['format_version']}, so it needs a newer compose-envs.")
    with reading(path, CURE_FOR_A_CONFIG):
        return result_folders.upgraded_config(data)


def config_of(run: Run) -> dict[str, Any]:
    """Return a run's config as it reads once it has been stored."""
    return json.loads(json.dumps(run.model_dump()))


class Identity(NamedTuple):
    """Two arms with the same identity give the same numbers."""

    config: dict[str, Any]
    code: str  # a digest

    @classmethod
    def of(cls, run: Run) -> "Identity":
        return cls(config_of(run), provenance.code_digest(run))


class _Config(NamedTuple):
    """What an experiment's config.yaml holds."""

    experiment: Experiment
    runs: dict[str, dict[str, Any]]
    code: dict[str, str]  # a digest for each arm
    is_of_this_package: bool

    @classmethod
    def read(cls, folder: Path) -> "_Config":
        stored = read_stamped(path := folder / "config.yaml", "experiment")
        with reading(path, CURE_FOR_A_CONFIG):
            experiment = Experiment.read(stored["experiment"])
            if experiment.is_suite and "problems" not in experiment.settings:
                raise KeyError("problems")
            runs = {arm: dict(stored["runs"][arm]) for arm in [*experiment.arms, *stored["runs"]]}
            is_ours = stored.get("installed") == provenance.package_digest()
            return cls(experiment, runs, dict(stored.get("code", {})), is_ours)


class Results:
    """One experiment's folder."""

    def __init__(self, path: Path, experiment: Experiment) -> None:
        self.path, self.experiment = path, experiment
        self.superseded: Path | None = None  # where `claim` has put the outdated runs

    @classmethod
    def claim(
        cls,
        out: Path,
        experiment: Experiment,
        runs: dict[str, Run],
        workers: Workers | None = None,
        finished: Mapping[str, Identity] | None = None,
    ) -> "Results":
        """Make the folder, or take one up whose runs have the same config. It may gain arms.

        An arm's runs are moved aside if its code has changed, or if `workers` lack what any of them has read.
        By default they are this machine. The `finished` arms cannot be run here, so what they have read does not count.
        """
        workers = workers or Workers(Pool(1))
        results = cls(result_folders.stored_folder(out / safe_name(experiment.name)), experiment)
        path = results.path
        identities = {arm: Identity.of(run) for arm, run in runs.items()} | dict(finished or {})
        wanted = {arm: identity.config for arm, identity in identities.items()}
        code = {arm: identity.code for arm, identity in identities.items()}
        if (path / "config.yaml").exists():
            stored = _Config.read(path)
            changed = [arm for arm in stored.runs if wanted.get(arm) != stored.runs[arm]]
            if changed and stored.is_of_this_package:  # an upgrade may itself change a shipped config
                raise ValueError(
                    f"{path} was made with another config (arm {changed[0]!r} differs). Pass another --out."
                )
            same_code = [arm for arm in code if arm not in changed and stored.code.get(arm) == code[arm]]
            current = [arm for arm in same_code if arm not in runs or workers.have(results._inputs_of(arm))]
            results._supersede([arm for arm in stored.runs if arm not in current])
        elif not all(inputs.is_clutter(file.name) or file.suffix == ".partial" for file in path.glob("*")):
            raise ValueError(f"{path} has no config.yaml, and holds other files. Pass another --out.")
        described = experiment.model_dump(exclude_defaults=True)
        digests = {"installed": provenance.package_digest(), "code": code}
        write(path / "config.yaml", stamped(workers.versions(), experiment=described, runs=wanted, **digests))
        return results

    def identities(self) -> dict[str, Identity]:
        stored = _Config.read(self.path)
        return {arm: Identity(stored.runs[arm], stored.code.get(arm, "")) for arm in self.experiment.arms}

    def _inputs_of(self, arm: str) -> list[Inputs]:
        return [self.load(arm, seed).inputs for seed in self.seeds(arm)]

    def is_of_this_package(self) -> bool:
        """Tell whether the runs were made by this very source code of ours."""
        return _Config.read(self.path).is_of_this_package

    def _supersede(self, arms: list[str]) -> None:
        """Move these arms' runs into a result folder of their own, which `report` and `load_metrics` open."""
        if not (stale := [self._folder(arm) for arm in arms if self._folder(arm).exists()]):
            return
        self.superseded = new_folder(self.path / "superseded", "results")
        kept = self.superseded / self.path.name
        write(kept / "config.yaml", (self.path / "config.yaml").read_bytes())
        (kept / "runs").mkdir()
        for folder in stale:
            folder.rename(kept / "runs" / folder.name)
        for name in ("metrics.csv", "curves.csv", "figures", "tables"):
            if (self.path / name).exists():
                (self.path / name).rename(kept / name)

    @classmethod
    def all_in(cls, out: Path) -> list["Results"]:
        found = []
        for path in sorted(out.glob("*/config.yaml")):
            if (path.parent / "runs").is_dir() or "experiment" in yaml_files.read(path):
                found.append(cls(path.parent, _Config.read(path.parent).experiment))
        if not found:
            raise ValueError(f"{out} holds no results. Pass the folder that has report.html, such as results.")
        return found

    def _folder(self, arm: str) -> Path:
        return result_folders.stored_folder(self.path / "runs" / safe_name(arm))

    def seeds(self, arm: str) -> list[int]:
        return sorted(int(path.stem) for path in self._folder(arm).glob("*.npz") if path.stem.isdecimal())

    def failures(self, arm: str) -> dict[int, str]:
        paths = (path for path in self._folder(arm).glob("*.failed") if path.stem.isdecimal())
        return dict(sorted((int(path.stem), path.read_text("utf-8", "replace")) for path in paths))

    def save(self, arm: str, seed: int, outcome: Result | str) -> None:
        """A string is a failed run's traceback."""
        failed = self._folder(arm) / f"{seed}.failed"
        if isinstance(outcome, str):
            write(failed, outcome.encode(errors="replace"))
            return
        arrays: dict[str, Any] = {f"curve/{name}": np.array(curve, float) for name, curve in outcome.curves.items()}
        arrays |= {f"extra/{name}": extra for name, extra in outcome.extras.items()}
        summary = {
            "metrics": {name: float(value) for name, value in outcome.metrics.items()},
            "seconds": outcome.seconds,
            "arrays": list(arrays),  # a zip file's list of its members has no checksum
            **outcome.inputs._asdict(),
        }
        np.savez_compressed(content := io.BytesIO(), summary=json.dumps(summary), **arrays)
        write(self._folder(arm) / f"{seed}.npz", content.getvalue())
        failed.unlink(missing_ok=True)

    def load(self, arm: str, seed: int) -> Result:
        path = self._folder(arm) / f"{seed}.npz"
        with reading(path, "Delete it, and the same command runs it again."):
            data = read_arrays(path)
            summary = json.loads(str(data["summary"]))
            arrays = {name: data[name] for name in summary.get("arrays", data)}
            curves, extras = (
                {name.removeprefix(kind): array for name, array in arrays.items() if name.startswith(kind)}
                for kind in ("curve/", "extra/")
            )
            metrics = result_folders.upgraded_metrics(summary["metrics"], self.experiment.settings)
            read = Inputs(summary.get("files", {}), summary.get("versions", {}))
            return Result(metrics, curves, extras, summary["seconds"], read)

    def load_all(self) -> dict[str, dict[int, Result]]:
        return {arm: {seed: self.load(arm, seed) for seed in self.seeds(arm)} for arm in self.experiment.arms}
