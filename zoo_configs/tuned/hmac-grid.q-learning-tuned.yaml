name: hmac-grid-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    max_episode_steps: 20000
minutes_per_run: 0.002
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.01
      q_init: -60
metrics:
- regret
- greedy_steps_100
- greedy_steps_final
- macros
- decisions_final
- optimal
tuning:
  metric: regret
  best: 6061.8125
  trials: 40
  seeds: 16
