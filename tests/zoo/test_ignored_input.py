"""The zoo goes by what an arm is, and refuses what it would ignore."""

from pathlib import Path

import gymnasium as gym
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, PPO

from baselines.zoo.config import experiments, yaml_files
from baselines.zoo.config.schema import Experiment
from baselines.zoo.report import colours
from baselines.zoo.report.data import Data
from baselines.zoo.results.folders import Results
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.measuring.records import Result

GRID = "env: Compose/Grid-v0\n"
ARM = "arms: {a: {algo: q-learning}}\n"
SUITE = "protocol: fair-suite\nsettings: {problems: {one: {env: Compose/Grid-v0, steps: 5}}}\n"


@pytest.mark.parametrize(
    ("arms", "expected"),
    [
        ("{random: {algo: random-options}}", None),
        ("{random: {algo: q-learning}, chance: {algo: random}}", "chance"),
        ("{random: {algo: random, params: {epsilon: 0.1}}}", None),
        ("{random: {algo: random, wrappers: [{name: MacroActions}]}}", None),
        ("{q: {algo: q-learning, params: {epsilon: 1}}}", "q"),
    ],
)
def test_the_random_arm_is_the_one_that_acts_at_random(tmp_path, arms, expected):
    results = Results(tmp_path, Experiment(name="e", arms=yaml_files.parse(arms)))
    for arm in results.experiment.arms:
        results.save(arm, 0, Result({"regret": 1}, {}, {}))
    assert Data(results).random_arm == expected


def test_a_line_of_scaling_joins_the_sizes_of_one_arm():
    arms = {f"my {kind} {size}": {"algo": "q-learning"} for kind in ("slow", "fast") for size in (5, 9)}
    arms |= {"big 1": {"algo": "hmac"}, "big 2": {"algo": "lovr"}}
    arms |= {"q layout=a gamma=1": {"algo": "q-learning", "env_kwargs": {"layout": "a"}}}
    lines = list(colours.lines_of(Experiment(name="e", arms=arms)).values())
    assert lines == ["my slow", "my slow", "my fast", "my fast", "big (hmac)", "big (lovr)", "q gamma=1"]


def test_an_algorithm_picks_the_arm_that_runs_it():
    suite = experiments.load("options-v1", "suites")
    assert experiments.arm_with(suite, "random-options") == "random"
    with pytest.raises(ValueError, match="not random"):
        experiments.arm_with(suite, "random")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (GRID + "arms: {a: {algo: hmac, params: {gamma: 1}, sweep: {gamma: [0]}}}", "", "both sets and sweeps"),
        (GRID + "arms: {a: {algo: hmac, is_flat_planner: true}}", "", "has no reference"),
        (GRID + ARM + "figures: [{kind: relative}]", "", "needs the protocol fair-suite"),
        (SUITE + ARM + "figures: [{kind: relative, log: true}]", "", "`log` has no effect"),
        (SUITE + ARM + "metrics: [regret/onne]", "", "Did you mean 'one'"),
        (GRID + ARM + "claims: [{text: t, checks: [{metric: regret, arm: a, against: [], above: 1}]}]", "", "no arm"),
        (GRID + ARM + "protocol: generalisation\nsettings: {train: [A], test: [B], n_test: 2}", "", "n_test is for"),
        (GRID + "protocol: cover\nsettings: {eta: 1}\narms: {a: {algo: lovr, params: {landmarks: 2}}}", "", "itself"),
        (GRID + "arms: {a: {algo: hmac}, b: {algo: lovr}}", "train --config e.yaml", "several arms"),
        ("Compose/Gird-v0: {}\ndefault: {}", "train --algo ppo --env Compose/Grid-v0 --config e.yaml", "Did you mean"),
        ("", "train --algo hmac --env Compose/Grid-v0 -p gamma=1 -p gamma=0", "given twice"),
        (SUITE + ARM, "bench hmac --suite e.yaml --tune --search gama=[1]", "Did you mean 'gamma'"),
        (SUITE + ARM, "bench hmac --suite e.yaml --tune --search gamma=[1] -p gamma=1", "Leave one of them out"),
        (SUITE + ARM, "bench hmac --suite e.yaml --tune --search gamma=[]", "has no values"),
        (
            GRID + "arms: {a: {algo: hmac, search: {gamma: {choices: [1], log: true}}}}",
            "tune --experiment e.yaml --arm a",
            "takes `choices`, or else",
        ),
    ],
)
def test_what_would_be_ignored_is_refused(command, capsys, text, line, message):
    Path("e.yaml").write_text(text)
    assert command(line or "reproduce e.yaml") == 2
    assert message in capsys.readouterr().err
    assert list(Path().iterdir()) == [Path("e.yaml")]


@pytest.mark.parametrize(("algorithm", "params"), [(PPO, {}), (MaskablePPO, {"batch_size": 8}), (A2C, {})])
def test_a_budget_below_one_rollout_teaches_what_a_rollout_of_that_length_does(algorithm, params):
    def weights(n_steps, steps):
        model = algorithm("MlpPolicy", gym.make("Compose/Grid-v0"), n_steps=n_steps, seed=0, **params)
        equal_steps.learn(model, steps)
        return torch.nn.utils.parameters_to_vector(model.policy.parameters())

    rows = 64 if algorithm is PPO else 8
    torch.testing.assert_close(weights(128, rows + 2), weights(rows, rows))
