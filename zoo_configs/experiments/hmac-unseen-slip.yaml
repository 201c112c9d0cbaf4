title: HMAC+ on unseen layouts, with slip
summary: A new 15×15 layout of four rooms for each seed. Every arm is tuned, with the same budget, on other layouts.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {layout: "rooms:15x15:{seed}", slip: 0.15, max_episode_steps: 20000}}
seeds: 30
minutes_per_run: 0.002
arms:
  q-learning-tuned: {algo: q-learning, tuned: hmac-unseen-slip.q-learning-tuned}
  hmac-plus: {algo: hmac-plus, tuned: hmac-unseen-slip.hmac-plus, require: {optimal: 0.95}}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: hmac-unseen-slip.hmac-plus, params: {capacity: 0}, note: its replay alone}
metrics: [regret, optimal, macros, decisions_final]
claims:
  - text: HMAC+ has 1.5 times less regret than the best-tuned flat learner, with 95% of policies within 10%
    source: our target
    checks:
      - {metric: regret, arm: hmac-plus, against: q-learning-tuned, above: 1.5}
      - {metric: optimal, arm: hmac-plus, above: 0.95}
