name: hmac-grid-slip-tuned
protocol: episodes
env:
  id: Compose/GridSlip-v0
  kwargs:
    max_episode_steps: 20000
minutes_per_run: 0.002
arms:
  ez-greedy:
    algo: ez-greedy
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -20
metrics:
- regret
- greedy_steps_100
- greedy_steps_final
- macros
- decisions_final
- optimal
tuning:
  metric: regret
  best: 9717.478993684526
  trials: 40
  seeds: 16
