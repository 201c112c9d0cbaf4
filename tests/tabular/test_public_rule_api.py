"""A user could write any of our tabular algorithms: they import only public names, and one another."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

import baselines
from baselines.rules import TabularAgent

ROOT = Path(__file__).parents[2]
PUBLIC_MODULES = [
    "baselines.rules",
    *("compose_envs", "compose_envs.envs", "compose_envs.grid", "compose_envs.options", "compose_envs.wrappers"),
]
EXCEPTIONS = {
    "They only refuse a bad argument, in the library's own words.": [
        "compose_envs._checks",
        "compose_envs.mdp.walks.discrete_sizes",
        "compose_envs.wrappers.reflection.VARIANTS",
    ],
    "LOVR's defaults are those of the public Landmarks.explore and Reflection.": [
        "compose_envs.landmarks.landmark_values.LEARNING_RATE",
        "compose_envs.landmarks.landmark_values.PHASE_ONE_STEPS",
        "compose_envs.wrappers.reflection.ready_landmarks",
    ],
    "These are a few lines of NumPy or Python each, which compose_envs needs too and so holds the one copy of.": [
        "compose_envs.landmarks.phase_one.update_landmarks",
        "compose_envs.wrappers.base.hashable",
        "compose_envs.wrappers.reflection.reflection_mask",
    ],
}


def nodes_of(module):
    return list(ast.walk(ast.parse((ROOT / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8"))))


def imports_of(module):
    """Yield the full name of each thing that the module imports from this project."""
    for node in nodes_of(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{module} has a relative import"
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (start + alias.name for alias in node.names)
            yield from (name for name in names if name.startswith(("baselines", "compose_envs")))


def tabular_modules():
    """Return the examples' modules, those of our tabular agents, and all that those import from `algorithms`."""
    classes = (getattr(baselines, name) for name in baselines.__all__)
    modules = sorted({cls.__module__ for cls in classes if issubclass(cls, TabularAgent)})
    for module in modules:  # grows as it is read
        for name in imports_of(module):
            is_module = (ROOT / f"{name.replace('.', '/')}.py").exists()
            home = name if is_module else name.rpartition(".")[0]
            if home.startswith("baselines.algorithms.") and home not in modules:
                modules.append(home)
    return ["examples.my_rule", "examples.my_planner", *modules]


@pytest.fixture(scope="module")
def modules():
    return tabular_modules()


def test_they_import_nothing_private_but_the_exceptions(modules):
    public = {f"{module}.{name}" for module in PUBLIC_MODULES for name in import_module(module).__all__}
    imported = {name for module in modules for name in imports_of(module)}
    private = {name for name in imported - public if not name.startswith("baselines.algorithms.")}
    assert private == {name for names in EXCEPTIONS.values() for name in names}


def test_they_neither_call_nor_override_a_private_member_of_the_agent(modules):
    private = {name for name in dir(TabularAgent) if name.startswith("_") and not name.startswith("__")}
    for module in modules:
        used = {getattr(node, "attr", None) or getattr(node, "name", None) for node in nodes_of(module)}
        assert not private & used, module


def test_editors_see_each_name_of_baselines_where_it_is():
    shown = set(imports_of("baselines.__init__")) - {"baselines.catalogue.ALGORITHMS", "compose_envs._checks"}
    assert shown == {f"{getattr(baselines, name).__module__}.{name}" for name in baselines.__all__}
