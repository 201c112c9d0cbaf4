"""Agents that are told the tasks as reward machines (Toro Icarte et al. 2022)."""
