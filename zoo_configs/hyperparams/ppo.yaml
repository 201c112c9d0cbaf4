# RL Zoo's format: rl_zoo3's own train reads this file too.
default: {n_timesteps: 100000}
Compose/Grid-v0: &grid {policy: MlpPolicy, n_timesteps: 100000, learning_rate: 0.001, ent_coef: 0.01}
Compose/GridSlip-v0: *grid
Compose/GridMacro-v0: *grid
Compose/FourRooms-v0: *grid
Compose/FourRoomsOptions-v0: *grid
Compose/Room-v0: {<<: *grid, policy: MultiInputPolicy, n_timesteps: 500000}
