name: lovr1-grid-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0
    max_episode_steps: 100000
settings:
  tasks: 20
minutes_per_run: 0.02
arms:
  q-learning-tuned-train:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: -60
    note: tuned for train_regret
metrics:
- train_regret
tuning:
  metric: train_regret
  best: 61204.5
  trials: 40
  seeds: 2
