name: hmac-unseen-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  hmac-plus:
    algo: hmac-plus
    params:
      gamma: 1
      learning_rate: 0.2
      epsilon: 0.2
      q_init: -20
      replays: 2
metrics:
- regret
- optimal
- macros
- decisions_final
tuning:
  metric: regret
  best: 1208.75
  trials: 40
  seeds: 16
