"""Experiments, suites and hyperparameters, as YAML."""
