name: options-four-rooms-tuned
protocol: episodes
env:
  id: Compose/FourRooms-v0
  kwargs:
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.0
      q_init: -15
metrics:
- regret
- early_steps
- optimal
tuning:
  metric: regret
  best: 8620.062627645413
  trials: 40
  seeds: 12
