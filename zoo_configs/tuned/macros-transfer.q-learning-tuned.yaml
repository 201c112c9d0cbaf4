name: macros-transfer-tuned
protocol: lifelong
env:
  id: Compose/GoalGrid-v0
  kwargs:
    layout: motifs:19x19:{seed}
    max_episode_steps: 20000
settings:
  tasks: 10
  episodes: 300
  test_limit: 200
seeds: 30
minutes_per_run: 0.003
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -20
metrics:
- train_regret
- macros
tuning:
  metric: train_regret
  best: 55746.8
  trials: 40
  seeds: 5
