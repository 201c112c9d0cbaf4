title: "LOVR2: what more landmarks save, and what they cost"
summary: >-
  LOVR2 has the tasks of lovr2-grid. Each arm adds landmarks, the farthest cell first, until every cell is within η
  steps of one. A smaller η therefore means more landmarks. Phase I is the thesis's random walk. It goes on until the
  landmarks' values are as accurate as the thesis's assumption A2 asks, which is checked against the exact values.
  Nothing is tuned: every arm has the thesis's parameters.
protocol: cover
env: {id: Compose/GoalGrid-v0, kwargs: {slip: 0, max_episode_steps: 100000}}
seeds: 20
minutes_per_run: 0.02
arms:
  eta-14:
    algo: lovr
    params: &thesis {variant: lovr2, learning_rate: 0.1, gamma: 1, epsilon: 0.1, q_init: -29, option_init: -27}
    settings: {eta: 14}
  eta-8: {algo: lovr, params: *thesis, settings: {eta: 8}}
  eta-4: {algo: lovr, params: *thesis, settings: {eta: 4}}
  eta-2: {algo: lovr, params: *thesis, settings: {eta: 2}}
  eta-1: {algo: lovr, params: *thesis, settings: {eta: 1}}
  eta-0: {algo: lovr, params: *thesis, settings: {eta: 0}}
metrics: [train_regret, landmarks, phase_one_steps, phase_one_updates, separate_steps]
claims:
  - text: With a smaller η, and so more landmarks, LOVR2 has less regret in its tasks
    source: Chapter 3, Discussion
    checks:
      - {metric: train_regret, arm: eta-8, against: eta-14, above: 1}
      - {metric: train_regret, arm: eta-4, against: eta-8, above: 1}
      - {metric: train_regret, arm: eta-2, against: eta-4, above: 1}
      - {metric: train_regret, arm: eta-1, against: eta-2, above: 1}
      - {metric: train_regret, arm: eta-0, against: eta-1, above: 1}
  - text: Phase I costs at least twice as much with η = 1 as with η = 8
    variant: in updates
    source: Chapter 3, Discussion
    checks: [{metric: phase_one_updates, arm: eta-8, against: eta-1, above: 2}]
  - text: Phase I costs at least twice as much with η = 1 as with η = 8
    variant: in steps
    source: Chapter 3, Discussion
    checks: [{metric: phase_one_steps, arm: eta-8, against: eta-1, above: 2}]
figures:
  - {kind: means, title: What each η costs, of: [train_regret, phase_one_updates]}
