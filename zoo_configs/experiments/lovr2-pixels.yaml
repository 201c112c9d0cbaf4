title: LOVR2 from pixels
summary: >-
  This is the protocol of the thesis's Table 2, with 25 tasks of 1,000 episodes and 8 landmarks. To fit a CPU, the image
  has 20×20 pixels, the networks have one convolutional layer, and 32 envs share out a task's episodes. There is one
  update for every 32 steps, on a batch of 128. Every arm had the same search over learning rates. Regret counts the
  training episodes. As in the thesis, LOVR2 and UVFA are given the landmarks' exact values at no cost, and DQN is not.
  The contest with DQN is therefore not a fair one. The UVFA that carries its weights is slow to run, and has one seed.
protocol: pixels
env: {id: Compose/PixelRooms-v0, kwargs: {cell_pixels: 1}}
settings: {tasks: 25, episodes: 1000, n_envs: 32}
seeds: 5
minutes_per_run: 6
arms:
  dqn:
    algo: smdp-dqn
    tuned: lovr2-pixels.dqn
    params: &small
      network: {convs: [[16, 4, 4]], features_dim: 64, background: true}
      batch_size: 128
      buffer_size: 25000
      train_freq: 1
      target_update_interval: 1000
      exploration_initial_eps: 0.1
      exploration_final_eps: 0.1
    search: &rates {learning_rate: {choices: [1e-3, 3e-3, 1e-2]}}
  uvfa: {algo: uvfa, tuned: lovr2-pixels.uvfa, params: *small, search: *rates, seeds: 1, note: carries its weights from task to task}
  uvfa-reset:
    {algo: uvfa, tuned: lovr2-pixels.uvfa, params: {<<: *small, carry: false}, note: starts each task with the weights from Phase I}
  lovr2: {algo: lovr-dqn, tuned: lovr2-pixels.lovr2, params: *small, search: *rates}
metrics: [regret, steps, oracle_steps, final_success, final_regret]
claims:
  - text: Over all its tasks, LOVR2 has less regret than DQN and than UVFA
    source: Chapter 3, Table 2
    checks:
      - {metric: regret, arm: lovr2, against: dqn, above: 1, published: "3.91"}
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
