name: lovr1-grid-slip-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    slip: 0.15
    max_episode_steps: 100000
settings:
  tasks: 10
minutes_per_run: 0.02
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -30
    note: tuned for total_regret
metrics:
- total_regret
tuning:
  metric: total_regret
  best: 576428.1126003761
  trials: 40
  seeds: 5
