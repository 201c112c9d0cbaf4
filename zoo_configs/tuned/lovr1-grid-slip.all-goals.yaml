name: lovr1-grid-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0.15
    max_episode_steps: 100000
settings:
  test_limit: 1
  tasks: 40
minutes_per_run: 0.02
arms:
  all-goals:
    algo: all-goals
    params:
      gamma: 1
      learning_rate: 0.3
      epsilon: 0.003
      q_init: -15
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 84667.36180168422
  trials: 40
  seeds: 5
