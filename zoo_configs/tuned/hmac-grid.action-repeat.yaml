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
      learning_rate: 1.0
      epsilon: 0.01
      gamma: 1.0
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
  best: 4255.854166666667
  trials: 40
  seeds: 48
