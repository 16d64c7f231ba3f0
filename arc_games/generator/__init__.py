"""Generates games by composing rules. docs/games.md describes it."""
