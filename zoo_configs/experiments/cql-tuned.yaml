title: CQ-L+ in Singh's room
summary: >-
  This counts the steps until the six tasks of Room-v0 are solved. Every arm but cq-l is tuned, with the same budget.
protocol: mastery
env: Compose/Room-v0
settings: {budget: 1e6}
seeds: 100
minutes_per_run: 0.01
arms:
  one-for-one-tuned: {algo: q-learning, tuned: cql-tuned.one-for-one-tuned}
  cq-l: {algo: cq-l, settings: {budget: 2e6}, note: "is not tuned, and has the rates of Singh's Simulation 2"}
  cq-l-plus: {algo: cq-l-plus, tuned: cql-tuned.cq-l-plus}
  counterfactual: {algo: counterfactual, tuned: cql-tuned.counterfactual, note: is told what the tasks are made of}
  dyna-q: {algo: dyna-q, tuned: cql-tuned.dyna-q, env_kwargs: {obs_type: index}}
metrics: [steps_to_solve, solved]
claims:
  - text: CQ-L+ needs fewer steps than any rival that is not told what the tasks are made of
    checks:
      - {metric: steps_to_solve, arm: cq-l-plus, against: [one-for-one-tuned, dyna-q], above: 1}
  - text: CQ-L+ needs fewer steps than the rival that is told what the tasks are made of
    checks:
      - {metric: steps_to_solve, arm: cq-l-plus, against: counterfactual, above: 1}
figures:
  - {kind: seeds, title: "Steps to solve, seed by seed", of: [steps_to_solve], log: true}
