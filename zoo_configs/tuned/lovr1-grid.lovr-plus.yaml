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
  lovr-plus:
    algo: lovr-plus
    params:
      learning_rate: 0.2
      epsilon: 0.0
      gamma: 1.0
      q_init: -5
      kappa: 1.1
metrics:
- total_regret
- train_regret
- eval_regret
- phase_one_steps
- landmarks
tuning:
  metric: total_regret
  best: 6856.0
  trials: 40
  seeds: 2
