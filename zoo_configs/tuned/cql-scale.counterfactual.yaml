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
  counterfactual:
    algo: counterfactual
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: -60
    note: is told the tasks' structure
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 10373.4
  trials: 20
  seeds: 5
