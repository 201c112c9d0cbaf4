"""Policies that take an env's own observations: the optimal one, and the exact return of any other."""
