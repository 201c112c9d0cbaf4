name: macros-motifs-tuned
protocol: episodes
env:
  id: Compose/Grid-v0
  kwargs:
    layout: motifs:19x19:{seed}
    max_episode_steps: 20000
settings:
  decision_cost: 1
seeds: 30
minutes_per_run: 0.002
arms:
  hmac-plus:
    algo: hmac-plus
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.0
      q_init: -60
      replays: 2
metrics:
- regret
- cost
- decisions_final
- optimal
tuning:
  metric: regret
  best: 1450.8333333333333
  trials: 40
  seeds: 6
