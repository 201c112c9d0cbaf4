title: Subgoals, with default arguments
summary: >-
  The maps are 6×6, with five letters and 25 tasks.
  Our agent has no arguments at all, and learns on one env. The flat learner has the same settings, and its extras too.
protocol: train
env:
  id: Compose/Letters-v0
  kwargs: {size: 6, n_letters: 5, n_composite: 20, task_seed: "{seed}"}
settings: {steps: 100000, tests: 100}
seeds: 5
minutes_per_run: 0.6
arms:
  compositional-dqn: {algo: compositional-dqn}
  smdp-dqn:
    algo: smdp-dqn
    params:
      policy: StagePolicy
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
      buffer_size: 50000
      target_update_interval: 250
      gamma: 0.67
      n_steps: 3
      trace_decay: 0.7
      weight_decay: 0.08
      progress_bonus: 1
      novelty_bonus: 0.01
metrics: [regret, return]
claims:
  - text: With its defaults, compositional-dqn has less regret than the flat learner
    checks: [{metric: regret, arm: compositional-dqn, against: smdp-dqn, above: 1}]
figures:
  - {kind: curves, title: Cumulative regret, of: [regret]}
