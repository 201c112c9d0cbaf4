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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -5
      planning_steps: 50
metrics:
- regret
- optimal
- macros
- decisions_final
tuning:
  metric: regret
  best: 1105.5625
  trials: 40
  seeds: 16
