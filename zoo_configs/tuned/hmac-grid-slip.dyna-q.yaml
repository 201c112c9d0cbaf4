name: hmac-grid-slip-tuned
protocol: episodes
env:
  id: Compose/GridSlip-v0
  kwargs:
    max_episode_steps: 20000
minutes_per_run: 0.002
arms:
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 0.3
      epsilon: 0.0
      q_init: -5
      planning_steps: 50
metrics:
- regret
- greedy_steps_100
- greedy_steps_final
- macros
- decisions_final
- optimal
tuning:
  metric: regret
  best: 2638.791493684974
  trials: 40
  seeds: 16
