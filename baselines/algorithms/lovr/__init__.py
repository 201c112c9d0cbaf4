"""Landmark options via reflection (Denis 2019), in its several forms, and UVFA, which shares its Phase I."""
