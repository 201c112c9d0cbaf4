"""MAXQ (Dietterich 2000), and the hierarchies that it is given."""
