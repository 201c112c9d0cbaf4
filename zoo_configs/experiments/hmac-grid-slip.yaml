title: "HMAC: the grid, with slip"
summary: >-
  The agent walks from one start to one goal on the 15×15 grid of the thesis's Chapter 2. A move slips with probability
  0.15. It trains for 1,000 episodes, with a greedy test after every 50. The first four arms have the parameters of the
  thesis's Appendix A.1.2. The arms after q-learning-fast are tuned, each with the same budget. The exception is
  hmac-plus-no-macros, which has the parameters of hmac-plus.
protocol: episodes
env: {id: Compose/GridSlip-v0, kwargs: {max_episode_steps: 20000}}
seeds: 100
minutes_per_run: 0.002
arms:
  q-learning: {algo: q-learning, params: &thesis {learning_rate: 0.1, gamma: 0.95, epsilon: 0.1, q_init: [-20, -19]}}
  hmac-literal: {algo: hmac, params: {<<: *thesis, variant: literal}, note: follows the thesis's pseudo-code}
  hmac: {algo: hmac, params: *thesis}
  hmac-intra: {algo: hmac, params: {<<: *thesis, variant: intra}}
  q-learning-fast: {algo: q-learning, params: {<<: *thesis, gamma: 1, learning_rate: 0.5}, note: "has no discount, and a learning rate of 0.5"}
  q-learning-tuned: {algo: q-learning, tuned: hmac-grid-slip.q-learning-tuned}
  ez-greedy: {algo: ez-greedy, tuned: hmac-grid-slip.ez-greedy}
  action-repeat: {algo: action-repeat, tuned: hmac-grid-slip.action-repeat}
  dyna-q: {algo: dyna-q, tuned: hmac-grid-slip.dyna-q}
  hmac-plus: {algo: hmac-plus, tuned: hmac-grid-slip.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: hmac-grid-slip.hmac-plus, params: {capacity: 0}, note: is HMAC+ with its replay but without macros}
metrics: [regret, greedy_steps_100, greedy_steps_final, macros, decisions_final, optimal]
claims:
  - text: HMAC learns faster than the thesis's Q-learning, so it has less regret
    variant: as printed
    source: Chapter 2, Figure 1
    checks:
      - {metric: regret, arm: hmac-literal, against: q-learning, above: 1, published: faster}
  - text: HMAC learns faster than the thesis's Q-learning, so it has less regret
    variant: corrected
    source: Chapter 2, Figure 1
    checks:
      - {metric: regret, arm: hmac, against: q-learning, above: 1, published: faster}
  - text: HMAC learns faster than the thesis's Q-learning, so it has less regret
    variant: corrected, and learning inside macros
    source: Chapter 2, Figure 1
    checks:
      - {metric: regret, arm: hmac-intra, against: q-learning, above: 1, published: faster}
  - text: HMAC ends with a policy that is within 10% of the optimum, in at least 70% of seeds
    variant: as printed
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac-literal, above: 0.7, published: optimal}
  - text: HMAC ends with a policy that is within 10% of the optimum, in at least 70% of seeds
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac, above: 0.7, published: optimal}
  - text: HMAC learns about 30 macros, to within a factor of two
    variant: as printed
    source: Chapter 2
    checks:
      - {metric: macros, arm: hmac-literal, above: 14.9, below: 59.6, published: "29.8"}
  - text: HMAC learns about 30 macros, to within a factor of two
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: macros, arm: hmac, above: 14.9, below: 59.6, published: "29.8"}
  - text: HMAC has less regret than the strongest rival
    variant: as printed
    checks:
      - {metric: regret, arm: hmac-literal, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC has less regret than the strongest rival
    variant: corrected
    checks:
      - {metric: regret, arm: hmac, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC has less regret than the strongest rival
    variant: corrected, and learning inside macros
    checks:
      - {metric: regret, arm: hmac-intra, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC+ has less regret than the strongest rival
    checks:
      - {metric: regret, arm: hmac-plus, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC+ ends with a policy that is within 10% of the optimum as often as Dyna-Q does
    checks:
      - {metric: optimal, arm: dyna-q, against: hmac-plus, above: 1}
figures:
  - kind: curves
    title: "Chapter 2, Figure 1: training and greedy tests"
    of: [train_steps, test_steps]
    arms: [q-learning, hmac-literal, hmac, hmac-intra, q-learning-tuned, hmac-plus]
    log: true
  - {kind: means, title: Regret, of: [regret], log: true}
