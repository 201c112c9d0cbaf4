"""Every command takes a user's rule as MODULE:NAME."""

import shutil
from pathlib import Path

import pytest

from baselines import zoo
from baselines.rules import Rule, Table, TabularAgent
from baselines.zoo.commands import tune
from baselines.zoo.config import experiments, tuned_parameters, yaml_files
from baselines.zoo.config.schema import Run
from baselines.zoo.run import protocols, provenance
from baselines.zoo.run.runs import runs_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_rule.py"
ARMS = """
arms:
  mine: {algo: "my_rule:MyQLearning"}
  bare: {algo: "my_rule:MyRule"}
  ours: {algo: q-learning, params: {ties: first}}
"""
SUITE = "protocol: fair-suite\nsettings: {problems: {moving: {env: Compose/GoalGrid-v0, steps: 30000, tasks: 3}}}"
EPISODES = "protocol: episodes\nenv: Compose/Grid-v0\nsettings: {episodes: 60}"


@pytest.fixture(autouse=True)
def example(command):
    shutil.copy(EXAMPLE, ".")


@pytest.mark.parametrize("header", [SUITE, EPISODES], ids=["suite", "episodes"])
def test_the_example_scores_just_what_our_q_learning_scores(header):
    Path("mine.yaml").write_text(header + ARMS)
    regrets = zoo.reproduce("mine.yaml", 1, 1).query("metric == 'regret'")["value"]
    assert len(regrets) == 3
    assert regrets.min() == regrets.max() > 0


def test_tune_train_and_enjoy(command, capsys):
    assert command("tune --algo my_rule:MyQLearning --env Compose/Grid-v0 --trials 2 --seeds 1 --jobs 1") == 0
    (config,) = Path("tuning").glob("*.yaml")
    assert set(tuned_parameters.parameters(str(config), Path())) == {"learning_rate", "epsilon", "gamma"}
    assert command(f"train --config {config} --steps 2e5 -p learning_rate=1 -p epsilon=0.1") == 0
    assert command(f"enjoy {next(Path('runs').glob('*/*_1'))} --episodes 1") == 0
    assert "Returns: -20\n" in capsys.readouterr().out
    assert command("train --algo my_rule:MyQLearning --env Compose/Grid-v0 -p epsilom=0") == 2
    assert "Did you mean 'epsilon'" in capsys.readouterr().err


def test_an_agents_own_search_space_is_searched(tmp_path):
    with open("my_rule.py", "a") as file:
        file.write('    search_space = {"gamma": {"low": 0.25, "high": 0.3}}\n')
    experiment = tune.experiment_for("my_rule:MyQLearning", "Compose/Grid-v0", None, None, {}, {})
    experiment.settings["steps"] = 100
    found = tuned_parameters.parameters(str(tune.tune(experiment, 1, 1, 1, tmp_path / "out")), Path())
    assert found == {"gamma": pytest.approx(0.275, abs=0.025)}


def run_of(agent):
    Path("mine.yaml").write_text(SUITE + ARMS)
    settings = runs_of(experiments.load("mine.yaml"))["ours"].settings
    return Run(protocol="fair-suite", env=None, algo="mine:Agent", params={}, settings=settings, given=agent)


def agent_class(initial=0):
    class Still(Rule):
        q = Table("rows", "actions", initial=initial)

        def act(self, row):
            return 0

        def learn(self, experience):
            pass

    class Agent(TabularAgent):
        rule = Still

    return Agent


def test_an_agent_that_could_look_at_the_env_gets_the_sealed_one():
    class Peeks(agent_class()):
        def read_env(self):
            seen.append(type(self.gym_env().unwrapped).__name__)

    seen = []
    protocols.get("fair-suite").check(run_of(Peeks))
    assert seen == ["SealedEnv"]


def test_an_edited_declaration_makes_results_stale():
    first, same, other = (provenance.code_digest(run_of(agent_class(initial))) for initial in (0, 0, 1))
    assert first == same != other


def test_tuned_files_are_gathered_by_experiment_and_keep_their_names(tmp_path):
    for arm, rate in [("b", 0.1), ("a", 0.2), ("b", 0.3)]:
        path = tmp_path / f"grid.{arm}.yaml"
        path.write_text(f"name: x\narms: {{{arm}: {{algo: hmac, params: {{learning_rate: {rate}}}}}}}")
        tuned_parameters.add_to_shipped([path], tmp_path / "tuned")
    gathered = yaml_files.read(tmp_path / "tuned" / "grid.yaml")
    assert {arm: entry["params"]["learning_rate"] for arm, entry in gathered.items()} == {"a": 0.2, "b": 0.3}
    assert tuned_parameters.parameters("hmac-grid.hmac-plus", tmp_path)["replays"] == 2
    with pytest.raises(ValueError, match=r"Did you mean 'hmac-grid\.hmac-plus'"):
        tuned_parameters.parameters("hmac-grid.hmac-pluss", tmp_path)


def test_a_rule_that_cannot_be_compiled_stops_the_first_run_with_its_cause(command):
    code = EXAMPLE.read_text().replace(
        "def learn(self, experience):", "def learn(self, experience):\n        reversed(range(3))"
    )
    Path("broken.py").write_text(code)
    Path("mine.yaml").write_text(EPISODES + '\narms: {mine: {algo: "broken:MyRule"}}')
    message = command("reproduce mine.yaml --seeds 3 --jobs 1")
    assert "Count down with range" in message
    assert "Traceback" not in message
    assert len(list(Path("results").rglob("*.failed"))) == 1
