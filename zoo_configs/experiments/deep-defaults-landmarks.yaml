title: Landmarks, with default arguments
summary: >-
  The map is a 19×19 maze.
  Our agent has no arguments at all, and learns on one env. The flat learner has the same settings, and its extras too.
protocol: train
env:
  id: Compose/GoalMaze-v0
  kwargs: {layout: "maze:19x19:{seed}", max_episode_steps: 200}
settings: {steps: 150000, tests: 100}
seeds: 5
minutes_per_run: 0.6
arms:
  lovr-dqn: {algo: lovr-dqn}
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
      learning_rate: 0.002
      buffer_size: 200000
      target_update_interval: 64
      tau: 0.2
      gamma: 0.95
      n_steps: 4
      trace_decay: 0.75
      hindsight: 0.3
metrics: [regret, return]
claims:
  - text: With its defaults, lovr-dqn has less regret than the flat learner
    checks: [{metric: regret, arm: lovr-dqn, against: smdp-dqn, above: 1}]
figures:
  - {kind: curves, title: Cumulative regret, of: [regret]}
