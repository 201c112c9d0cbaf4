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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: 1
      planning_steps: 50
    env_kwargs:
      obs_type: index
metrics:
- steps
- decomposed
- optimal_starts
tuning:
  metric: steps
  best: 19913.0
  trials: 40
  seeds: 5
