name: lovr1-grid-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0.15
    max_episode_steps: 100000
settings:
  tasks: 20
minutes_per_run: 0.02
arms:
  q-learning-tuned-train:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -30
    note: tuned for train_regret
metrics:
- train_regret
tuning:
  metric: train_regret
  best: 106562.09268595286
  trials: 40
  seeds: 2
