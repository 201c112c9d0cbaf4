title: LOVR+ on unseen layouts, with slip
summary: >-
  Each seed draws a new 15×15 layout of four rooms. A move slips with probability 0.15. The agent has 20 tasks in turn,
  of 1,000 episodes each. Every arm is tuned on other layouts, with the same budget.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:15x15:{seed}", slip: 0.15, max_episode_steps: 100000}}
settings: {tasks: 20}
seeds: 100
minutes_per_run: 0.006
arms:
  q-learning-tuned: {algo: q-learning, tuned: lovr-unseen-slip.q-learning-tuned, note: is tuned for the regret of training and greedy tests together}
  q-learning-tuned-train: {algo: q-learning, tuned: lovr-unseen-slip.q-learning-tuned-train, note: is tuned for the regret of training alone}
  lovr-plus: {algo: lovr-plus, tuned: lovr-unseen-slip.lovr-plus, params: {phase_one_steps: 2e5, candidates: 52}}
  all-goals: {algo: all-goals, tuned: lovr-unseen-slip.all-goals}
  dyna-q: {algo: dyna-q, tuned: lovr-unseen-slip.dyna-q}
  lovr-plus-short:
    algo: lovr-plus
    tuned: lovr-unseen-slip.lovr-plus-short
    params: {candidates: 52}
    note: has the length of its Phase I tuned too
    search:
      phase_one_steps: {choices: [2e3, 5e3, 1e4, 2e4, 5e4, 1e5]}
      learning_rate: {choices: [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]}
      epsilon: {choices: [0.0, 0.003, 0.01, 0.03]}
      q_init: {choices: [-60, -30, -20, -10, 0]}
      kappa: {choices: [1.0, 1.1, 1.5]}
metrics: [charged_regret, train_regret, landmarks]
claims:
  - text: Counting the steps of Phase I, LOVR+ has less regret than the strongest rival
    checks:
      - {metric: charged_regret, arm: lovr-plus-short, against: [q-learning-tuned-train, all-goals, dyna-q], above: 1}
  - text: Not counting Phase I, LOVR+ has less regret in training than the strongest rival
    checks:
      - {metric: train_regret, arm: lovr-plus, against: [q-learning-tuned-train, all-goals, dyna-q], above: 1}
figures:
  - {kind: means, title: Regret, of: [charged_regret, train_regret], log: true}
  - {kind: landmarks, title: The cover that LOVR+ picks}
