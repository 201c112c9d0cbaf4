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
seeds: 30
minutes_per_run: 0.006
arms:
  q-learning-tuned-train:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: -5
    note: tuned for train_regret
metrics:
- train_regret
tuning:
  metric: train_regret
  best: 54448.0
  trials: 40
  seeds: 2
