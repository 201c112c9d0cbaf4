name: cql-tuned-tuned
protocol: mastery
env:
  id: Compose/Room-v0
settings:
  budget: 100000
seeds: 30
minutes_per_run: 0.01
arms:
  one-for-one-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.01
      q_init: -1
metrics:
- steps_to_solve
- solved
tuning:
  metric: steps_to_solve
  best: 40168.666666666664
  trials: 40
  seeds: 12
