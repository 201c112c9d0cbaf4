"""Grid layouts: reading, generating and drawing them."""

from compose_envs.grid.generators import many_rooms, maze, motif_maze
from compose_envs.grid.layout import Layout
from compose_envs.grid.reading import load_layout

__all__ = ["Layout", "load_layout", "many_rooms", "maze", "motif_maze"]
