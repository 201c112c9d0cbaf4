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
  q-learning:
    algo: q-learning
    params:
      gamma: 1
      learning_rate: 0.7
      epsilon: 0.003
      q_init: -20
tuning:
  metric: regret
  best: 48793.10498598656
  trials: 40
  seeds: 5
