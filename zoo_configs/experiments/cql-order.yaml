title: "CQ-L: the order of training"
summary: >-
  This counts the steps until the six tasks of Room-v0 are solved. The mixed arms draw from all six from the start. The
  other arms first spend 18,000 steps on the elemental tasks, on the composite ones, or on each task in turn. They then
  draw from all six too. Every arm is tuned for its own order, with the same budget.
protocol: mastery
env: Compose/Room-v0
settings: {budget: 1e6}
seeds: 100
minutes_per_run: 0.005
arms:
  cq-l-mixed: {algo: cq-l, tuned: cql-order.cq-l-mixed}
  cq-l-elemental-first:
    algo: cq-l
    tuned: cql-order.cq-l-elemental-first
    settings: &elemental {phases: [{tasks: [A, B, C], steps: 18000}]}
  cq-l-composite-first:
    algo: cq-l
    tuned: cql-order.cq-l-composite-first
    settings: &composite {phases: [{tasks: [A > C, B > C, A > B > C], steps: 18000}]}
  cq-l-in-turn:
    algo: cq-l
    tuned: cql-order.cq-l-in-turn
    settings: &in-turn
      phases:
        - {tasks: [A], steps: 3000}
        - {tasks: [B], steps: 3000}
        - {tasks: [C], steps: 3000}
        - {tasks: [A > C], steps: 3000}
        - {tasks: [B > C], steps: 3000}
        - {tasks: [A > B > C], steps: 3000}
  one-for-one-mixed: {algo: q-learning, tuned: cql-order.one-for-one-mixed}
  one-for-one-elemental-first: {algo: q-learning, tuned: cql-order.one-for-one-elemental-first, settings: *elemental}
  one-for-one-composite-first: {algo: q-learning, tuned: cql-order.one-for-one-composite-first, settings: *composite}
  one-for-one-in-turn: {algo: q-learning, tuned: cql-order.one-for-one-in-turn, settings: *in-turn}
metrics: [steps_to_solve, solved]
claims:
  - text: CQ-L needs fewer steps with the elemental tasks first than with the composite ones first
    note: our test of Section 8
    checks:
      - {metric: steps_to_solve, arm: cq-l-elemental-first, against: cq-l-composite-first, above: 1}
  - text: CQ-L needs fewer steps with the elemental tasks first than with all tasks mixed from the start
    note: our test of Section 8
    checks:
      - {metric: steps_to_solve, arm: cq-l-elemental-first, against: cq-l-mixed, above: 1}
  - text: CQ-L needs fewer steps with each task in turn than with all tasks mixed from the start
    note: our test of Section 8
    checks:
      - {metric: steps_to_solve, arm: cq-l-in-turn, against: cq-l-mixed, above: 1}
  - text: With the elemental tasks first, CQ-L needs fewer steps than one-for-one
    variant: in the same order
    note: our test of Section 8
    checks:
      - {metric: steps_to_solve, arm: cq-l-elemental-first, against: one-for-one-elemental-first, above: 1}
  - text: With the elemental tasks first, CQ-L needs fewer steps than one-for-one
    variant: in its own best order
    checks:
      - metric: steps_to_solve
        arm: cq-l-elemental-first
        against: [one-for-one-mixed, one-for-one-elemental-first, one-for-one-composite-first, one-for-one-in-turn]
        above: 1
figures:
  - {kind: seeds, title: "Steps to solve, seed by seed", of: [steps_to_solve], log: true}
