"""A config takes any wrapper that can be imported."""

from pathlib import Path

import pytest

from baselines import zoo
from baselines.zoo.config import experiments
from baselines.zoo.run import execution, provenance
from baselines.zoo.run.runs import runs_of

pytestmark = pytest.mark.usefixtures("no_figures", "command")

MINE = """
import gymnasium as gym


class Direction(gym.ObservationWrapper):
    def __init__(self, env, offset):
        super().__init__(env)
        self.observation_space, self.offset = gym.spaces.Discrete(4, start=offset), offset

    def observation(self, observation):
        return observation["direction"] + self.offset
"""
SUITE = """
protocol: fair-suite
seeds: 1
settings:
  problems:
    key:
      env: {id: Compose/MiniGrid-v0, kwargs: {obs_type: dict, levels: ["{seed}"]}, wrappers: [WRAPPERS]}
      steps: 300
arms: {random: {algo: random}}
"""


def suite_with(wrappers):
    Path("looks.py").write_text(MINE)
    Path("suite.yaml").write_text(SUITE.replace("WRAPPERS", wrappers))
    return "suite.yaml"


def test_a_suite_takes_minigrids_wrappers():
    shapes = []

    def look(env, seed, total_steps):
        shapes.append(env.reset()[0].shape)

    path = suite_with("minigrid.wrappers.FullyObsWrapper, minigrid.wrappers.ImgObsWrapper")
    run = runs_of(experiments.load(path))["random"].model_copy(update={"algo": "test:look", "given": look})
    result = execution.execute(run, 77)
    assert shapes == [(5, 5, 3)] and result.metrics["regret"] == 300
    assert "minigrid" in provenance.libraries_of(run) and not any(".npz" in name for name in result.inputs.files)


def test_a_users_own_wrapper_runs_and_is_part_of_the_runs_code():
    path = suite_with("{name: looks.Direction, kwargs: {offset: 2}}")
    before = provenance.code_digest(runs_of(experiments.load(path))["random"])
    assert zoo.reproduce(path, jobs=1).query("metric == 'steps'")["value"].item() == 300
    Path("looks.py").write_text(MINE + "# edited")
    assert provenance.code_digest(runs_of(experiments.load(path))["random"]) != before


def test_an_experiment_can_tabulate_its_env():
    Path("lake.yaml").write_text(
        "env: {id: FrozenLake, kwargs: {is_slippery: false}, wrappers: [tabulate]}\n"
        "settings: {steps: 2000}\narms: {planner: {algo: prioritized-sweeping}}"
    )
    assert execution.execute(runs_of(experiments.load("lake.yaml"))["planner"], 0).metrics["return"] == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [("MacroAction", "Did you mean 'MacroActions'"), ("os.system", "subclass of Wrapper"), ("looks.No", "no class")],
)
def test_a_name_that_is_no_wrapper_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        zoo.reproduce(suite_with(name), jobs=1)
