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
  q-learning-tuned:
    algo: q-learning
    params:
      learning_rate: 0.2
      epsilon: 0.2
      gamma: 0.95
      q_init: -20
metrics:
- total_regret
- train_regret
- eval_regret
- phase_one_steps
- landmarks
tuning:
  metric: total_regret
  best: 2151782.0
  trials: 40
  seeds: 2
