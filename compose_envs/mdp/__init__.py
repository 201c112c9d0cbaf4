"""Finite worlds as tables, and what can be computed exactly on them. `compose_envs` exports the public names."""
