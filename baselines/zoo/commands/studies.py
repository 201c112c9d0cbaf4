"""The stored Optuna study of a search, from which it resumes as long as its runs would give the same numbers."""

import contextlib
import functools
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from baselines.zoo.results import folders
from baselines.zoo.run.execution import Workers
from baselines.zoo.run.inputs import Inputs

if TYPE_CHECKING:
    from optuna import Study


@contextlib.contextmanager
def opened(folder: Path, config: list[object], code: str, workers: Workers, console: Console) -> Iterator["Study"]:
    """Yield the study in `folder`. One whose code, files or libraries have changed is moved aside, and begun again."""
    path = folder / "study.db"
    if path.exists() and _is_outdated(path, config, code, workers):
        kept = path.rename(folders.new_folder(folder / "superseded", "study") / path.name)
        console.print(f"The stored study no longer holds, so the search starts again. The old one is {kept}.")
    with _connected(path) as study:
        study.set_user_attr("code", code)
        study.set_user_attr("config", config)
        yield study


def add_inputs(study: "Study", inputs: Inputs) -> None:
    if list(inputs) not in (known := study.user_attrs.get("inputs", [])):
        study.set_user_attr("inputs", [*known, inputs])


@contextlib.contextmanager
def _connected(path: Path) -> Iterator["Study"]:
    import optuna

    connect = functools.partial(sqlite3.connect, path, check_same_thread=False)  # a URL could not hold every path
    storage = optuna.storages.RDBStorage(f"sqlite:///{path.name}", engine_kwargs={"creator": connect})
    try:
        yield optuna.create_study(storage=storage, study_name="tune", load_if_exists=True)
    finally:
        storage.remove_session()
        storage.engine.dispose()  # Windows moves no file that is open


def _is_outdated(path: Path, config: list[object], code: str, workers: Workers) -> bool:
    with folders.reading(path, "Delete it, and the same command searches again."):
        with contextlib.closing(sqlite3.connect(path)) as database:
            if (problem := database.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise ValueError(problem)
        with _connected(path) as study:
            stored = study.user_attrs
            finished = [trial.user_attrs for trial in study.trials if trial.value is not None]
        records = [Inputs(dict(files), dict(versions)) for files, versions in stored.get("inputs", [])]
    if "config" not in stored:
        return True
    if stored["config"] != json.loads(json.dumps(config)):
        raise ValueError(f"{path.parent} holds a study with another config. Pass another --out.")
    has_only_raised = bool(finished) and all(trial.get("has_raised") for trial in finished)
    return stored.get("code") != code or has_only_raised or not workers.have(records)
