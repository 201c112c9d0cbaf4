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
  lovr-plus:
    algo: lovr-plus
    params:
      learning_rate: 0.05
      epsilon: 0.003
      gamma: 1.0
      q_init: -60
      kappa: 1.0
    env_kwargs:
      max_episode_steps: 3000
metrics:
- total_regret
- train_regret
- eval_regret
- phase_one_steps
- landmarks
tuning:
  metric: total_regret
  best: 7584.96759220182
  trials: 40
  seeds: 1
