name: lovr1-grid-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0.15
    max_episode_steps: 100000
settings:
  tasks: 10
minutes_per_run: 0.02
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      learning_rate: 0.5
      epsilon: 0.2
      gamma: 0.99
      q_init: -60
    env_kwargs:
      max_episode_steps: 3000
metrics:
- total_regret
- train_regret
- eval_regret
- phase_one_steps
- landmarks
tuning:
  metric: total_regret
  best: 492055.9675922019
  trials: 40
  seeds: 1
