title: LOVR+ on unseen layouts
summary: >-
  20 tasks of 1,000 episodes, in a new 15×15 layout of four rooms for each seed. Every arm is tuned, with the same
  budget, on other layouts.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:15x15:{seed}", slip: 0, max_episode_steps: 100000}}
settings: {tasks: 20}
seeds: 30
minutes_per_run: 0.006
arms:
  q-learning-tuned: {algo: q-learning, tuned: lovr-unseen.q-learning-tuned}
  q-learning-tuned-train: {algo: q-learning, tuned: lovr-unseen.q-learning-tuned-train, note: tuned for train_regret}
  lovr-plus: {algo: lovr-plus, tuned: lovr-unseen.lovr-plus, params: {phase_one_steps: 2e5, candidates: 52}}
  all-goals: {algo: all-goals, tuned: lovr-unseen.all-goals}
  dyna-q: {algo: dyna-q, tuned: lovr-unseen.dyna-q}
metrics: [total_regret, train_regret, charged_regret, landmarks]
claims:
  - text: LOVR+ has 30 times less regret than the best-tuned flat learner, and 3 times less in training
    source: our target
    checks:
      - {metric: total_regret, arm: lovr-plus, against: q-learning-tuned, above: 30}
      - {metric: train_regret, arm: lovr-plus, against: q-learning-tuned-train, above: 3}
figures:
  - {kind: means, title: Regret, of: [total_regret, train_regret, charged_regret], log: true}
  - {kind: landmarks, title: The cover that LOVR+ picks}
