name: hmac-grid-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    max_episode_steps: 20000
minutes_per_run: 0.002
arms:
  hmac-plus:
    algo: hmac-plus
    params:
      learning_rate: 0.7
      epsilon: 0.03
      gamma: 0.99
      q_init: -5
      replays: 2
    require:
      optimal: 0.95
metrics:
- regret
- greedy_steps_100
- greedy_steps_final
- macros
- decisions_final
- optimal
tuning:
  metric: regret
  best: 4500.9375
  trials: 40
  seeds: 16
