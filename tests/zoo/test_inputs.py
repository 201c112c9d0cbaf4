"""What a run is found to have read."""

import functools
import importlib
import os
import pickle
import site
import sys
import tempfile
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from baselines.zoo.config import user_code
from baselines.zoo.run import inputs, object_digests


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    np.save("data/a.npy", [1])


def recorded(action, named=()):
    with inputs.recording(files := {}, named):
        action()
    return files


def look_in_vain():
    with pytest.raises(FileNotFoundError):
        Path("data/b.npy").read_bytes()


@pytest.mark.parametrize(
    ("read", "edited"),
    [
        (lambda: np.load("data/a.npy"), "a.npy"),
        (lambda: Path("data/a.npy").resolve().read_bytes(), "a.npy"),
        (lambda: os.close(os.open(b"data/a.npy", os.O_RDWR)), "a.npy"),
        (lambda: list(Path("data").glob("*.npy")), "b.npy"),
        (look_in_vain, "b.npy"),
    ],
)
def test_an_edit_to_what_was_read_shows(read, edited):
    files = recorded(read)
    Path("data/.DS_Store").touch()
    assert inputs.are_unchanged(files)
    assert not any(map(os.path.isabs, files))
    np.save(Path("data", edited), [2])
    assert not inputs.are_unchanged(files)


def test_a_file_that_the_config_names_counts_without_being_opened():
    assert list(recorded(lambda: None, ["data/a.npy", "four-rooms", "\0"])) == ["data/a.npy"]


def test_logs_scratch_files_and_libraries_are_no_inputs():
    def work():
        with open("log.txt", "a") as log, tempfile.TemporaryFile(dir="."):
            log.write("a line")
        Path("log.txt").read_text()
        Path(np.__file__).read_text()
        Path(inputs.__file__).read_text()

    assert recorded(work, ["log.txt"]) == {}


def test_a_module_counts_by_its_source_also_when_its_bytecode_is_loaded(monkeypatch):
    Path("data/plugin.py").write_text("X = 1")
    monkeypatch.syspath_prepend("data")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for _ in range(2):
        assert list(recorded(lambda: importlib.import_module("plugin"))) == ["data/plugin.py"]
        del sys.modules["plugin"]


def test_a_project_in_the_root_of_its_environment_is_no_library(tmp_path, monkeypatch):
    libraries = tmp_path / "Lib" / "site-packages"
    libraries.mkdir(parents=True)
    for folder, name in ((tmp_path, "own"), (libraries, "installed")):
        (folder / f"{name}.py").touch()
        monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path), str(libraries)])  # as on Windows
    monkeypatch.setattr(user_code, "install_folders", user_code.install_folders.__wrapped__)
    assert (user_code.is_library("own"), user_code.is_library("installed")) == (False, True)


@pytest.mark.parametrize(
    "holding",
    [
        lambda rate: pd.DataFrame({"rate": [rate]}),
        lambda rate: np.array([[0, rate], [0, 0]]).T,
        lambda rate: np.array([{"rate": rate}]),
        lambda rate: {(rate,), Path("data")},
        lambda rate: functools.partial(round, ndigits=rate),
        lambda rate: lambda *, rate=rate: rate,
    ],
)
def test_a_function_is_known_by_what_it_holds_and_so_is_its_copy(holding):
    def reading(held):
        return lambda: held

    first, other = reading(holding(1)), reading(holding(2))
    copy = pickle.loads(cloudpickle.dumps(first))
    assert object_digests.digest_of(first) == object_digests.digest_of(copy) != object_digests.digest_of(other)


def test_imports_are_found_with_their_packages():
    text = "import a.b\nfrom . import c\nfrom ..d import e\nfrom .... import too_far"
    assert user_code.imports_in(text, "p.q") == {"a", "a.b", "p", "p.q", "p.q.c", "p.d", "p.d.e"}
    assert user_code.imports_in(text) == {"a", "a.b"}
