name: lovr1-grid-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0
    max_episode_steps: 100000
settings:
  test_limit: 1
  tasks: 40
minutes_per_run: 0.02
arms:
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.003
      q_init: -15
      planning_steps: 50
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 22082.8
  trials: 40
  seeds: 5
