title: "Where macros pay: carried to new goals"
summary: >-
  10 tasks of 300 episodes, in a new 19×19 maze of one repeated tile for each seed. Every arm is tuned, with the same
  budget, on other mazes.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {layout: "motifs:19x19:{seed}", max_episode_steps: 20000}}
settings: {tasks: 10, episodes: 300, test_limit: 200}
seeds: 30
minutes_per_run: 0.003
arms:
  q-learning-tuned: {algo: q-learning, tuned: macros-transfer.q-learning-tuned}
  hmac-carried: {algo: hmac, tuned: macros-transfer.hmac-carried, params: &intra {variant: intra, capacity: 256}}
  hmac-fresh: {algo: hmac, tuned: macros-transfer.hmac-fresh, params: *intra, settings: {carry: false}}
metrics: [train_regret, macros]
claims:
  - text: Macros carried to new goals lower regret (by 10% or more)
    source: our test
    checks:
      - {metric: train_regret, arm: hmac-carried, against: hmac-fresh, above: 1.1}
      - {metric: train_regret, arm: hmac-carried, against: q-learning-tuned, above: 1.1}
figures:
  - {kind: curves, title: Regret over the tasks, of: [lifetime_train_regret]}
