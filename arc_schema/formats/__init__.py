"""Imports the files of other programs, and exports runs in their formats."""
