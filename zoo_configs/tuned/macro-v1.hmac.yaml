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
  hmac:
    algo: hmac
    params:
      capacity: 256
      gamma: 1
      learning_rate: 1.0
      epsilon: 0.1
      q_init: -60
tuning:
  metric: regret
  best: 63046.18108354849
  trials: 40
  seeds: 5
