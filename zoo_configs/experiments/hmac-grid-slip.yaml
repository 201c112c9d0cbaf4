title: "HMAC: the grid, with slip"
summary: >-
  Chapter 2's 15×15 grid with slip 0.15, with A.1.2's parameters: 1,000 episodes, and a greedy test every 50. The first
  four arms are the thesis's. The arms after q-learning-fast are tuned, each with the same budget, but
  hmac-plus-no-macros has the parameters that were tuned for hmac-plus.
protocol: episodes
env: {id: Compose/GridSlip-v0, kwargs: {max_episode_steps: 20000}}
minutes_per_run: 0.002
arms:
  q-learning: {algo: q-learning, params: &thesis {learning_rate: 0.1, gamma: 0.95, epsilon: 0.1, q_init: [-20, -19]}}
  hmac-literal: {algo: hmac, params: {<<: *thesis, variant: literal}, note: the pseudo-code}
  hmac: {algo: hmac, params: *thesis}
  hmac-intra: {algo: hmac, params: {<<: *thesis, variant: intra}}
  q-learning-fast: {algo: q-learning, params: {<<: *thesis, gamma: 1, learning_rate: 0.5}, note: "γ = 1, α = 0.5"}
  q-learning-tuned: {algo: q-learning, tuned: hmac-grid-slip.q-learning-tuned}
  ez-greedy: {algo: ez-greedy, tuned: hmac-grid-slip.ez-greedy}
  action-repeat: {algo: action-repeat, tuned: hmac-grid-slip.action-repeat}
  dyna-q: {algo: dyna-q, tuned: hmac-grid-slip.dyna-q}
  hmac-plus: {algo: hmac-plus, tuned: hmac-grid-slip.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: hmac-grid-slip.hmac-plus, params: {capacity: 0}, note: its replay alone}
metrics: [regret, greedy_steps_100, greedy_steps_final, macros, decisions_final, optimal]
claims:
  - text: HMAC learns faster than Q-learning
    variant: as printed
    source: Chapter 2, Figure 1
    checks:
      - {metric: regret, arm: hmac-literal, against: q-learning, above: 1, published: faster}
  - text: HMAC learns faster than Q-learning
    variant: corrected
    source: Chapter 2, Figure 1
    checks:
      - {metric: regret, arm: hmac, against: q-learning, above: 1, published: faster}
  - text: HMAC learns faster than Q-learning
    variant: corrected, and learning inside macros
    source: Chapter 2, Figure 1
    checks:
      - {metric: regret, arm: hmac-intra, against: q-learning, above: 1, published: faster}
  - text: HMAC's final policy is optimal
    variant: as printed
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac-literal, above: 0.7, published: optimal}
  - text: HMAC's final policy is optimal
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac, above: 0.7, published: optimal}
  - text: HMAC learns about 30 macros (within a factor of two)
    variant: as printed
    source: Chapter 2
    checks:
      - {metric: macros, arm: hmac-literal, above: 14.9, below: 59.6, published: "29.8"}
  - text: HMAC learns about 30 macros (within a factor of two)
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: macros, arm: hmac, above: 14.9, below: 59.6, published: "29.8"}
  - text: HMAC has less regret than the strongest rival
    variant: as printed
    source: our test
    checks:
      - {metric: regret, arm: hmac-literal, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC has less regret than the strongest rival
    variant: corrected
    source: our test
    checks:
      - {metric: regret, arm: hmac, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC has less regret than the strongest rival
    variant: corrected, and learning inside macros
    source: our test
    checks:
      - {metric: regret, arm: hmac-intra, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1}
  - text: HMAC+ has 1.5 times less regret than the strongest rival
    source: our target
    checks:
      - {metric: regret, arm: hmac-plus, against: [q-learning-fast, q-learning-tuned, ez-greedy, action-repeat, dyna-q], above: 1.5}
  - text: HMAC+ ends with a policy that is within 10% of the optimum in 95% of seeds
    source: our target
    checks:
      - {metric: optimal, arm: hmac-plus, above: 0.95}
figures:
  - kind: curves
    title: "Chapter 2, Figure 1: training and greedy tests"
    of: [train_steps, test_steps]
    arms: [q-learning, hmac-literal, hmac, hmac-intra, q-learning-tuned, hmac-plus]
    log: true
  - {kind: means, title: Regret, of: [regret], log: true}
