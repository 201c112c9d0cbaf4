import gc

from baselines import QLearning
from baselines.zoo import experiments, runner


def test_a_run_leaves_no_agent_behind():
    def agents():
        return sum(type(thing) is QLearning for thing in gc.get_objects())

    run = experiments.runs_of(experiments.load("hmac-chain"))["q-learning-tuned"]
    gc.collect()
    before = agents()
    assert runner.execute(run, 0).metrics["optimal"] == 1
    assert agents() == before
