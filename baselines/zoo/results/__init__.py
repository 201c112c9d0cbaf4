"""Storing results, and knowing whether stored ones still hold."""
