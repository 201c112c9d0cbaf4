title: "CQ-L: tasks with a free order or a choice of goals"
summary: >-
  Singh conjectures that CQ-L can also learn tasks that leave the order of the goals free, or offer a choice of goals.
  This tests that in his room, with three elemental tasks and three such tasks. In those, the best order or choice
  depends on where the agent starts. The tuned arms have their parameters from cql-tuned.
protocol: composite
env: {id: Compose/Room-v0, kwargs: {tasks: [A, B, C, A & B & C, A | B, (A > C) | (B > C)], max_episode_steps: 10000}}
settings: {trials: 20000}
seeds: 100
minutes_per_run: 0.01
arms:
  cq-l: {algo: cq-l}
  cq-l-position: {algo: cq-l, params: {gate_sees_position: true}, note: has a separate gate for each cell}
  cq-l-plus: {algo: cq-l-plus, tuned: cql-tuned.cq-l-plus}
  one-for-one-tuned: {algo: q-learning, tuned: cql-tuned.one-for-one-tuned}
  dyna-q: {algo: dyna-q, tuned: cql-tuned.dyna-q, env_kwargs: {obs_type: index}}
metrics: [path_ratio, optimal_starts, steps]
claims:
  - text: CQ-L, with no change for tasks with a free order or a choice, finds paths within 2% of the shortest
    variant: corrected
    source: Section 8
    checks:
      - {metric: path_ratio, arm: cq-l, below: 1.02, published: conjectured}
  - text: With a gate that sees the agent's position, CQ-L finds paths within 2% of the shortest
    variant: corrected, with logits for each cell
    checks:
      - {metric: path_ratio, arm: cq-l-position, below: 1.02}
  - text: With a gate that sees the agent's position, CQ-L finds paths within 2% of the shortest
    variant: CQ-L+
    checks:
      - {metric: path_ratio, arm: cq-l-plus, below: 1.02}
figures:
  - {kind: seeds, title: "Greedy path length over the shortest, seed by seed", of: [path_ratio]}
