name: macro-v1-tuned
protocol: suite
settings:
  problems:
    grid:
      env: Compose/Grid-v0
      steps: 20000
    slip:
      env: Compose/GridSlip-v0
      steps: 40000
    motifs:
      env:
        id: Compose/Grid-v0
        kwargs:
          layout: motifs:25x25:0
      steps: 80000
arms:
  hmac-plus:
    algo: hmac-plus
    params:
      gamma: 1
      learning_rate: 0.3
      epsilon: 0.01
      q_init: -20
      replays: 4
tuning:
  metric: regret
  best: 14112.500959001345
  trials: 40
  seeds: 5
