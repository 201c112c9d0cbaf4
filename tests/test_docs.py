"""The manual's code runs, its links lead somewhere, and its generated pages are current."""

import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from baselines import zoo
from baselines.zoo.commands import preflight
from baselines.zoo.config import experiments, yaml_files
from baselines.zoo.run.runs import runs_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


SHORTER = {  # networks, whose results the pages do not promise
    ".learn(300_000)": ".learn(1)",
    ".learn(total_timesteps=100_000)": ".learn(1)",
    ".learn(total_timesteps=50_000)": ".learn(1)",
    "range(100, 150)": "range(100, 103)",
}


@pytest.fixture
def no_cluster(monkeypatch):
    """The recipe for SLURM gets a stand-in for the cluster, and a `reproduce` that only checks its arguments."""
    monkeypatch.setitem(sys.modules, "dask_jobqueue", mock.MagicMock())
    monkeypatch.setitem(vars(zoo), "reproduce", mock.create_autospec(zoo.reproduce))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") or blocks(p, "yaml")], ids=lambda p: p.name)
def test_code_blocks_run_and_print_what_they_say(page, tmp_path, monkeypatch, capsys, request):
    monkeypatch.chdir(tmp_path)
    for text in blocks(page, "yaml"):
        Path("mine.yaml").write_text(text, encoding="utf-8")
        experiment = experiments.load("mine.yaml")
        preflight.check(experiment, runs_of(experiment))
    code = "\n".join(blocks(page, "python"))
    for long, short in SHORTER.items():
        code = code.replace(long, short)
    if "dask_jobqueue" in code:
        request.getfixturevalue("no_cluster")
    Path("page.py").write_text(code, encoding="utf-8")
    runpy.run_path("page.py")
    printed = capsys.readouterr().out.splitlines()
    for promised in re.findall(r"^ *print\(.*\)  # (.*)$", code, re.MULTILINE):
        assert promised in printed


def test_no_block_of_python_goes_by_a_name_that_would_not_be_run():
    languages = {name for page in PAGES for name in re.findall(r"^ *```(.+)$", page.read_text("utf-8"), re.MULTILINE)}
    assert languages <= {"python", "yaml", "sh", "text", "{toctree}"}


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_every_shipped_experiment_and_suite_is_on_a_page_of_results():
    text = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs" / "results").glob("*.md"))
    names = [*yaml_files.shipped("experiments"), *yaml_files.shipped("suites")]
    assert [name for name in names if f"`{name}`" not in text] == []


def test_env_pages_are_current():
    generate = runpy.run_path(str(ROOT / "docs" / "generate.py"))
    for env_id in generate["IDS"]:
        page = ROOT / "docs" / "envs" / f"{env_id.removeprefix('Compose/')}.md"
        assert page.read_text(encoding="utf-8") == generate["env_page"](env_id), "Run `make docs`."
        assert f"(envs/{page.name})" in (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["ppo_room", "dqn_macros", "dqn_her", "maskable_ppo_options", "qrdqn_maze"])
def test_examples_print_their_models_return_and_the_true_optimum(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "300"])
    source = (ROOT / "examples" / f"{name}.py").read_text().replace("n_eval_episodes=100", "n_eval_episodes=3")
    exec(compile(source, name, "exec"), names := {})
    model, env = names["model"], names["env"]
    assert model._n_updates > 0
    mean = sum(model.get_env().env_method("get_episode_rewards")[0][-3:]) / 3
    optimum = backward_induction(env.unwrapped, env.spec.max_episode_steps)
    assert capsys.readouterr().out == f"Mean return {mean:.2f}, against an exact optimum of {optimum:.2f}\n"


def backward_induction(env, horizon):
    """The optimal return, from the env's `P` and without the solver."""
    table, values = [list(actions.values()) for actions in env.P.values()], [0.0] * len(env.P)
    for _ in range(horizon):
        values = [
            max(sum(p * (reward + (0 if ends else values[to])) for p, to, reward, ends in row) for row in rows)
            for rows in table
        ]
    return env.initial_state_distrib @ values


def test_rl_zoo3_trains_on_our_ids_with_our_config(tmp_path):
    config = ROOT / "zoo_configs" / "hyperparams" / "ppo.yaml"
    flags = "--algo ppo --env Compose/Room-v0 --gym-packages compose_envs -n 64 -params n_steps:64 --eval-freq -1 -conf"
    subprocess.run([sys.executable, "-m", "rl_zoo3.train", *flags.split(), config], cwd=tmp_path, check=True)
    assert list(tmp_path.glob("logs/ppo/*/Compose-Room-v0.zip"))
