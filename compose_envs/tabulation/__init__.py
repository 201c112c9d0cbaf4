"""Turning a deterministic env into a table by stepping it, and checking the table against it."""
