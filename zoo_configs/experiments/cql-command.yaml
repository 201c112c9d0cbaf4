title: "CQ-L: a command that spells out the sequence"
summary: >-
  Singh numbers his tasks, and expects that a structured command would reduce decomposition to parsing. Each seed trains
  on 11 of the 15 sequences of A, B and C for 300,000 steps, and is tested on the other 4. The spelled command lists a
  task's goals. The awaited one is already parsed: it names the next goal. Every arm is tuned for the regret of training,
  with the same budget.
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
  - text: A spelled command makes CQ-L learn its tasks with less regret
    source: Section 6
    checks:
      - {metric: regret, arm: cq-l-spelled, against: cq-l-numbered, above: 1, published: expected}
  - text: With a spelled command, CQ-L solves most held-out sequences
    source: our test
    checks:
      - {metric: test_success, arm: cq-l-spelled, above: 0.5}
  - text: Learning to parse the command costs no more than being told the next goal
    source: our test
    checks:
      - {metric: regret, arm: cq-l-spelled, against: [cq-l-awaited, q-learning-awaited], above: 1}
figures:
  - {kind: seeds, title: "Regret in training and success on held-out tasks, seed by seed", of: [regret, test_success]}
