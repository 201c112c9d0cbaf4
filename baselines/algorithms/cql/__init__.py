"""Compositional Q-learning (Singh 1992): as published, improved, as a planner and with networks."""
