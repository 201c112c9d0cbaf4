title: "CQ-L: a command that spells out the sequence"
summary: >-
  Singh tells the agent only its task's number. He expects that a command with structure would make tasks easier to
  decompose. A spelled command lists the task's goals in order. An awaited command goes further, and names only the next
  goal. There are 15 sequences of the goals A, B and C. Each seed trains on 11 of them for 300,000 steps, and is tested
  on the other 4. Every arm is tuned for the regret of training, with the same budget.
protocol: generalisation
env: Compose/Room-v0
settings: {steps: 300000, n_train: 11, n_test: 4}
seeds: 30
minutes_per_run: 0.005
arms:
  cq-l-numbered: {algo: cq-l, tuned: cql-command.cq-l-numbered}
  cq-l-spelled: {algo: cq-l-spelled, tuned: cql-command.cq-l-spelled}
  cq-l-awaited: {algo: cq-l, tuned: cql-command.cq-l-awaited, env_kwargs: {obs_type: awaited}}
  q-learning-numbered: {algo: q-learning, tuned: cql-command.q-learning-numbered}
  q-learning-awaited: {algo: q-learning, tuned: cql-command.q-learning-awaited, env_kwargs: {obs_type: awaited}}
metrics: [regret, train_success, test_success]
claims:
  - text: CQ-L has less regret with a command that lists the task's goals than with the task's number
    source: Section 6
    checks:
      - {metric: regret, arm: cq-l-spelled, against: cq-l-numbered, above: 1, published: expected}
  - text: With a command that lists the goals, CQ-L solves most of the sequences that it was not trained on
    checks:
      - {metric: test_success, arm: cq-l-spelled, above: 0.5}
  - text: With a command that lists the goals, CQ-L has no more regret than the agents that are told the next goal
    checks:
      - {metric: regret, arm: cq-l-spelled, against: [cq-l-awaited, q-learning-awaited], above: 1}
figures:
  - {kind: seeds, title: "Regret in training and success on held-out tasks, seed by seed", of: [regret, test_success]}
