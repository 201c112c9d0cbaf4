title: CQ-L with networks, from pixels
summary: >-
  This is the same as cql-networks, but each arm sees the room as an image. A row of pixels below the room shows the
  task and its progress. Both arms have one convolutional layer, and the parameters that were tuned for them in
  cql-networks.
protocol: train
env: {id: Compose/Room-v0, kwargs: {obs_type: pixels, cell_pixels: 1, max_episode_steps: 200}}
settings: {steps: 40000, tests: 100}
seeds: 5
minutes_per_run: 1
arms:
  dqn: {algo: smdp-dqn, tuned: cql-networks.dqn, params: &small {network: {convs: [[16, 2, 1]], features_dim: 128}}}
  cq-dqn-exits: {algo: compositional-dqn, tuned: cql-networks.cq-dqn-exits, params: {<<: *small, revisit_eps: 0, learning_starts: 100}}
metrics: [regret, return]
claims:
  - text: From pixels, CQ-L with networks has less regret than DQN
    variant: modules compete to predict exits
    checks:
      - {metric: regret, arm: cq-dqn-exits, against: dqn, above: 1}
figures:
  - {kind: curves, title: Cumulative regret, of: [regret]}
