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
  all-goals:
    algo: all-goals
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -60
metrics:
- total_regret
- train_regret
- eval_regret
- phase_one_steps
- landmarks
tuning:
  metric: total_regret
  best: 863168.0
  trials: 40
  seeds: 1
