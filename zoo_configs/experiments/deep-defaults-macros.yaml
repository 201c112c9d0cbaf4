title: Macros, with default arguments
summary: >-
  In this 9×9 maze, each move takes a secret sequence of two or three actions.
  Our agent has no arguments at all, and learns on one env. The flat learner has the same settings, and its extras too.
protocol: train
env:
  id: Compose/Gait-v0
  kwargs: {layout: "maze:9x9:{seed}", word_lengths: [2, 3], gait_seed: "{seed}", max_episode_steps: 2000}
settings: {steps: 60000, tests: 100}
seeds: 5
minutes_per_run: 0.6
arms:
  hmac-dqn: {algo: hmac-dqn}
  smdp-dqn:
    algo: smdp-dqn
    params:
      train_freq: 16
      batch_size: 128
      learning_starts: 1000
      exploration_fraction: 0.02
      exploration_final_eps: 0.005
      revisit_eps: 0.2
      layer_norm: true
      center_inputs: true
      policy_kwargs: {net_arch: [128, 128]}
      recall: 1
      learning_rate: 0.001
      buffer_size: 100000
      target_update_interval: 250
      gamma: 0.9
      n_steps: 3
metrics: [regret, return]
claims:
  - text: With its defaults, hmac-dqn has less regret than the flat learner
    checks: [{metric: regret, arm: hmac-dqn, against: smdp-dqn, above: 1}]
figures:
  - {kind: curves, title: Cumulative regret, of: [regret]}
