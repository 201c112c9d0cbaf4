name: hmac-chain-tuned
protocol: chain
env:
  id: Compose/Chain-v0
minutes_per_run: 0.001
arms:
  dyna-q:
    algo: dyna-q
    params:
      gamma: 0.95
      q_init: 733.0
      learning_rate: 0.156
    search:
      q_init:
        low: 1.0
        high: 1000.0
        log: true
      learning_rate:
        low: 0.01
        log: true
metrics:
- episodes_to_optimal
- optimal
tuning:
  metric: episodes_to_optimal
  best: 1.4
  trials: 40
  seeds: 10
