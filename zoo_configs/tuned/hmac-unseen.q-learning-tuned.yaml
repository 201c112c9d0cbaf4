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
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: -60
metrics:
- regret
- optimal
- macros
- decisions_final
tuning:
  metric: regret
  best: 5243.625
  trials: 40
  seeds: 16
