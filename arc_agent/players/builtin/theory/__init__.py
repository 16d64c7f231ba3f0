"""Induces an exact theory of a game as a board of tiles, and writes it as a world model."""
