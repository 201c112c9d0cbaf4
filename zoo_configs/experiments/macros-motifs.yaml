title: "Where macros pay: repeated motifs, and a cost for each decision"
summary: >-
  A new 19×19 maze of one repeated tile for each seed. `cost` adds 1 for each decision to the regret. The arms are
  tuned for regret, with the same budget, on other mazes, but
  hmac-plus-no-macros has the parameters that were tuned for hmac-plus.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {layout: "motifs:19x19:{seed}", max_episode_steps: 20000}}
settings: {decision_cost: 1}
seeds: 30
minutes_per_run: 0.002
arms:
  q-learning-tuned: {algo: q-learning, tuned: macros-motifs.q-learning-tuned}
  hmac-intra: {algo: hmac, tuned: macros-motifs.hmac-intra, params: {variant: intra}}
  action-repeat: {algo: action-repeat, tuned: macros-motifs.action-repeat}
  hmac-plus: {algo: hmac-plus, tuned: macros-motifs.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: macros-motifs.hmac-plus, params: {capacity: 0}, note: its replay alone}
  dyna-q: {algo: dyna-q, tuned: macros-motifs.dyna-q}
metrics: [regret, cost, decisions_final, optimal]
claims:
  - text: Macros lower regret where motifs repeat (by 10% or more)
    variant: HMAC+
    source: our test
    checks:
      - {metric: regret, arm: hmac-plus, against: [hmac-plus-no-macros, q-learning-tuned, dyna-q], above: 1.1}
  - text: Macros lower regret where motifs repeat (by 10% or more)
    variant: corrected, and learning inside macros
    source: our test
    checks:
      - {metric: regret, arm: hmac-intra, against: [q-learning-tuned, dyna-q], above: 1.1}
  - text: Macros lower regret where motifs repeat (by 10% or more)
    variant: repeated actions
    source: our test
    checks:
      - {metric: regret, arm: action-repeat, against: [q-learning-tuned, dyna-q], above: 1.1}
  - text: Macros pay when a decision costs as much as a step
    variant: HMAC+
    source: our test
    checks:
      - {metric: cost, arm: hmac-plus, against: [hmac-plus-no-macros, action-repeat, q-learning-tuned, dyna-q], above: 1.1}
  - text: Macros pay when a decision costs as much as a step
    variant: corrected, and learning inside macros
    source: our test
    checks:
      - {metric: cost, arm: hmac-intra, against: [hmac-plus-no-macros, action-repeat, q-learning-tuned, dyna-q], above: 1.1}
figures:
  - {kind: means, title: "Regret, without and with the cost of decisions", of: [regret, cost], log: true}
