title: Does pruning remove optimal actions?
summary: >-
  The thesis's Chapter 4 proposes to prune actions, which is to forbid those that the landmarks' values show cannot be
  the best. This compares what LOVR+ prunes with the exact optimal actions, for every state and every goal. The map has
  four rooms, whose doors each seed draws. Pruning needs an upper bound on κ, which says how many times longer a way can
  be than the way back. With slip, κ is above 1, so the arm slip-kappa-too-low, which takes it to be 1, has a false
  bound.
protocol: pruning
env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:15x15:{seed}"}}
seeds: 40
minutes_per_run: 0.01
arms:
  exact: {algo: lovr-plus, params: &tight {kappa: 1, phase_one_steps: 100000}, settings: &exact {exact: true}}
  slip-exact: {algo: lovr-plus, params: &safe {kappa: 1.5, phase_one_steps: 100000}, settings: *exact, env_kwargs: &slip {slip: 0.15}}
  slip-kappa-too-low: {algo: lovr-plus, params: *tight, settings: *exact, env_kwargs: *slip}
  learnt-2k: {algo: lovr-plus, params: {<<: *tight, phase_one_steps: 2000}}
  learnt-100k: {algo: lovr-plus, params: *tight}
  slip-learnt-10k: {algo: lovr-plus, params: {<<: *safe, phase_one_steps: 10000}, env_kwargs: *slip}
  slip-learnt-100k: {algo: lovr-plus, params: *safe, env_kwargs: *slip}
metrics: [is_safe, optimal_pruned, states_misled, worst_loss, others_pruned]
claims:
  - text: Pruning removes no optimal action, in at least 90% of seeds
    variant: exact values and a true bound on κ
    source: Chapter 4
    checks:
      - {metric: is_safe, arm: exact, above: 0.9, published: never}
      - {metric: is_safe, arm: slip-exact, above: 0.9, published: never}
  - text: Pruning removes no optimal action, in at least 90% of seeds
    variant: too low a κ
    checks: [{metric: is_safe, arm: slip-kappa-too-low, above: 0.9}]
  - text: Pruning removes no optimal action, in at least 90% of seeds
    variant: values from a short walk
    checks:
      - {metric: is_safe, arm: learnt-2k, above: 0.9}
      - {metric: is_safe, arm: slip-learnt-10k, above: 0.9}
  - text: Pruning removes no optimal action, in at least 90% of seeds
    variant: values from 100,000 steps
    checks:
      - {metric: is_safe, arm: learnt-100k, above: 0.9}
      - {metric: is_safe, arm: slip-learnt-100k, above: 0.9}
figures:
  - {kind: means, title: What is pruned, of: [optimal_pruned, others_pruned]}
