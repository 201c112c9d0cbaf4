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
  lovr-plus:
    algo: lovr-plus
    params:
      phase_one_steps: 200000
      gamma: 1
      learning_rate: 0.02
      epsilon: 0.003
      q_init: -30
      kappa: 1.0
metrics:
- total_regret
- train_regret
- charged_regret
- landmarks
tuning:
  metric: total_regret
  best: 6264.584490585128
  trials: 40
  seeds: 1
