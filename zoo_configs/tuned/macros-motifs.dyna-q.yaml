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
  dyna-q:
    algo: dyna-q
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.003
      q_init: -30
      planning_steps: 20
metrics:
- regret
- cost
- decisions_final
- optimal
tuning:
  metric: regret
  best: 1483.5
  trials: 40
  seeds: 6
