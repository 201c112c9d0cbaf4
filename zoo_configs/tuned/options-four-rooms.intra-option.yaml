name: options-four-rooms-tuned
protocol: episodes
env:
  id: Compose/FourRooms-v0
  kwargs:
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  intra-option:
    algo: intra-option
    params:
      repeat: 1
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -30
    wrappers:
    - name: OptionActions
      kwargs:
        options: hallways
metrics:
- regret
- early_steps
- optimal
tuning:
  metric: regret
  best: 4993.145960978746
  trials: 40
  seeds: 12
