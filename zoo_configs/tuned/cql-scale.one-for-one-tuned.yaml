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
  one-for-one-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -20
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 1586156.8
  trials: 20
  seeds: 5
