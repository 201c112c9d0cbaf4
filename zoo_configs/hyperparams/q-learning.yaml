default: {n_timesteps: 1e5}
Compose/Grid-v0: {n_timesteps: 1e5, learning_rate: 1, gamma: 1}
Compose/GridSlip-v0: {n_timesteps: 1e5, learning_rate: 0.5, gamma: 1}
Compose/Room-v0: {n_timesteps: 2e5, learning_rate: 1, gamma: 1}
