title: "LOVR1: a lifetime of goals"
summary: >-
  The agent has 100 tasks in turn on the 15×15 grid of the thesis's Chapter 3, each with its own start and goal. A task
  lasts 1,000 episodes, and a greedy test follows each episode. The first seven arms have the parameters of Appendix
  A.2.3. The thesis counts total_regret, which includes the tests and leaves out Phase I, the walk that learns the
  landmarks. Most of a flat learner's total_regret comes from tests that go round in circles until they are cut off. Our
  own comparisons therefore use charged_regret, which is the regret of training plus the steps of Phase I.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {slip: 0, max_episode_steps: 100000}}
seeds: 10
minutes_per_run: 0.02
arms:
  q-learning: {algo: q-learning, params: &thesis {learning_rate: 0.1, gamma: 1, epsilon: 0.1, ties: first, q_init: -29}}
  lovr1-9:
    algo: lovr
    params: &nine
      <<: *thesis
      option_init: -27
      landmarks: [[2, 2], [2, 7], [2, 12],
                  [7, 2], [7, 7], [7, 12],
                  [12, 2], [12, 7], [12, 12]]
  options-9: {algo: lovr, params: {<<: *nine, variant: options}}
  lovr1-25:
    algo: lovr
    params: &many
      <<: *nine
      landmarks: [[1, 1], [1, 4], [1, 7], [1, 10], [1, 13],
                  [4, 1], [4, 4], [4, 7], [4, 10], [4, 13],
                  [7, 1], [7, 4], [7, 7], [7, 10], [7, 13],
                  [10, 1], [10, 4], [10, 7], [10, 10], [10, 13],
                  [13, 1], [13, 4], [13, 7], [13, 10], [13, 13]]
  options-25: {algo: lovr, params: {<<: *many, variant: options}}
  lovr1-225: {algo: lovr, params: {<<: *nine, landmarks: all}}
  options-225: {algo: lovr, params: {<<: *nine, landmarks: all, variant: options}}
  q-learning-zero: {algo: q-learning, params: {<<: *thesis, q_init: 0}, note: starts with values of zero}
  q-learning-fast: {algo: q-learning, params: {<<: *thesis, learning_rate: 1}, note: has a learning rate of 1}
  q-learning-tuned: {algo: q-learning, tuned: lovr1-grid.q-learning-tuned, note: is tuned for the regret of training and greedy tests together}
  q-learning-tuned-train: {algo: q-learning, tuned: lovr1-grid.q-learning-tuned-train, note: is tuned for the regret of training alone}
  all-goals: {algo: all-goals, tuned: lovr1-grid.all-goals}
  lovr-plus: {algo: lovr-plus, tuned: lovr1-grid.lovr-plus}
  lovr-plus-short:
    algo: lovr-plus
    tuned: lovr1-grid.lovr-plus-short
    note: has the length of its Phase I tuned too
    search:
      phase_one_steps: {choices: [2e3, 5e3, 1e4, 2e4, 5e4, 1e5]}
      learning_rate: {choices: [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03]}
      q_init: {choices: [-60, -30, -20, -10, 0]}
      kappa: {choices: [1.0, 1.1, 1.5]}
  dyna-q: {algo: dyna-q, tuned: lovr1-grid.dyna-q}
metrics: [charged_regret, train_regret, eval_regret, total_regret, landmarks]
claims:
  - text: Counting greedy tests but not Phase I, as the thesis does, LOVR has less regret than Q-learning
    variant: LOVR1
    source: Chapter 3, Figure 2
    checks:
      - {metric: total_regret, arm: lovr1-9, against: q-learning, above: 1, published: "10.6"}
      - {metric: total_regret, arm: lovr1-25, against: q-learning, above: 1, published: "24.3"}
      - {metric: total_regret, arm: lovr1-225, against: q-learning, above: 1, published: "1148.3"}
  - text: Counting greedy tests but not Phase I, as the thesis does, LOVR has less regret than Q-learning
    variant: an option for each landmark
    source: Chapter 3, Figure 2
    checks:
      - {metric: total_regret, arm: options-9, against: q-learning, above: 1, published: "4.9"}
      - {metric: total_regret, arm: options-25, against: q-learning, above: 1, published: "5.2"}
      - {metric: total_regret, arm: options-225, against: q-learning, above: 1, published: "159.9"}
  - text: One option, to the landmark nearest the goal, gives less regret than an option for each landmark
    variant: LOVR1
    source: Chapter 3, Table 1
    checks:
      - {metric: total_regret, arm: lovr1-9, against: options-9, above: 1, published: "2.2"}
      - {metric: total_regret, arm: lovr1-25, against: options-25, above: 1, published: "4.7"}
      - {metric: total_regret, arm: lovr1-225, against: options-225, above: 1, published: "7.2"}
  - text: The ratio of Q-learning's regret to LOVR's is within a factor of two of the published ratio
    variant: LOVR1
    source: Chapter 3, Table 1
    checks:
      - {metric: total_regret, arm: lovr1-9, against: q-learning, above: 5.3, below: 21.2, published: "10.6"}
      - {metric: total_regret, arm: lovr1-25, against: q-learning, above: 12.15, below: 48.6, published: "24.3"}
      - {metric: total_regret, arm: lovr1-225, against: q-learning, above: 574.15, below: 2296.6, published: "1148.3"}
  - text: The ratio of Q-learning's regret to LOVR's is within a factor of two of the published ratio
    variant: an option for each landmark
    source: Chapter 3, Table 1
    checks:
      - {metric: total_regret, arm: options-9, against: q-learning, above: 2.45, below: 9.8, published: "4.9"}
      - {metric: total_regret, arm: options-25, against: q-learning, above: 2.6, below: 10.4, published: "5.2"}
      - {metric: total_regret, arm: options-225, against: q-learning, above: 79.95, below: 319.8, published: "159.9"}
  - text: Counting the steps of Phase I, LOVR has less regret than the strongest rival
    variant: LOVR1
    checks:
      - {metric: charged_regret, arm: lovr1-9, against: [q-learning-fast, q-learning-tuned-train, all-goals, dyna-q], above: 1}
      - {metric: charged_regret, arm: lovr1-25, against: [q-learning-fast, q-learning-tuned-train, all-goals, dyna-q], above: 1}
      - {metric: charged_regret, arm: lovr1-225, against: [q-learning-fast, q-learning-tuned-train, all-goals, dyna-q], above: 1}
  - text: Counting the steps of Phase I, LOVR+ has less regret than the strongest rival
    checks:
      - {metric: charged_regret, arm: lovr-plus-short, against: [q-learning-fast, q-learning-tuned-train, all-goals, dyna-q], above: 1}
  - text: Not counting Phase I, LOVR+ has less regret in training than the strongest rival
    checks:
      - {metric: train_regret, arm: lovr-plus, against: [q-learning-fast, q-learning-tuned-train, all-goals, dyna-q], above: 1}
figures:
  - {kind: curves, title: "Chapter 3, Figure 2: lifelong regret", of: [lifetime_regret, lifetime_train_regret], log: true}
  - kind: curves
    title: "Chapter 3, Figure 3: regret in the first task"
    of: [first_task_regret]
    arms: [q-learning, lovr1-9, lovr1-225, q-learning-tuned]
    log: true
  - {kind: folds, title: "Chapter 3, Table 1: fold reductions", of: [total_regret, train_regret]}
  - {kind: means, title: Regret in training with Phase I charged, of: [charged_regret], log: true}
  - {kind: landmarks, title: "Figures A.3 to A.5: landmarks, with their values and policies", arms: [lovr1-9, lovr1-25]}
highlight:
  title: LOVR
  caption: "Denis 2019, Chapter 3, Figure 2: 100 goals"
  curve: lifetime_regret
  log: true
  arms:
    q-learning: the thesis's baseline
    lovr1-9: LOVR, 9 landmarks
    lovr1-25: LOVR, 25 landmarks
    lovr1-225: LOVR, 225 landmarks
    dyna-q: tuned Dyna-Q
  numbers:
    Baseline's regret ÷ LOVR's, 9 landmarks: {metric: total_regret, arm: lovr1-9, against: q-learning, published: "10.6"}
    With 25 landmarks: {metric: total_regret, arm: lovr1-25, against: q-learning, published: "24.3"}
    With 225 landmarks: {metric: total_regret, arm: lovr1-225, against: q-learning, published: "1148"}
  sentence: >-
    With our initial values, it has {thesis} regret than the thesis's baseline; counting its walk to learn 9
    landmarks, and no tests, it has {flat} than the best tuned flat agent.
  blanks:
    thesis: {metric: total_regret, arm: lovr1-9, against: q-learning}
    flat: {metric: charged_regret, arm: lovr1-9, against: [q-learning-fast, q-learning-tuned-train, all-goals, dyna-q]}
