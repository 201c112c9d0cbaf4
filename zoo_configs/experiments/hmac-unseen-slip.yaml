title: HMAC+ on unseen layouts, with slip
summary: >-
  Each seed draws a new 15×15 layout of four rooms. A move slips with probability 0.15. The arms are tuned on other
  layouts, each with the same budget. The exception is hmac-plus-no-macros, which has the parameters of hmac-plus.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {layout: "rooms:15x15:{seed}", slip: 0.15, max_episode_steps: 20000}}
seeds: 400
minutes_per_run: 0.002
arms:
  q-learning-tuned: {algo: q-learning, tuned: hmac-unseen-slip.q-learning-tuned}
  hmac-plus: {algo: hmac-plus, tuned: hmac-unseen-slip.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: hmac-unseen-slip.hmac-plus, params: {capacity: 0}, note: is HMAC+ with its replay but without macros}
  dyna-q: {algo: dyna-q, tuned: hmac-unseen-slip.dyna-q}
metrics: [regret, optimal, macros, decisions_final]
claims:
  - text: HMAC+ has less regret than the strongest rival
    checks:
      - {metric: regret, arm: hmac-plus, against: [q-learning-tuned, dyna-q], above: 1}
  - text: HMAC+ ends with a policy that is within 10% of the optimum as often as Dyna-Q does
    checks:
      - {metric: optimal, arm: dyna-q, against: hmac-plus, above: 1}
