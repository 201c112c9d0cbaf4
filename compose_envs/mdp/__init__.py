"""A finite world as a table: making one, finding one under an env's wrappers, and drawing from it."""
