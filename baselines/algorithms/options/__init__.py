"""Agents that learn with options, and functions that discover options."""
