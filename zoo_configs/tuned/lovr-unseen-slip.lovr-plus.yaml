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
  lovr-plus:
    algo: lovr-plus
    params:
      phase_one_steps: 200000
      candidates: 52
      gamma: 1
      learning_rate: 0.1
      epsilon: 0.0
      q_init: 0.5
      kappa: 1.0
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 211418.84713925622
  trials: 40
  seeds: 5
