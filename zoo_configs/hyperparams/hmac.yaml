default: {n_timesteps: 1e5}
Compose/Grid-v0: &thesis {n_timesteps: 1e5, q_init: [-20, -19]}
Compose/GridSlip-v0: *thesis
