"""Q-table agents, their rules and the two loops. `baselines` exports the public names."""
