"""Draws how a game looks. Nothing here affects how it plays."""
