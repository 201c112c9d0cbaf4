"""Stock PPO on three of Singh's tasks. An argument replaces the number of steps."""

import sys

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

import compose_envs

env = gym.make("Compose/Room-v0", tasks=["B", "C", "B > C"], max_episode_steps=100)
model = PPO("MultiInputPolicy", env, learning_rate=2e-3, n_steps=1024, batch_size=128, seed=0)
model.learn(int(sys.argv[1]) if sys.argv[1:] else 50_000)

mean, _ = evaluate_policy(model, model.get_env(), n_eval_episodes=100)
optimum = compose_envs.solve(env, horizon=env.spec.max_episode_steps).start_value
print(f"Mean return {mean:.2f}, against an exact optimum of {optimum:.2f}")
