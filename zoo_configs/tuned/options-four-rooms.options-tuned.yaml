name: options-four-rooms-tuned
protocol: episodes
env:
  id: Compose/FourRooms-v0
  kwargs:
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  options-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.05
      epsilon: 0.0
      q_init: -60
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
  best: 2414.8959609787466
  trials: 40
  seeds: 12
