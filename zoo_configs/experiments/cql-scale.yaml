title: CQ-L+ in generated rooms
summary: >-
  Each seed draws a new 10×10 room, with 8 elemental and 60 composite tasks. This counts the steps until all of them are
  solved. Every arm is tuned on other rooms, with the same budget.
protocol: mastery
env: {id: Compose/RandomRoom-v0, kwargs: {layout_seed: "{seed}", n_goals: 8, n_composite: 60}}
settings: {budget: 4e6}
seeds: 100
minutes_per_run: 0.04
arms:
  one-for-one-tuned: {algo: q-learning, tuned: cql-scale.one-for-one-tuned}
  cq-l-plus: {algo: cq-l-plus, tuned: cql-scale.cq-l-plus}
  counterfactual: {algo: counterfactual, tuned: cql-scale.counterfactual, note: is told what the tasks are made of}
  dyna-q: {algo: dyna-q, tuned: cql-scale.dyna-q, env_kwargs: {obs_type: index}}
metrics: [steps_to_solve, solved]
claims:
  - text: CQ-L+ needs fewer steps than any rival that is not told what the tasks are made of
    checks:
      - {metric: steps_to_solve, arm: cq-l-plus, against: [one-for-one-tuned, dyna-q], above: 1}
  - text: CQ-L+ needs fewer steps than the rival that is told what the tasks are made of
    checks:
      - {metric: steps_to_solve, arm: cq-l-plus, against: counterfactual, above: 1}
  - text: CQ-L+ solves all the tasks as often as Dyna-Q does
    checks:
      - {metric: solved, arm: dyna-q, against: cq-l-plus, above: 1}
figures:
  - {kind: seeds, title: "Steps to solve, seed by seed", of: [steps_to_solve], log: true}
