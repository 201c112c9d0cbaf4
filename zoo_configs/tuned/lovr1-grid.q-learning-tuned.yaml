name: lovr1-grid-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0
    max_episode_steps: 100000
settings:
  tasks: 10
minutes_per_run: 0.02
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.2
      q_init: -30
    note: tuned for total_regret
metrics:
- total_regret
tuning:
  metric: total_regret
  best: 1208660.2
  trials: 40
  seeds: 5
