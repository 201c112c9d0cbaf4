name: cql-elemental-tuned
protocol: composite
env:
  id: Compose/Room-v0
  kwargs:
    tasks:
    - A
    - B
    - C
    max_episode_steps: 10000
settings:
  trials: 3000
minutes_per_run: 0.002
arms:
  one-for-one-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: 0.5
    note: ε-greedy Q-learning
metrics:
- steps
- decomposed
- optimal_starts
tuning:
  metric: steps
  best: 22262.6
  trials: 40
  seeds: 5
