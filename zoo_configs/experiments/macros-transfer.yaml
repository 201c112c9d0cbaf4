title: Do macros pay when they are carried to new goals?
summary: >-
  Each seed draws a new 19×19 maze that repeats one tile. The agent has 10 tasks in turn, of 300 episodes each. Every
  arm is tuned on other mazes, with the same budget. The tuning chose initial values with which HMAC makes hardly any
  macros.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {layout: "motifs:19x19:{seed}", max_episode_steps: 20000}}
settings: {tasks: 10, episodes: 300, test_limit: 200}
seeds: 100
minutes_per_run: 0.003
arms:
  q-learning-tuned: {algo: q-learning, tuned: macros-transfer.q-learning-tuned}
  hmac-carried: {algo: hmac, tuned: macros-transfer.hmac-carried, params: &intra {variant: intra, capacity: 256}}
  hmac-fresh: {algo: hmac, tuned: macros-transfer.hmac-fresh, params: *intra, settings: {carry: false}}
  dyna-q: {algo: dyna-q, tuned: macros-transfer.dyna-q}
metrics: [train_regret, macros]
claims:
  - text: HMAC has at least 10% more regret if it starts afresh for each goal than if it keeps its macros
    variant: corrected, and learning inside macros
    checks:
      - {metric: train_regret, arm: hmac-carried, against: hmac-fresh, above: 1.1}
  - text: If it keeps its macros from goal to goal, HMAC has less regret than the strongest rival
    variant: corrected, and learning inside macros
    checks:
      - {metric: train_regret, arm: hmac-carried, against: [q-learning-tuned, dyna-q], above: 1}
figures:
  - {kind: curves, title: Regret over the tasks, of: [lifetime_train_regret]}
