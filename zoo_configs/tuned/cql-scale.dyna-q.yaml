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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.03
      q_init: 1
      planning_steps: 50
    env_kwargs:
      obs_type: index
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 437936.6
  trials: 20
  seeds: 5
