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
  counterfactual:
    algo: counterfactual
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: 0
    note: is told the tasks' structure
metrics:
- steps
- regret
- decomposed
- optimal_starts
tuning:
  metric: steps
  best: 128000.8
  trials: 40
  seeds: 5
