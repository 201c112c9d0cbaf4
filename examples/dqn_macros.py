"""Stock DQN with macros, which it takes for ordinary actions. An argument replaces the number of steps."""

import sys

import gymnasium as gym
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy

import compose_envs

env = gym.make("Compose/GridMacro-v0", max_episode_steps=200)
model = DQN(
    "MlpPolicy", env, gamma=0.95, learning_rate=1e-3, target_update_interval=250, exploration_fraction=0.3, seed=0
)
model.learn(int(sys.argv[1]) if sys.argv[1:] else 40_000)

mean, _ = evaluate_policy(model, model.get_env(), n_eval_episodes=100)
optimum = compose_envs.solve(env, horizon=env.spec.max_episode_steps).start_value
print(f"Mean return {mean:.2f}, against an exact optimum of {optimum:.2f}")
