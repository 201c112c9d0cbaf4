title: Generalisation to new tasks, with PPO's default settings
summary: >-
  SB3's PPO with its default settings, for 300,000 steps in Singh's room. Each seed draws 11 of the 15 sequences of A, B
  and C to train on, and holds out the other 4. The tests are exact, from every start.
protocol: generalisation
env: Compose/Room-v0
settings: {steps: 300000, n_train: 11, n_test: 4}
seeds: 5
minutes_per_run: 4
arms:
  ppo-awaited: {algo: ppo, env_kwargs: {obs_type: awaited}, note: sees the goal that comes next}
  ppo-numbered: {algo: ppo, note: sees the task's number and its progress}
metrics: [test_success, train_success, test_regret, train_regret]
claims:
  - text: Told what the task is waiting for, PPO solves held-out sequences
    source: our target
    checks:
      - {metric: test_success, arm: ppo-awaited, above: 0.9}
  - text: Told only the task's number, PPO fails on most held-out sequences
    source: our test
    checks:
      - {metric: test_success, arm: ppo-numbered, below: 0.5}
figures:
  - {kind: seeds, title: "Success on held-out tasks and on training tasks, seed by seed", of: [test_success, train_success]}
