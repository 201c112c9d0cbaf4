title: LOVR2 with tables in place of networks
summary: >-
  The thesis runs LOVR2 only with networks. Here it has tables, and the tasks of lovr1-grid. LOVR2 is told where each
  goal is, and no other arm is. The tuned flat arms are those of lovr1-grid, and lovr2-tuned had the same budget for
  tuning. The thesis's Proposition 2 says that LOVR2's best policy loses at most η(1 + κ) steps in an episode. That is 8
  steps with 9 landmarks, and 4 steps with 25.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {slip: 0, max_episode_steps: 100000}}
seeds: 30
minutes_per_run: 0.01
arms:
  q-learning: {algo: q-learning, params: &thesis {learning_rate: 0.1, gamma: 1, epsilon: 0.1, ties: first, q_init: -29}}
  lovr1-9: {algo: lovr, params: &nine {<<: *thesis, option_init: -27}}
  lovr2-9: {algo: lovr, params: {<<: *nine, variant: lovr2}}
  lovr2-25:
    algo: lovr
    params:
      <<: *nine
      variant: lovr2
      landmarks: [[1, 1], [1, 4], [1, 7], [1, 10], [1, 13],
                  [4, 1], [4, 4], [4, 7], [4, 10], [4, 13],
                  [7, 1], [7, 4], [7, 7], [7, 10], [7, 13],
                  [10, 1], [10, 4], [10, 7], [10, 10], [10, 13],
                  [13, 1], [13, 4], [13, 7], [13, 10], [13, 13]]
  lovr2-tuned:
    algo: lovr
    tuned: lovr2-grid.lovr2-tuned
    params: {variant: lovr2, phase_one_learning_rate: null}
    note: plans on a model from Phase I, whose length and number of landmarks are tuned too
    search:
      landmarks: {choices: [4, 9, 25, 64]}
      phase_one_steps: {choices: [1e4, 2e4, 5e4, 1e5]}
      learning_rate: {choices: [0.1, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03]}
      q_init: {choices: [-60, -30, -20, -10, 0]}
  q-learning-tuned-train: {algo: q-learning, tuned: lovr1-grid.q-learning-tuned-train}
  all-goals: {algo: all-goals, tuned: lovr1-grid.all-goals}
  dyna-q: {algo: dyna-q, tuned: lovr1-grid.dyna-q}
metrics: [charged_regret, train_regret, total_regret, worst_final_regret]
claims:
  - text: Counting greedy tests but not Phase I, as the thesis does, LOVR2 has less regret than Q-learning
    source: Chapter 3, on a table
    checks:
      - {metric: total_regret, arm: lovr2-9, against: q-learning, above: 1, published: 3.91 with networks}
      - {metric: total_regret, arm: lovr2-25, against: q-learning, above: 1}
  - text: In its worst task, LOVR2's final path is at most η(1 + κ) steps longer than the shortest
    source: Proposition 2
    checks:
      - {metric: worst_final_regret, arm: lovr2-9, below: 8}
      - {metric: worst_final_regret, arm: lovr2-25, below: 4}
  - text: Counting the steps of Phase I, LOVR2 has less regret than the strongest rival
    checks:
      - {metric: charged_regret, arm: lovr2-tuned, against: [q-learning-tuned-train, all-goals, dyna-q], above: 1}
figures:
  - {kind: curves, title: Lifelong regret, of: [lifetime_regret, lifetime_train_regret], log: true}
  - {kind: means, title: Regret in training with Phase I charged, of: [charged_regret], log: true}
