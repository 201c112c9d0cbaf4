name: cql-composite-tuned
protocol: composite
env:
  id: Compose/Room-v0
  kwargs:
    max_episode_steps: 10000
settings:
  trials: 10000
minutes_per_run: 0.01
arms:
  cq-l-plus:
    algo: cq-l-plus
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -1
metrics:
- steps
- regret
- decomposed
- optimal_starts
tuning:
  metric: steps
  best: 127876.6
  trials: 40
  seeds: 5
