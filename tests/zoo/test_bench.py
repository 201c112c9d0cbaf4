import re
import shutil
from pathlib import Path

import gymnasium as gym
import pytest

from baselines import QLearning, zoo
from baselines.catalogue import ALGORITHMS
from baselines.zoo.commands import preflight
from baselines.zoo.config import experiments, yaml_files
from baselines.zoo.config.schema import Run
from baselines.zoo.run import execution
from baselines.zoo.run.importer import resolve
from baselines.zoo.run.runs import runs_of

SUITE = """
protocol: fair-suite
seeds: 2
settings:
  problems:
    one: {env: {id: Compose/Grid-v0, kwargs: {layout: [S..G], max_episode_steps: 50}}, steps: 600}
    moving: {env: {id: Compose/GoalGrid-v0, kwargs: {layout: [S.., ..G]}}, steps: 500, tasks: 3}
arms: {q-learning: {algo: q-learning}, random: {algo: random}}
figures: [{kind: relative}, {kind: curves}]
"""


@pytest.fixture(autouse=True)
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.yaml").write_text(SUITE)


def scored(algorithm, algo="mine:f"):
    settings = runs_of(experiments.load("small.yaml"))["random"].settings
    return execution.execute(
        Run(protocol="fair-suite", env=None, algo=algo, params={}, settings=settings, given=algorithm), 0
    )


def test_the_env_keeps_the_score():
    def walk(actions):
        def algorithm(env, seed, total_steps):
            while True:  # past the budget
                env.reset()
                for action in actions:
                    if any(env.step(action)[2:4]):
                        break

        return scored(algorithm).metrics

    assert walk([1, 1, 1])["regret/one"] == 0
    assert walk([1, 1, 1])["steps"] == 1100
    assert walk([0, 1, 1, 1])["regret/one"] == 600 / 4
    assert walk([1])["regret/one"] == 600  # an early reset does not pay
    assert "a suite picks the starts" in scored(lambda env, seed, total_steps: env.reset(options={"start": (0, 2)}))
    idle = scored(lambda env, seed, total_steps: None).metrics
    assert (idle["regret"], idle["steps"], idle["regret/one"], idle["regret/moving"]) == (1100, 0, 600, 500)
    assert idle["geometric_regret"] == pytest.approx((600 * 500) ** 0.5)


def test_our_agents_are_scored_as_a_sealed_algorithm_would_be():
    assert scored(QLearning).metrics["regret/one"] == scored(None, "q-learning").metrics["regret/one"]


def test_a_file_in_the_working_directory_gets_a_ranked_report(command, capsys):
    shutil.copy(Path(__file__).parents[2] / "examples" / "my_q_learner.py", ".")
    assert command("bench my_q_learner:learn --suite small.yaml --jobs 1 --name mine") == 0
    rows = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line.strip()]
    assert rows.index("mine") < rows.index("random")
    assert "How does mine rank on small?" in next(Path("results").rglob("report.html")).read_text()


@pytest.mark.usefixtures("no_figures")
def test_sb3_classes_work_and_python_gets_a_frame():
    params = {"n_steps": 256, "n_epochs": 1}
    frame = zoo.bench("sb3_contrib:MaskablePPO", "small.yaml", 1, 1, params=params)
    assert frame.query("arm == 'MaskablePPO' and metric == 'steps'")["value"].tolist() == [1100]


def test_a_failed_run_is_reported_while_the_rest_finish(command):
    Path("flaky.py").write_text("def learn(env, seed, total_steps):\n    1 / seed\n")
    message = command("bench flaky:learn --suite small.yaml --jobs 1 --out out")
    assert "1 of 6 runs failed" in message
    assert "1 / seed" in message
    assert "ZeroDivisionError" in Path("out/report.html").read_text()
    assert len(zoo.load_metrics("out").query("metric == 'regret'")) == 5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("reproduce hmac-gird", "Did you mean 'hmac-grid'"),
        ("bench os:getcwd --suite small.yaml", "f(env, seed, total_steps)"),
        ("bench nothing:f --suite small.yaml", "no module 'nothing'"),
        ("bench dqn --suite macros", "Did you mean 'macro-v2'"),
        ("train --algo q-learning --env CartPole-v1", "Valid spaces"),
        ("train --algo ppo --env Compose/Grid-v0 -p gama=1", "Did you mean 'gamma'"),
        ("enjoy .", "no model.zip"),
        ("tune --experiment hmac-chain --arm hmac --env Compose/Grid-v0", "Leave out --env"),
        ("tune --algo hmac --arm hmac --env Compose/Grid-v0", "--arm needs --experiment"),
        ("train --algo ppo --env MiniGrid-Empty-5x5-v0", "env_wrapper"),
        ("report .", "holds no results"),
    ],
)
def test_mistakes_get_one_line(command, capsys, line, message):
    assert command(line) == 2
    (error,) = capsys.readouterr().err.splitlines()
    assert message in error


def test_tune_leaves_out_a_parameter_that_would_have_no_effect(command):
    line = "tune --algo q-learning --env Compose/Grid-v0 --env-arg layout=S.G --steps 50 --seeds 1 --trials 1 --jobs 1"
    assert command(f"{line} -p exploration=boltzmann -p debug=true --setting tests=1") == 0
    tuned = yaml_files.read(Path("tuning/grid-v0.q-learning.yaml"))["arms"]["q-learning"]["params"]
    assert tuned.keys() == {"exploration", "debug", "learning_rate", "gamma", "q_init"}


def test_a_suites_arm_is_tuned_on_the_observations_that_it_gets(command):
    Path("rooms.yaml").write_text(
        "protocol: fair-suite\nsettings: {problems: {room: {env: Compose/Room-v0, steps: 5}}}\n"
        "arms: {flat: {algo: dyna-q, params: {debug: true}, settings: {obs_type: index}}}"
    )
    assert command("tune --experiment rooms.yaml --arm flat --trials 1 --seeds 1 --jobs 1") == 0


@pytest.mark.usefixtures("no_figures")
def test_tune_resumes_and_writes_what_train_and_reproduce_accept(command, capsys):
    line = "tune --algo q-learning --env Compose/Grid-v0 --env-arg layout=dyna-maze --steps 3e3 --seeds 2 --jobs 1"
    line += " --setting tests=1 --setting test_limit=50"
    for flags in ("--trials 2", "--trials 4", "--trials 4 --out unbroken"):
        assert command(f"{line} {flags}") == 0
    assert capsys.readouterr().out.count("Trial") == 8
    config = Path("tuning/grid-v0.q-learning.yaml")
    assert config.read_text() == Path("unbroken", config.name).read_text()
    assert command(f"reproduce {config} --seeds 1 --jobs 1") == 0
    assert command(f"train --config {config}") == 0
    model = QLearning.load("runs/q-learning/grid-v0-tuned_1/model", gym.make("Compose/Grid-v0", layout="dyna-maze"))
    assert model.q_init == yaml_files.read(config)["arms"]["q-learning"]["params"]["q_init"]


@pytest.mark.parametrize("name", yaml_files.shipped("suites"))
def test_shipped_suites_are_valid(name):
    experiment = experiments.load(name, "suites")
    preflight.check(experiment, runs_of(experiment))
    assert "random" in experiment.arms


def test_the_list_has_the_title_of_every_shipped_file():
    for path in [*yaml_files.shipped("suites").values(), *yaml_files.shipped("experiments").values()]:
        described = yaml_files.read(path)
        assert yaml_files.title_of(path) == described["title"]
        assert yaml_files.algos_of(path) == {arm["algo"] for arm in described["arms"].values()}


def test_the_list_says_what_is_neural(command, capsys):
    assert command("list") == 0
    printed = capsys.readouterr().out
    neural = {name for name in ALGORITHMS if re.search(rf"^ +{name} +neural", printed, re.MULTILINE)}
    classes = {name: resolve(name) for name in ALGORITHMS}
    assert neural == {name for name, cls in classes.items() if "MlpPolicy" in getattr(cls, "policy_aliases", ())}
    assert "deep-goals-v1" in printed.partition("Suites with neural agents")[2]
