name: lovr-unseen-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0
    max_episode_steps: 100000
settings:
  tasks: 20
  test_limit: 1
seeds: 30
minutes_per_run: 0.006
arms:
  all-goals:
    algo: all-goals
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -20
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 14408.8
  trials: 40
  seeds: 5
