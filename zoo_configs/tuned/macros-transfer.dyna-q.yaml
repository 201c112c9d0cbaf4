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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -20
      planning_steps: 50
metrics:
- train_regret
- macros
tuning:
  metric: train_regret
  best: 9263.4
  trials: 40
  seeds: 5
