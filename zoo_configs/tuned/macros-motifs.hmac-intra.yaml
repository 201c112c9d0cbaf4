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
  hmac-intra:
    algo: hmac
    params:
      variant: intra
      gamma: 1
      learning_rate: 0.5
      epsilon: 0.0
      q_init: -60
metrics:
- regret
- cost
- decisions_final
- optimal
tuning:
  metric: regret
  best: 8654.0
  trials: 40
  seeds: 6
