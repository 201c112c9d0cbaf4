name: hmac-grid-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    max_episode_steps: 20000
minutes_per_run: 0.002
arms:
  action-repeat:
    algo: action-repeat
    params:
      learning_rate: 0.7
      epsilon: 0.0
      gamma: 0.99
      q_init: -15
      repeat: 4
metrics:
- regret
- greedy_steps_100
- greedy_steps_final
- macros
- decisions_final
- optimal
tuning:
  metric: regret
  best: 4077.25
  trials: 40
  seeds: 16
