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
seeds: 30
minutes_per_run: 0.006
arms:
  q-learning-tuned-train:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -20
    note: tuned for train_regret
metrics:
- train_regret
tuning:
  metric: train_regret
  best: 104978.13513477273
  trials: 40
  seeds: 2
