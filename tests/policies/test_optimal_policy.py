import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from compose_envs import evaluate, optimal_policy, solve
from compose_envs.wrappers import CompositeTask, RecordRegret

ENVS = {
    **{
        kind: lambda kind=kind: gym.make("Compose/Room-v0", obs_type=kind)
        for kind in ("augmented", "awaited", "index", "factored", "pixels", "goal")
    },
    "wrapper": lambda: CompositeTask(
        gym.make("FrozenLake-v1", is_slippery=False), {"A": {2}, "B": {8}}, ["A > B", "B"]
    ),
    "macros": lambda: gym.make("Compose/GridMacro-v0"),
    "hanoi": lambda: gym.make("Compose/Hanoi-v0"),
}


@pytest.mark.parametrize("name", ENVS)
def test_it_has_no_regret_on_the_envs_own_observations(name):
    env = RecordRegret(ENVS[name]())
    policy = optimal_policy(env)
    for seed in range(20):
        (observation, _), terminated, truncated = env.reset(seed=seed), False, False
        while not (terminated or truncated):
            observation, _, terminated, truncated, _ = env.step(policy(observation))
    evaluate_policy(policy, Monitor(env), n_eval_episodes=5)
    assert env.regrets == pytest.approx([0] * 25, abs=1e-9)


@pytest.mark.parametrize(
    ("env", "gamma"),
    [
        (gym.make("Compose/Room-v0", slip=0.2, tasks=["avoid(C, A & B)"]), 1.0),
        (gym.make("Compose/Room-v0", tasks=["forever(A > B)"]), 0.9),
        (gym.make("FrozenLake8x8-v1").unwrapped, 1.0),
    ],
)
def test_it_earns_the_optimum_with_slip_discount_and_ties(env, gamma):
    assert evaluate(env, optimal_policy(env, gamma), gamma) == pytest.approx(solve(env, gamma).start_value)


def test_it_sees_through_wrappers_that_transform_observations():
    env = gym.wrappers.FlattenObservation(room := gym.make("Compose/Room-v0"))
    policy = optimal_policy(env)
    assert policy.predict(env.reset()[0])[0].shape == ()
    assert evaluate(env, policy) == pytest.approx(solve(room).start_value)
    with pytest.raises(ValueError, match="No state of the env"):
        policy(np.zeros(3))


def test_it_says_so_where_the_observation_hides_too_much():
    env = gym.make("Compose/Room-v0", layout=["CA.S.B"], tasks=["A & B > C", "A & B > B"], obs_type="awaited")
    with pytest.raises(ValueError, match="best actions differ"):
        optimal_policy(env)
