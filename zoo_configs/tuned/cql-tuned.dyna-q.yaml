name: cql-tuned-tuned
protocol: mastery
env:
  id: Compose/Room-v0
settings:
  budget: 100000
seeds: 30
minutes_per_run: 0.01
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
  best: 7029.416666666667
  trials: 40
  seeds: 12
