title: "CQ-L: unordered and disjunctive tasks"
summary: >-
  Singh's conjecture, in his room: three elemental tasks, and three whose best order or choice depends on the start.
  The tuned arms use cql-tuned's parameters.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {tasks: [A, B, C, A & B & C, A | B, (A > C) | (B > C)], max_episode_steps: 10000}}
settings: {trials: 20000}
seeds: 30
minutes_per_run: 0.01
arms:
  cq-l: {algo: cq-l}
  cq-l-position: {algo: cq-l, params: {gate_sees_position: true}, note: logits for each cell}
  cq-l-plus: {algo: cq-l-plus, tuned: cql-tuned.cq-l-plus}
  one-for-one-tuned: {algo: q-learning, tuned: cql-tuned.one-for-one-tuned}
  dyna-q: {algo: dyna-q, tuned: cql-tuned.dyna-q, env_kwargs: {obs_type: index}}
metrics: [path_ratio, optimal_starts, steps]
claims:
  - text: CQ-L handles these tasks unchanged (paths within 2% of the shortest)
    variant: corrected
    source: Section 8
    checks:
      - {metric: path_ratio, arm: cq-l, below: 1.02, published: conjectured}
  - text: A gate that sees position handles them
    variant: corrected, with logits for each cell
    source: our test
    checks:
      - {metric: path_ratio, arm: cq-l-position, below: 1.02}
  - text: A gate that sees position handles them
    variant: CQ-L+
    source: our test
    checks:
      - {metric: path_ratio, arm: cq-l-plus, below: 1.02}
figures:
  - {kind: seeds, title: "Greedy path length over the shortest, seed by seed", of: [path_ratio]}
