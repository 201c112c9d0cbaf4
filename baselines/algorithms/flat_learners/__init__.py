"""Tabular agents with neither a hierarchy nor a model."""
