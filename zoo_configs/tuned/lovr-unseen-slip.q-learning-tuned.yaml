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
      epsilon: 0.01
      q_init: -20
metrics:
- total_regret
- train_regret
- charged_regret
- landmarks
tuning:
  metric: total_regret
  best: 491306.58449058514
  trials: 40
  seeds: 1
