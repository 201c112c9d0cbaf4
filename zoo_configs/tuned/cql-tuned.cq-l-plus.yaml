name: cql-tuned-tuned
protocol: mastery
env:
  id: Compose/Room-v0
settings:
  budget: 100000
seeds: 30
minutes_per_run: 0.01
arms:
  cq-l-plus:
    algo: cq-l-plus
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.2
      q_init: 0.5
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 11264.25
  trials: 40
  seeds: 12
