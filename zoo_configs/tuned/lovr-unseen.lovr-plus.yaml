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
  lovr-plus:
    algo: lovr-plus
    params:
      phase_one_steps: 200000
      learning_rate: 0.3
      epsilon: 0.0
      gamma: 1.0
      q_init: -20
      kappa: 1.0
metrics:
- total_regret
- train_regret
- charged_regret
- landmarks
tuning:
  metric: total_regret
  best: 26288.0
  trials: 40
  seeds: 2
