title: HMAC+ on unseen layouts
summary: >-
  Each seed draws a new 15×15 layout of four rooms. The arms are tuned on other layouts, each with the same budget. The
  exception is hmac-plus-no-macros, which has the parameters of hmac-plus.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {layout: "rooms:15x15:{seed}", slip: 0, max_episode_steps: 20000}}
seeds: 100
minutes_per_run: 0.002
arms:
  q-learning-tuned: {algo: q-learning, tuned: hmac-unseen.q-learning-tuned}
  hmac-plus: {algo: hmac-plus, tuned: hmac-unseen.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: hmac-unseen.hmac-plus, params: {capacity: 0}, note: is HMAC+ with its replay but without macros}
  dyna-q: {algo: dyna-q, tuned: hmac-unseen.dyna-q}
metrics: [regret, optimal, macros, decisions_final]
claims:
  - text: HMAC+ has less regret than the strongest rival
    checks:
      - {metric: regret, arm: hmac-plus, against: [q-learning-tuned, dyna-q], above: 1}
  - text: HMAC+ ends with an optimal policy as often as Dyna-Q does
    checks:
      - {metric: optimal, arm: dyna-q, against: hmac-plus, above: 1}
