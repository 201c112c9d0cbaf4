name: options-four-rooms-tuned
protocol: episodes
env:
  id: Compose/FourRooms-v0
  kwargs:
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.1
      epsilon: 0.0
      q_init: -10
      planning_steps: 20
metrics:
- regret
- early_steps
- optimal
tuning:
  metric: regret
  best: 4317.72929431208
  trials: 40
  seeds: 12
