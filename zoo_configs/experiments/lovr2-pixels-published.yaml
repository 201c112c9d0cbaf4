title: LOVR2 from pixels, at the published size (needs a GPU)
summary: >-
  The settings are those of the thesis's Appendix A.2.3: 100×100 images, four convolutional layers, and 25 tasks of
  1,000 episodes. On a CPU, one run would take about four days. We have not run it.
protocol: pixels
env: Compose/PixelRooms-v0
settings: {tasks: 25, episodes: 1000}
seeds: 5
minutes_per_run: 6000
arms:
  dqn:
    algo: smdp-dqn
    params: &dqn
      network: {convs: [[64, 8, 4], [128, 6, 3], [256, 4, 1], [512, 3, 1]], features_dim: 512}
      learning_rate: 1e-4
      batch_size: 64
      buffer_size: 25000
      target_update_interval: 1000
      exploration_initial_eps: 0.1
      exploration_final_eps: 0.1
      device: auto
  uvfa: {algo: uvfa, params: &fitted {<<: *dqn, phase_one_epochs: 5000, phase_one_learning_rate: 1e-3}}
  uvfa-reset: {algo: uvfa, params: {<<: *fitted, carry: false}}
  lovr2: {algo: lovr-dqn, params: {<<: *fitted, phase_one_batch_size: 500}}
metrics: [regret, steps, oracle_steps, final_success, final_regret]
claims:
  - text: Over all its tasks, LOVR2 has less regret than DQN and than UVFA
    source: Chapter 3, Table 2
    checks:
      - {metric: regret, arm: lovr2, against: dqn, above: 1, published: "3.91"}
      - {metric: regret, arm: lovr2, against: uvfa, above: 1, published: "3.25"}
      - {metric: regret, arm: lovr2, against: uvfa-reset, above: 1, published: "3.25"}
  - text: Over all its tasks, UVFA has less regret than DQN
    variant: weights carried
    source: Chapter 3, Table 2
    checks:
      - {metric: regret, arm: uvfa, against: dqn, above: 1, published: "1.20"}
  - text: Over all its tasks, UVFA has less regret than DQN
    variant: weights reset
    source: Chapter 3, Table 2
    checks:
      - {metric: regret, arm: uvfa-reset, against: dqn, above: 1, published: "1.20"}
  - text: At the end of a task, DQN reaches the goal in at least 80% of its greedy tests
    source: Chapter 3
    checks:
      - {metric: final_success, arm: dqn, above: 0.8, published: solves each task}
figures:
  - {kind: curves, title: "Chapter 3, Figure 4: lifelong regret, and regret within a task", of: [lifetime_regret, task_regret]}
  - {kind: folds, title: "Chapter 3, Table 2: fold reductions against DQN", of: [regret, steps]}
  - {kind: landmarks, title: "Figures A.6 to A.8: the landmark networks' values and policies", arms: [lovr2]}
