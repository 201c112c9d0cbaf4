name: lovr-unseen-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0.15
    max_episode_steps: 100000
settings:
  tasks: 10
seeds: 30
minutes_per_run: 0.006
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.003
      q_init: -20
    note: tuned for total_regret
metrics:
- total_regret
tuning:
  metric: total_regret
  best: 483883.67740971234
  trials: 40
  seeds: 5
