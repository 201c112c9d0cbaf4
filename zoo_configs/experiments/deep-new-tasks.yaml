title: Tasks that a network has never seen
summary: >-
  Each arm trains on 16 tasks over four letters, for 150,000 steps. It then gets three new sequences,
  one after another, each under a number that it has never seen. A task is learnt when the greedy policy solves it on
  90% of its maps. Both arms have the defaults of CompositionalDQN, on four envs, and the flat one has its extras too.
protocol: generalisation
env: {id: Compose/Letters-v0, kwargs: {size: 7, n_letters: 4, step_reward: 0}}
settings: {steps: 150000, new_task_steps: 30000, n_train: 16, n_test: 3}
seeds: 5
minutes_per_run: 1
arms:
  compositional-dqn: {algo: compositional-dqn, params: {n_envs: 4}}
  smdp-dqn:
    algo: smdp-dqn
    params:
      policy: StagePolicy
      n_envs: 4
      train_freq: 4
      batch_size: 128
      learning_rate: 0.002
      buffer_size: 50000
      learning_starts: 1000
      target_update_interval: 250
      exploration_fraction: 0.02
      exploration_final_eps: 0.005
      revisit_eps: 0.2
      layer_norm: true
      center_inputs: true
      policy_kwargs: {net_arch: [128, 128]}
      gamma: 0.67
      n_steps: 3
      trace_decay: 0.7
      weight_decay: 0.08
      progress_bonus: 1
      novelty_bonus: 0.01
      recall: 1
metrics: [new_task_episodes, new_task_success, train_success, test_success]
claims:
  - text: CQ-L with networks needs fewer episodes for a new task than the flat learner
    checks: [{metric: new_task_episodes, arm: compositional-dqn, against: smdp-dqn, above: 1}]
figures:
  - {kind: seeds, title: Episodes for a new task, of: [new_task_episodes]}
