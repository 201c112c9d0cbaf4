title: Do landmarks pay on maps of up to 10,000 cells?
summary: >-
  The maps are lattices of rooms, in four sizes. The number after an arm's name is the width of its map. The agent has
  10 tasks in turn, of 100 episodes each. Phase I, the walk that learns the landmarks, gets about 300 steps for each
  cell, and charged_regret includes them. On the largest map, the table of all-goals takes 2 GB. LOVR1 is not tuned. The
  other arms have the parameters that were tuned on the smallest size.
protocol: lifelong
env: {id: Compose/GoalGrid-v0, kwargs: {max_episode_steps: 1000000}}
settings: {tasks: 10, episodes: 100}
seeds: 5
minutes_per_run: 0.15
arms:
  q-learning 15: {algo: q-learning, tuned: lovr-unseen.q-learning-tuned-train, env_kwargs: {layout: "rooms:15x15:{seed}"}}
  q-learning 29: {algo: q-learning, tuned: lovr-unseen.q-learning-tuned-train, env_kwargs: {layout: "rooms:29x29:{seed}"}}
  q-learning 57: {algo: q-learning, tuned: lovr-unseen.q-learning-tuned-train, env_kwargs: {layout: "rooms:57x57:{seed}"}}
  q-learning 113: {algo: q-learning, tuned: lovr-unseen.q-learning-tuned-train, env_kwargs: {layout: "rooms:113x113:{seed}"}}
  all-goals 15: {algo: all-goals, tuned: lovr-unseen.all-goals, env_kwargs: {layout: "rooms:15x15:{seed}"}}
  all-goals 29: {algo: all-goals, tuned: lovr-unseen.all-goals, env_kwargs: {layout: "rooms:29x29:{seed}"}}
  all-goals 57: {algo: all-goals, tuned: lovr-unseen.all-goals, env_kwargs: {layout: "rooms:57x57:{seed}"}}
  all-goals 113: {algo: all-goals, tuned: lovr-unseen.all-goals, env_kwargs: {layout: "rooms:113x113:{seed}"}}
  lovr1 15: {algo: lovr, env_kwargs: {layout: "rooms:15x15:{seed}"}, params: {learning_rate: 1, epsilon: 0.01, landmarks: 25, phase_one_steps: 45000}}
  lovr1 29: {algo: lovr, env_kwargs: {layout: "rooms:29x29:{seed}"}, params: {learning_rate: 1, epsilon: 0.01, landmarks: 25, phase_one_steps: 180000}}
  lovr1 57: {algo: lovr, env_kwargs: {layout: "rooms:57x57:{seed}"}, params: {learning_rate: 1, epsilon: 0.01, landmarks: 25, phase_one_steps: 720000}}
  lovr1 113: {algo: lovr, env_kwargs: {layout: "rooms:113x113:{seed}"}, params: {learning_rate: 1, epsilon: 0.01, landmarks: 25, phase_one_steps: 3000000}}
  lovr-plus 15: {algo: lovr-plus, tuned: lovr-unseen.lovr-plus, env_kwargs: {layout: "rooms:15x15:{seed}"}, params: {phase_one_steps: 45000}}
  lovr-plus 29: {algo: lovr-plus, tuned: lovr-unseen.lovr-plus, env_kwargs: {layout: "rooms:29x29:{seed}"}, params: {phase_one_steps: 180000}}
  lovr-plus 57: {algo: lovr-plus, tuned: lovr-unseen.lovr-plus, env_kwargs: {layout: "rooms:57x57:{seed}"}, params: {phase_one_steps: 720000}}
  lovr-plus 113: {algo: lovr-plus, tuned: lovr-unseen.lovr-plus, env_kwargs: {layout: "rooms:113x113:{seed}"}, params: {phase_one_steps: 3000000}}
  dyna-q 15: {algo: dyna-q, tuned: lovr-unseen.dyna-q, env_kwargs: {layout: "rooms:15x15:{seed}"}}
  dyna-q 29: {algo: dyna-q, tuned: lovr-unseen.dyna-q, env_kwargs: {layout: "rooms:29x29:{seed}"}}
  dyna-q 57: {algo: dyna-q, tuned: lovr-unseen.dyna-q, env_kwargs: {layout: "rooms:57x57:{seed}"}}
  dyna-q 113: {algo: dyna-q, tuned: lovr-unseen.dyna-q, env_kwargs: {layout: "rooms:113x113:{seed}"}}
metrics: [charged_regret, train_regret, megabytes, cells]
claims:
  - text: On the largest maps, and counting the steps of Phase I, LOVR has less regret than the strongest rival
    variant: LOVR1
    checks:
      - {metric: charged_regret, arm: lovr1 113, against: [q-learning 113, all-goals 113, dyna-q 113], above: 1}
  - text: On the largest maps, and counting the steps of Phase I, LOVR has less regret than the strongest rival
    variant: LOVR+
    checks:
      - {metric: charged_regret, arm: lovr-plus 113, against: [q-learning 113, all-goals 113, dyna-q 113], above: 1}
  - text: On the largest maps, LOVR needs at most a tenth of the memory of Dyna-Q and of the all-goals learner
    variant: LOVR1
    checks:
      - {metric: megabytes, arm: lovr1 113, against: [all-goals 113, dyna-q 113], above: 10}
  - text: On the largest maps, LOVR needs at most a tenth of the memory of Dyna-Q and of the all-goals learner
    variant: LOVR+
    checks:
      - {metric: megabytes, arm: lovr-plus 113, against: [all-goals 113, dyna-q 113], above: 10}
figures:
  - {kind: scaling, title: "Regret, memory and time against the size of the map", of: [charged_regret, megabytes]}
