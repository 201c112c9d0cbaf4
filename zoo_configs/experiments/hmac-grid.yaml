title: "HMAC: the grid"
summary: >-
  The agent walks from one start to one goal on the 15×15 grid of the thesis's Chapter 2. It trains for 1,000 episodes,
  with a greedy test after every 50. The first four arms have the parameters of the thesis's Appendix A.1.2. The arms
  after q-learning-fast are tuned, each with the same budget. The exception is hmac-plus-no-macros, which has the
  parameters of hmac-plus.
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {max_episode_steps: 20000}}
seeds: 100
minutes_per_run: 0.002
arms:
  q-learning: {algo: q-learning, params: &thesis {learning_rate: 0.1, gamma: 0.95, epsilon: 0.1, q_init: [-20, -19]}}
  hmac-literal: {algo: hmac, params: {<<: *thesis, variant: literal}, note: follows the thesis's pseudo-code}
  hmac: {algo: hmac, params: *thesis}
  hmac-intra: {algo: hmac, params: {<<: *thesis, variant: intra}}
  q-learning-fast: {algo: q-learning, params: {<<: *thesis, gamma: 1, learning_rate: 1}, note: "has no discount, and a learning rate of 1"}
  q-learning-tuned: {algo: q-learning, tuned: hmac-grid.q-learning-tuned}
  ez-greedy: {algo: ez-greedy, tuned: hmac-grid.ez-greedy}
  action-repeat: {algo: action-repeat, tuned: hmac-grid.action-repeat}
  dyna-q: {algo: dyna-q, tuned: hmac-grid.dyna-q}
  hmac-plus: {algo: hmac-plus, tuned: hmac-grid.hmac-plus}
  hmac-plus-no-macros: {algo: hmac-plus, tuned: hmac-grid.hmac-plus, params: {capacity: 0}, note: is HMAC+ with its replay but without macros}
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
  - text: HMAC ends with an optimal policy, in at least 70% of seeds
    variant: as printed
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac-literal, above: 0.7, published: optimal}
  - text: HMAC ends with an optimal policy, in at least 70% of seeds
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: optimal, arm: hmac, above: 0.7, published: optimal}
  - text: HMAC ends with a single macro that goes all the way from the start to the goal
    variant: as printed
    source: Chapter 2
    checks:
      - {metric: decisions_final, arm: hmac-literal, below: 1.1, published: "1"}
  - text: HMAC ends with a single macro that goes all the way from the start to the goal
    variant: corrected
    source: Chapter 2
    checks:
      - {metric: decisions_final, arm: hmac, below: 1.1, published: "1"}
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
  - text: HMAC+ ends with an optimal policy as often as Dyna-Q does
    checks:
      - {metric: optimal, arm: dyna-q, against: hmac-plus, above: 1}
figures:
  - kind: curves
    title: "Chapter 2, Figure 1: training and greedy tests"
    of: [train_steps, test_steps]
    arms: [q-learning, hmac-literal, hmac, hmac-intra, q-learning-tuned, hmac-plus]
    log: true
  - {kind: means, title: Regret, of: [regret], log: true}
  - {kind: decision-points, title: "Figure A.1: where the greedy policy decides", arms: [hmac, hmac-intra]}
  - {kind: macro-tree, title: "A.1.3: a macro's tree", arms: [hmac]}
highlight:
  title: HMAC
  caption: "Denis 2019, Chapter 2, Figure 1: a grid"
  curve: train_steps
  log: true
  arms: {q-learning: the thesis's baseline, hmac-literal: HMAC as printed, hmac: HMAC corrected, dyna-q: tuned Dyna-Q}
  numbers:
    Macros that corrected HMAC learns: {metric: macros, arm: hmac, published: "29.8"}
    Decisions on its final path: {metric: decisions_final, arm: hmac, published: "1"}
  sentence: >-
    As printed, and where no move slips, it has {printed} regret than the thesis's baseline; with our corrections it has
    {corrected}, and {flat} than the best tuned flat agent.
  blanks:
    printed: {metric: regret, arm: hmac-literal, against: q-learning}
    corrected: {metric: regret, arm: hmac, against: q-learning}
    flat: {metric: regret, arm: hmac, against: [q-learning-fast, q-learning-tuned, ez-greedy, dyna-q]}
