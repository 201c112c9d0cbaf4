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
  q-learning-tuned-train:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: -60
    note: tuned for training alone
metrics:
- charged_regret
tuning:
  metric: charged_regret
  best: 138215.0
  trials: 40
  seeds: 5
