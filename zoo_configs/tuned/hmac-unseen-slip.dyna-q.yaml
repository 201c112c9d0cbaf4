name: hmac-unseen-slip-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    layout: rooms:15x15:{seed}
    slip: 0.15
    max_episode_steps: 20000
seeds: 30
minutes_per_run: 0.002
arms:
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.3
      epsilon: 0.0
      q_init: -5
      planning_steps: 20
metrics:
- regret
- optimal
- macros
- decisions_final
tuning:
  metric: regret
  best: 3411.0551790689306
  trials: 40
  seeds: 16
