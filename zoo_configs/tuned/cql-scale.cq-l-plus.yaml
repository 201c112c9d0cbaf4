name: cql-scale-tuned
protocol: mastery
env:
  id: Compose/RandomRoom-v0
  kwargs:
    layout_seed: '{seed}'
    n_goals: 8
    n_composite: 60
settings:
  budget: 2000000
seeds: 30
minutes_per_run: 0.04
arms:
  cq-l-plus:
    algo: cq-l-plus
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.2
      q_init: -30
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 48204.8
  trials: 20
  seeds: 5
