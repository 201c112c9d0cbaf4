title: MAXQ on Taxi
summary: >-
  This is Dietterich's (2000) hierarchy on Gymnasium's Taxi in the rain, where a fifth of the moves go astray. The
  passenger never changes destination, though the paper's may. Every arm is undiscounted, explores ε-greedily, and is
  tuned for regret with the same budget. MAXQ is given its hierarchy and its state abstraction, which says what features
  matter to each subtask. The flat learners are given neither.
protocol: train
env: {id: Taxi, kwargs: {is_rainy: true}, wrappers: [{name: TabularEnv}]}
settings: {steps: 150000, tests: 100}
seeds: 30
minutes_per_run: 0.005
arms:
  maxq:
    algo: maxq
    tuned: maxq-taxi.maxq
    note: learns 632 values
    search: &values
      learning_rate: {choices: [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1]}
      q_init: {choices: [-20, -10, -5, 0, 5, 10, 20]}
  maxq-no-abstraction: {algo: maxq, tuned: maxq-taxi.maxq-no-abstraction, params: {abstraction: false}, search: *values, note: "learns 14,000 values"}
  q-learning: {algo: q-learning, tuned: maxq-taxi.q-learning, search: *values, note: "learns 3,000 values"}
  dyna-q: {algo: dyna-q, tuned: maxq-taxi.dyna-q, search: {<<: *values, planning_steps: {choices: [5, 10, 20, 50]}}}
metrics: [regret, return]
claims:
  - text: With state abstraction, MAXQ has at most half the regret of flat Q-learning
    source: Dietterich 2000
    checks: [{metric: regret, arm: maxq, against: q-learning, above: 2, published: much faster}]
  - text: Without state abstraction, MAXQ has at least twice the regret that it has with it
    source: Dietterich 2000
    checks: [{metric: regret, arm: maxq, against: maxq-no-abstraction, above: 2, published: much faster}]
  - text: MAXQ has less regret than the strongest rival
    checks: [{metric: regret, arm: maxq, against: [q-learning, dyna-q], above: 1}]
figures:
  - {kind: curves, title: Regret in training, of: [regret]}
