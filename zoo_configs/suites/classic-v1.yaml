title: Worlds that others designed
summary: >-
  The problems are four families of Minigrid, Gymnasium's Taxi in the rain, and the Office and Craft worlds of the work on
  reward machines. None was built for our agents. Every step costs 1. On Minigrid an agent sees the number of its state,
  and each seed draws its own level. On Office and Craft, the planners share one model of the moves among all tasks.
  Our agents are tuned for this suite, each with the same budget, on other seeds.
protocol: fair-suite
seeds: 30
minutes_per_run: 0.02
settings:
  problems:
    door-key:
      env:
        id: Compose/MiniGrid-v0
        kwargs: {env_id: MiniGrid-DoorKey-8x8-v0, levels: ["{seed}"], obs_type: index}
      steps: 100000
    multi-room:
      env:
        id: Compose/MiniGrid-v0
        kwargs: {env_id: MiniGrid-MultiRoom-N6-v0, levels: ["{seed}"], obs_type: index}
      steps: 200000
    key-corridor:
      env:
        id: Compose/MiniGrid-v0
        kwargs: {env_id: MiniGrid-KeyCorridorS3R2-v0, levels: ["{seed}"], obs_type: index}
      steps: 100000
    lava:
      env:
        id: Compose/MiniGrid-v0
        kwargs: {env_id: MiniGrid-LavaCrossingS9N2-v0, levels: ["{seed}"], obs_type: index}
      steps: 20000
    taxi:
      env: {id: Taxi-v4, kwargs: {is_rainy: true}, wrappers: [TabularEnv]}  # v3 has other rain
      steps: 100000
    office:
      env: {id: Compose/Office-v0, kwargs: {step_reward: -1, success_reward: 0}}
      steps: 50000
    craft:
      env: {id: Compose/Craft-v0, kwargs: {step_reward: -1, success_reward: 0, layout_seed: "{seed}"}}
      steps: 500000
arms:
  cq-planner: {algo: cq-planner, tuned: classic-v1.cq-planner}
  prioritized-sweeping:
    algo: prioritized-sweeping
    tuned: classic-v1.prioritized-sweeping
    settings: &shared_moves
      params_on: {office: {share_moves: true}, craft: {share_moves: true}}
    is_flat_planner: true
  macro-planner: {algo: macro-planner, tuned: classic-v1.macro-planner, settings: *shared_moves}
  landmark-planner: {algo: landmark-planner, tuned: classic-v1.landmark-planner, settings: *shared_moves}
  dyna-q:
    algo: dyna-q
    tuned: classic-v1.dyna-q
    settings: {obs_type: index}
    note: sees each state as one number
    search:
      <<: &values
        learning_rate: {choices: [0.1, 0.3, 0.5, 0.7, 1.0]}
        epsilon: {choices: [0.0, 0.003, 0.01, 0.03, 0.1]}
        q_init: {choices: [-1000, -300, -100, -30, -10, 0]}
      planning_steps: {choices: [5, 10, 20, 50]}
  q-learning: {algo: q-learning, tuned: classic-v1.q-learning, search: *values}
  hmac-plus:
    algo: hmac-plus
    tuned: classic-v1.hmac-plus
    search: {<<: *values, replays: {choices: [1, 2, 4]}}
  random: {algo: random}
  prioritized-sweeping-default: {algo: prioritized-sweeping, settings: *shared_moves, note: is not tuned}
  cq-planner-default: {algo: cq-planner, note: is not tuned}
  macro-planner-default: {algo: macro-planner, settings: *shared_moves, note: is not tuned}
  landmark-planner-default: {algo: landmark-planner, settings: *shared_moves, note: is not tuned}
metrics:
  [geometric_regret, regret/door-key, regret/multi-room, regret/key-corridor, regret/lava, regret/taxi, regret/office, regret/craft]
figures:
  - {kind: relative, title: Ranking}
  - {kind: problems, title: Relative regret on each problem}
  - {kind: curves, title: Regret on each problem, log: true}
