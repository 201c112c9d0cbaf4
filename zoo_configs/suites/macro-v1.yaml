title: One far goal
summary: >-
  There are three grids of rising difficulty, each with one start and one goal. Our agents are tuned for this suite,
  each with the same budget, on other seeds.
protocol: fair-suite
settings:
  problems:
    grid: {env: Compose/Grid-v0, steps: 20000}
    slip: {env: Compose/GridSlip-v0, steps: 40000}
    motifs: {env: {id: Compose/Grid-v0, kwargs: {layout: "motifs:25x25:0"}}, steps: 80000}
arms:
  q-learning: {algo: q-learning, tuned: macro-v1.q-learning}
  ez-greedy: {algo: ez-greedy, tuned: macro-v1.ez-greedy, note: explores by repeating an action}
  action-repeat: {algo: action-repeat, tuned: macro-v1.action-repeat, note: has macros that repeat an action}
  intra-option: {algo: intra-option, tuned: macro-v1.intra-option}
  hmac: {algo: hmac, tuned: macro-v1.hmac, params: {capacity: 256}}
  hmac-plus: {algo: hmac-plus, tuned: macro-v1.hmac-plus}
  dyna-q: {algo: dyna-q, tuned: macro-v1.dyna-q}
  prioritized-sweeping: {algo: prioritized-sweeping, tuned: macro-v1.prioritized-sweeping, is_flat_planner: true}
  macro-planner: {algo: macro-planner, tuned: macro-v1.macro-planner}
  random: {algo: random}
metrics: [geometric_regret, regret/grid, regret/slip, regret/motifs]
claims:
  - text: The planner with action words has no more regret than the flat planner
    checks: [{metric: relative_regret, arm: macro-planner, below: 1}]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
