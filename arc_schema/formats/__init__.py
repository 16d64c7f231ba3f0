"""Readers for the files of other programs, and for our own exported events."""
