"""The manual's code runs, its links lead somewhere, and its generated pages are current."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from baselines.zoo import experiments

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") or blocks(p, "yaml")], ids=lambda p: p.name)
def test_code_blocks_run_and_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for text in blocks(page, "yaml"):
        Path("mine.yaml").write_text(text, encoding="utf-8")
        experiment = experiments.load("mine.yaml")
        experiments.check(experiment, experiments.runs_of(experiment))
    Path("page.py").write_text(code := "\n".join(blocks(page, "python")), encoding="utf-8")
    runpy.run_path("page.py")
    printed = capsys.readouterr().out.splitlines()
    for promised in re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE):
        assert promised in printed


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_env_pages_are_current():
    generate = runpy.run_path(str(ROOT / "docs" / "generate.py"))
    for env_id in generate["IDS"]:
        page = ROOT / "docs" / "envs" / f"{env_id.removeprefix('Compose/')}.md"
        assert page.read_text(encoding="utf-8") == generate["env_page"](env_id), "Run `make docs`."


@pytest.mark.parametrize("name", ["ppo_room", "dqn_macros", "dqn_her", "maskable_ppo_options", "qrdqn_maze"])
def test_examples_train_and_stay_below_the_optimum(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "300"])
    source = (ROOT / "examples" / f"{name}.py").read_text().replace("n_eval_episodes=100", "n_eval_episodes=3")
    exec(compile(source, name, "exec"), names := {})
    assert names["model"]._n_updates > 0
    assert names["mean"] <= names["optimum"] + 1
    assert "exact optimum" in capsys.readouterr().out


def test_rl_zoo3_trains_on_our_ids_with_our_config(tmp_path):
    config = ROOT / "zoo_configs" / "hyperparams" / "ppo.yaml"
    flags = "--algo ppo --env Compose/Room-v0 --gym-packages compose_envs -n 64 -params n_steps:64 --eval-freq -1 -conf"
    subprocess.run([sys.executable, "-m", "rl_zoo3.train", *flags.split(), config], cwd=tmp_path, check=True)
    assert list(tmp_path.glob("logs/ppo/*/Compose-Room-v0.zip"))
