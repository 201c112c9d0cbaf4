name: hmac-chain-tuned
protocol: chain
env:
  id: Compose/Chain-v0
minutes_per_run: 0.001
arms:
  q-learning-tuned:
    algo: q-learning
    params:
      gamma: 0.95
      exploration: boltzmann
      temperature: 48.6
      learning_rate: 0.734
    search:
      temperature:
        low: 0.1
        high: 100.0
        log: true
      learning_rate:
        low: 0.01
        log: true
metrics:
- episodes_to_optimal
- optimal
tuning:
  metric: episodes_to_optimal
  best: 5.2
  trials: 40
  seeds: 10
