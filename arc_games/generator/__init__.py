"""Generates games by composing rules. docs/generator.md describes it."""
