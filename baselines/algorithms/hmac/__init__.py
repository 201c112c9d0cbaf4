"""Hierarchical macro action chaining (Denis 2019): as published, improved, as a planner and with networks."""
