"""LOVR's landmarks: their values, the Phase I that learns them, and the samples that it needs."""
