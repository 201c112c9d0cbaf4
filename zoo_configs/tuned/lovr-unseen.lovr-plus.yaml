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
  lovr-plus:
    algo: lovr-plus
    params:
      phase_one_steps: 200000
      candidates: 52
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.003
      q_init: -1
      kappa: 1.1
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 207655.4
  trials: 40
  seeds: 5
