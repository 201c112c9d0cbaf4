"""A wrapper that changes only the observation leaves the table as it is."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

from baselines import CounterfactualQLearning
from compose_envs import Landmarks, TabularMDP, diameter, evaluate, optimal_policy, solve
from compose_envs.options import eigenoptions, sample_transitions
from compose_envs.wrappers import CompositeTask, OptionActions, RecordRegret


def corridor():
    return gym.make("Compose/Grid-v0", layout=["S...G"])


class Mirrored(gym.ObservationWrapper):
    def observation(self, observation):
        return 4 - observation


class FromTheEnv(gym.ObservationWrapper):
    def observation(self, observation):
        return self.unwrapped.cell_of(self.unwrapped.state)[1]


class Remembering(gym.ObservationWrapper):
    furthest = 0

    def observation(self, observation):
        self.furthest = max(self.furthest, observation)
        return self.furthest


class Noisy(gym.ObservationWrapper):
    def observation(self, observation):
        return np.random.randint(2**30)


class Clock(gym.ObservationWrapper):
    def observation(self, observation):
        return self.env._elapsed_steps


class Paying(Mirrored):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + 1, *rest


FUNCTIONS = [Mirrored, FromTheEnv, wrappers.FlattenObservation]
MORE_THAN_FUNCTIONS = [Remembering, Noisy, Clock, lambda env: wrappers.FrameStackObservation(env, 2)]


@pytest.mark.parametrize("wrap", FUNCTIONS + MORE_THAN_FUNCTIONS)
def test_the_table_is_the_inner_envs(wrap):
    env = RecordRegret(wrap(corridor()))
    assert TabularMDP.from_env(env) is env.unwrapped.mdp
    assert (solve(env).start_value, evaluate(env, [1] * 5)[0], diameter(env)) == (-4, -4, 4)
    env.reset()
    assert [env.step(action) for action in (1, 3, 1, 1, 1, 1)][-1][4]["regret"] == 2


@pytest.mark.parametrize("wrap", FUNCTIONS)
def test_policies_and_options_take_the_wrappers_observations(wrap):
    env = wrap(corridor())
    assert evaluate(env, optimal_policy(env)) == -4
    durations = []
    for one in (env, corridor()):
        with_options = OptionActions(one, eigenoptions(one, 2))
        durations.append([(with_options.reset(), with_options.step(action))[1][4]["duration"] for action in (4, 5)])
    assert durations[0] == durations[1] and max(durations[0]) > 1


@pytest.mark.parametrize("wrap", MORE_THAN_FUNCTIONS)
def test_a_wrapper_with_no_one_observation_of_a_state_has_no_exact_policy(wrap):
    with pytest.raises(ValueError, match="a state has no one observation"):
        optimal_policy(wrap(corridor()))


def test_a_wrapper_with_a_step_of_its_own_is_refused():
    with pytest.raises(ValueError, match="Paying may change the dynamics"):
        solve(Paying(corridor()))


def test_goals_and_samples_are_in_the_wrappers_numbers():
    env = CompositeTask(Mirrored(corridor()), {"A": {1}}, ["A"], step_reward=-1, success_reward=0)
    assert solve(env).start_value == -3
    assert evaluate(env, CounterfactualQLearning("TablePolicy", env, seed=0).learn(500)) == -3
    assert sample_transitions(Mirrored(corridor()), 10, seed=0)[0, 0] == 4
    with pytest.raises(ValueError, match="may not be the numbers of its states"):
        Landmarks.solve(Mirrored(corridor()), 2)
