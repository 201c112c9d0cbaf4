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
      learning_rate: 1.0
      epsilon: 0.003
      gamma: 1.0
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
  best: 5910.354166666667
  trials: 40
  seeds: 48
