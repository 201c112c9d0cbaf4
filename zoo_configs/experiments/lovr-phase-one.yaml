title: "LOVR: how long must Phase I be?"
summary: >-
  Phase I is the walk that learns each landmark's values. The thesis assumes that it leaves them within ε < 1 of the
  exact ones, and calls this assumption A2. It notes that building a model would guarantee A2. This tests both points on
  its 15×15 grid, with 9 landmarks and ε = 0.99. The walk arms are the thesis's own Phase I, with the length in its
  chapter and the length in its appendix. The survey arms build a model. They take the samples that our bound asks for,
  or a share of them. The bound allows a probability of failure of δ = 0.1.
protocol: phase-one
env: {id: Compose/GoalGrid-v0, kwargs: {slip: 0}}
seeds: 40
minutes_per_run: 0.02
arms:
  walk-100k: {algo: lovr, params: {phase_one_steps: 100000}}
  walk-1m: {algo: lovr}
  survey: {algo: lovr, settings: {survey: 1}}
  slip-walk-100k: {algo: lovr, params: {phase_one_steps: 100000}, env_kwargs: &slip {slip: 0.15}}
  slip-walk-1m: {algo: lovr, env_kwargs: *slip}
  slip-survey: {algo: lovr, settings: {survey: 1}, env_kwargs: *slip}
  slip-survey-100th: {algo: lovr, settings: {survey: 0.01}, env_kwargs: *slip}
  slip-survey-500th: {algo: lovr, settings: {survey: 0.002}, env_kwargs: *slip}
metrics: [value_error, meets_a2, phase_one_steps, sample_bound]
claims:
  - text: The thesis's random walk learns landmark values as accurate as it assumes (A2), in at least 90% of seeds
    variant: 100,000 steps
    source: Chapter 3
    checks:
      - {metric: meets_a2, arm: walk-100k, above: 0.9, published: assumed}
      - {metric: meets_a2, arm: slip-walk-100k, above: 0.9, published: assumed}
  - text: The thesis's random walk learns landmark values as accurate as it assumes (A2), in at least 90% of seeds
    variant: 1,000,000 steps
    source: A.2.3
    checks:
      - {metric: meets_a2, arm: walk-1m, above: 0.9, published: assumed}
      - {metric: meets_a2, arm: slip-walk-1m, above: 0.9, published: assumed}
  - text: A model with the samples that our bound asks for gives values that meet A2, in at least 90% of seeds
    source: Chapter 3, with our bound
    checks:
      - {metric: meets_a2, arm: survey, above: 0.9}
      - {metric: meets_a2, arm: slip-survey, above: 0.9}
  - text: Without slip, taking those samples needs at most 2 × states × actions × diameter = 50,400 steps
    note: our test, with Proposition 1's bound on a search
    checks: [{metric: phase_one_steps, arm: survey, below: 50400}]
  - text: With slip, a small share of the samples that our bound asks for meets A2, in at least 90% of seeds
    checks:
      - {metric: meets_a2, arm: slip-survey-100th, above: 0.9}
      - {metric: meets_a2, arm: slip-survey-500th, above: 0.9}
figures:
  - {kind: seeds, title: Each seed's largest error, of: [value_error]}
