"""Compiling a rule with numba. This uses numba's internals, so look here first after an upgrade."""
