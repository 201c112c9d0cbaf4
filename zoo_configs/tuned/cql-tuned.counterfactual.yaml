name: cql-tuned-tuned
protocol: mastery
env:
  id: Compose/Room-v0
settings:
  budget: 100000
seeds: 30
minutes_per_run: 0.01
arms:
  counterfactual:
    algo: counterfactual
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.1
      q_init: -5
    note: is told the tasks' structure
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 4408.25
  trials: 40
  seeds: 12
