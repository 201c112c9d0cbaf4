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
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.0
      q_init: -20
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
  best: 4179.1875
  trials: 40
  seeds: 16
