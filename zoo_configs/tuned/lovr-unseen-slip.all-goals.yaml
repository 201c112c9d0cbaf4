name: lovr-unseen-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0.15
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
      learning_rate: 0.5
      epsilon: 0.0
      q_init: -20
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 48090.847139256235
  trials: 40
  seeds: 5
