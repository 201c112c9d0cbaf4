"""The source keeps the layout that docs/architecture.md describes, and imports nothing heavy too early."""

import ast
import graphlib
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("compose_envs", "baselines")
    for path in sorted((ROOT / package).rglob("*.py"))
}
FOLDERS = [name for name, path in FILES.items() if path.name == "__init__.py" and "." in name]
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
ORDERS = {
    folder.replace("/", "."): [layer.split(", ") for layer in layers.split(" ← ")]
    for folder, layers in re.findall(r"^([a-z_/]+): +(.* ← .*)$", PAGE, re.MULTILINE)
}


def imported_by(module):
    """Every import counts, also one inside a function or for type checkers alone."""
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names:
                yield f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in FILES else node.module


IMPORTS = {module: set(imported_by(module)) for module in FILES}


def part_of(module, folder):
    return module.removeprefix(f"{folder}.").partition(".")[0] if module.startswith(f"{folder}.") else None


@pytest.mark.parametrize("folder", ["compose_envs", "baselines", "baselines.zoo", "baselines.zoo.run"])
def test_imports_point_the_way_that_the_page_says(folder):
    level = {part: place for place, layer in enumerate(ORDERS[folder]) for part in layer}
    assert {part_of(name, folder) for name in FOLDERS} - {None} <= level.keys()
    assert all(f"{folder}.{part}" in FILES for part in level)
    for module, names in IMPORTS.items():
        own = part_of(module, folder)
        others = {part_of(name, folder) for name in names} & level.keys() - {own}
        if own in level:
            assert all(level[other] < level[own] for other in others), f"{module} imports {others}"


def test_the_envs_import_no_agent():
    used = {name.partition(".")[0] for module in FILES if module.startswith("compose_envs") for name in IMPORTS[module]}
    assert not used & {"baselines", "torch", "stable_baselines3"}


def test_no_files_import_in_a_circle():
    graph = {module: names & FILES.keys() - {module} for module, names in IMPORTS.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(FILES)


def test_a_file_name_means_one_thing():
    """A protocol's file is named after what it measures, such as `doom`, so that name may come twice."""
    names = Counter(path.name for path in FILES.values() if path.parent.name != "protocols")
    assert [name for name, count in names.items() if count > 1] == ["__init__.py"]


def test_the_page_maps_every_folder():
    assert [folder for folder in FOLDERS if f"{folder.rpartition('.')[2]}/" not in PAGE] == []


def python(script, **environment):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | environment)


def test_importing_and_stepping_load_nothing_heavy():
    script = """
import sys, gymnasium as gym, compose_envs
assert not {"numba", "scipy"} & set(sys.modules)
sys.modules.update(dict.fromkeys(["torch", "stable_baselines3", "vizdoom"]))
env = gym.make("Compose/GoalGridReflect-v0", render_mode="rgb_array")
env.reset(), env.step(4), env.render()
import baselines
for use in (lambda: baselines.QLearning, lambda: gym.make("Compose/DoomCorridor-v0")):
    try:
        use()
    except ImportError as error:
        print(error)
"""
    result = python(script)
    assert [line.split("`")[1] for line in result.stdout.splitlines()] == ["zoo", "doom"], result.stderr


def test_help_and_list_need_no_torch():
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "numba"]))
from baselines.zoo.cli import app
app(["list"], standalone_mode=False), app(["--help"], standalone_mode=False)
"""
    output = python(script).stdout
    assert all(word in output for word in ("Compose/Room-v0", "hmac-grid", "macro-v1", "Usage"))


def test_compiled_code_is_cached_and_runs_where_it_cannot_be():
    script = """
import gymnasium as gym, compose_envs
from compose_envs.solver import backups
print(compose_envs.solve(gym.make("Compose/Grid-v0"), horizon=1).start_value, len(backups.fill_q.stats.cache_hits))
"""
    python(script)
    assert python(script).stdout.split() == ["-1.0", "1"]
    read_only = "import tempfile\ndef refuse(*a, **k): raise PermissionError\ntempfile.TemporaryFile = refuse\n"
    assert python(read_only + script).stdout.split() == ["-1.0", "0"]
