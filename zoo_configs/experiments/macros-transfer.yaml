title: "Where macros pay: carried to new goals"
summary: >-
  10 tasks of 300 episodes, in a new 19×19 maze of one repeated tile for each seed. Every arm is tuned, with the same
  budget, on other mazes. The tuning settles on initial values with which HMAC chains hardly any macros.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {layout: "motifs:19x19:{seed}", max_episode_steps: 20000}}
settings: {tasks: 10, episodes: 300, test_limit: 200}
seeds: 30
minutes_per_run: 0.003
arms:
  q-learning-tuned: {algo: q-learning, tuned: macros-transfer.q-learning-tuned}
  hmac-carried: {algo: hmac, tuned: macros-transfer.hmac-carried, params: &intra {variant: intra, capacity: 256}}
  hmac-fresh: {algo: hmac, tuned: macros-transfer.hmac-fresh, params: *intra, settings: {carry: false}}
  dyna-q: {algo: dyna-q, tuned: macros-transfer.dyna-q}
metrics: [train_regret, macros]
claims:
  - text: Macros carried to new goals have less regret than fresh ones (by 10% or more)
    variant: corrected, and learning inside macros
    source: our test
    checks:
      - {metric: train_regret, arm: hmac-carried, against: hmac-fresh, above: 1.1}
  - text: Macros carried to new goals have less regret than the strongest rival
    variant: corrected, and learning inside macros
    source: our test
    checks:
      - {metric: train_regret, arm: hmac-carried, against: [q-learning-tuned, dyna-q], above: 1}
figures:
  - {kind: curves, title: Regret over the tasks, of: [lifetime_train_regret]}
