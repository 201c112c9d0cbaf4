title: LOVR2 from pixels, with landmark values from experience
summary: >-
  The thesis fits its landmark networks to exact values. Here they are fitted to values that are learnt from a random
  walk, whose steps count as regret. There are 3 tasks of 250 episodes, on one env. The networks are those of
  lovr2-pixels, and both agents had the same search over three learning rates. The two lengths of the walk were not
  tuned. LOVR2 is told where each goal is, and during its walk it knows which cell each image shows. DQN is told neither.
protocol: pixels
env: {id: Compose/PixelRooms-v0, kwargs: {cell_pixels: 1}}
settings: {tasks: 3, episodes: 250}
seeds: 12
minutes_per_run: 1.5
arms:
  dqn:
    algo: smdp-dqn
    params: &small
      network: {convs: [[16, 4, 4]], features_dim: 64, background: true}
      learning_rate: 3e-3
      batch_size: 64
      buffer_size: 25000
      train_freq: 4
      target_update_interval: 250
      exploration_initial_eps: 0.1
      exploration_final_eps: 0.1
  exact: {algo: lovr-dqn, params: *small, note: is given the exact values}
  walk-10k: {algo: lovr-dqn, params: {<<: *small, phase_one_steps: 10000}}
  walk-30k: {algo: lovr-dqn, params: {<<: *small, phase_one_steps: 30000}}
metrics: [charged_regret, regret, final_success]
claims:
  - text: Not counting Phase I, learnt landmark values give at most 1.5 times the regret of exact ones
    variant: 30,000 steps
    checks: [{metric: regret, arm: exact, against: walk-30k, below: 1.5}]
  - text: Counting the steps of Phase I, LOVR2 has less regret than DQN
    variant: 10,000 steps
    checks: [{metric: charged_regret, arm: walk-10k, against: dqn, above: 1}]
  - text: Counting the steps of Phase I, LOVR2 has less regret than DQN
    variant: 30,000 steps
    checks: [{metric: charged_regret, arm: walk-30k, against: dqn, above: 1}]
figures:
  - {kind: seeds, title: Regret of each seed, of: [charged_regret, regret], log: true}
  - {kind: landmarks, title: "The landmark networks after a walk of 30,000 steps", arms: [walk-30k]}
