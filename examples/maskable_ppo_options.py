"""sb3-contrib's MaskablePPO with the hallway options. An argument replaces the number of steps."""

import sys

import gymnasium as gym
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy

import compose_envs

env = gym.make("Compose/FourRoomsOptions-v0", max_episode_steps=200)
model = MaskablePPO("MlpPolicy", env, learning_rate=2e-3, n_steps=512, seed=0)
model.learn(int(sys.argv[1]) if sys.argv[1:] else 15_000)

mean, _ = evaluate_policy(model, model.get_env(), n_eval_episodes=100)
optimum = compose_envs.solve(env, horizon=env.spec.max_episode_steps).start_value
print(f"Mean return {mean:.2f}, against an exact optimum of {optimum:.2f}")
