"""Tabular agents that learn a model and have no hierarchy. The hierarchical planners derive from these."""
