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
      learning_rate: 1.0
      epsilon: 0.03
      gamma: 1.0
      q_init: -10
      replays: 1
    require:
      optimal: 0.95
metrics:
- regret
- optimal
- macros
- decisions_final
tuning:
  metric: regret
  best: 1909.8125
  trials: 40
  seeds: 16
