title: Generalisation to new tasks
summary: >-
  SB3's PPO trains for 300,000 steps in Singh's room, on eight copies of the env and with an entropy bonus. There are 15
  sequences of the goals A, B and C. Each seed draws 11 of them to train on, and holds out the other 4. The tests are
  exact, and cover every start.
protocol: generalisation
env: Compose/Room-v0
settings: {steps: 300000, n_train: 11, n_test: 4}
seeds: 8
minutes_per_run: 1
arms:
  ppo-awaited:
    algo: ppo
    params: &ppo {n_envs: 8, n_steps: 256, batch_size: 256, learning_rate: 1e-3, ent_coef: 0.01}
    env_kwargs: {obs_type: awaited}
    note: sees the goal that comes next
  ppo-numbered: {algo: ppo, params: *ppo, note: sees the task's number and its progress}
metrics: [test_success, train_success, test_regret, train_regret]
claims:
  - text: Told which goal comes next, PPO solves most of the sequences that it was not trained on
    checks:
      - {metric: test_success, arm: ppo-awaited, above: 0.5}
  - text: Told only the task's number, PPO fails on most of the sequences that it was not trained on
    checks:
      - {metric: test_success, arm: ppo-numbered, below: 0.5}
figures:
  - {kind: seeds, title: "Success on held-out tasks and on training tasks, seed by seed", of: [test_success, train_success]}
