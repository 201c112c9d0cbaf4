title: Do macros pay in a repetitive maze, or when decisions have a cost?
summary: >-
  Each seed draws a new 19×19 maze that repeats one tile, so the same action sequences are useful in many places. The
  metric cost adds 1 to the regret for each decision. The arms are tuned for regret on other mazes, each with the same
  budget. The exception is hmac-plus-no-macros, which has the parameters of hmac-plus.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {layout: "motifs:19x19:{seed}", max_episode_steps: 20000}}
settings: {decision_cost: 1}
seeds: 100
minutes_per_run: 0.002
arms:
  q-learning-tuned: {algo: q-learning, tuned: macros-motifs.q-learning-tuned}
  hmac-intra: {algo: hmac, tuned: macros-motifs.hmac-intra, params: {variant: intra}}
  action-repeat: {algo: action-repeat, tuned: macros-motifs.action-repeat}
  hmac-plus: {algo: hmac-plus, tuned: macros-motifs.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: macros-motifs.hmac-plus, params: {capacity: 0}, note: is HMAC+ with its replay but without macros}
  dyna-q: {algo: dyna-q, tuned: macros-motifs.dyna-q}
metrics: [regret, cost, decisions_final, optimal]
claims:
  - text: In a repetitive maze, every rival without macros has at least 10% more regret than the agent with them
    variant: HMAC+
    checks:
      - {metric: regret, arm: hmac-plus, against: [hmac-plus-no-macros, q-learning-tuned, dyna-q], above: 1.1}
  - text: In a repetitive maze, every rival without macros has at least 10% more regret than the agent with them
    variant: corrected, and learning inside macros
    checks:
      - {metric: regret, arm: hmac-intra, against: [q-learning-tuned, dyna-q], above: 1.1}
  - text: In a repetitive maze, every rival without macros has at least 10% more regret than the agent with them
    variant: repeated actions
    checks:
      - {metric: regret, arm: action-repeat, against: [q-learning-tuned, dyna-q], above: 1.1}
  - text: When a decision costs as much as a step, every rival pays at least 10% more than HMAC
    variant: HMAC+
    checks:
      - {metric: cost, arm: hmac-plus, against: [hmac-plus-no-macros, action-repeat, q-learning-tuned, dyna-q], above: 1.1}
  - text: When a decision costs as much as a step, every rival pays at least 10% more than HMAC
    variant: corrected, and learning inside macros
    checks:
      - {metric: cost, arm: hmac-intra, against: [hmac-plus-no-macros, action-repeat, q-learning-tuned, dyna-q], above: 1.1}
figures:
  - {kind: means, title: "Regret, without and with the cost of decisions", of: [regret, cost], log: true}
