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
  action-repeat:
    algo: action-repeat
    params:
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.0
      q_init: -20
      repeat: 4
tuning:
  metric: regret
  best: 44477.445972148314
  trials: 40
  seeds: 2
